#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "faro/frame/column.hpp"

// New columns from the cells of others.

namespace faro::detail {

class RowSet;

using RowSpan = std::span<const std::uint32_t>;

/// Of a cell in memory. For a string, that of its offset.
inline std::size_t cellBytes(Type type) { return type == Type::date ? sizeof(std::int32_t) : sizeof(std::int64_t); }

template <class Cell>
void gatherCells(const Cell* __restrict from, const RowSpan rows, Cell* __restrict to) {
  const std::size_t count = rows.size();
#pragma GCC unroll 8
  for (std::size_t i = 0; i < count; ++i) to[i] = from[rows[i]];
}

template <class Cell>
void scatterCells(const Cell* __restrict from, const RowSpan places, Cell* __restrict to) {
  const std::size_t count = places.size();
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) to[places[i]] = from[i];
}

ColumnPtr takeRows(const Column& column, RowSpan rows);
/// Row i goes to `places[i]`, and no two to the same place. If the places form a few hundred rising runs, this is
/// quicker than `takeRows`, since it reads in order.
ColumnPtr scatterRows(const Column& column, RowSpan places);
/// It may borrow the column's cells.
ColumnPtr sliceRows(const Column& column, std::size_t first, std::size_t count);
/// A column of `rows` cells: those of `values`, which has no nulls, in the rows that are `present`, and nulls in the
/// rest.
ColumnPtr spreadOut(ColumnPtr values, const RowSet& present, std::size_t rows);
ColumnPtr repeated(Type type, const Value& value, std::size_t count);

}  // namespace faro::detail
