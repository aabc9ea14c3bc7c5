#pragma once

#include <bit>
#include <cmath>
#include <span>
#include <vector>

#include "faro/frame/column.hpp"

// Cells of a fixed size as words that sort as they do, so that one kernel can serve all their types.

namespace faro::detail {

inline constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;

/// A zero keeps its sign, and every NaN is the same, and last.
template <class Cell>
std::uint64_t toWord(Cell cell) {
  if constexpr (std::is_same_v<Cell, double>) {
    const auto bits = std::bit_cast<std::uint64_t>(std::isnan(cell) ? std::numeric_limits<double>::quiet_NaN() : cell);
    return bits ^ (-(bits >> 63) | kSignBit);
  } else {
    return static_cast<std::uint64_t>(std::int64_t{cell}) ^ kSignBit;
  }
}

template <class Cell>
Cell fromWord(std::uint64_t word) {
  if constexpr (std::is_same_v<Cell, double>) {
    return std::bit_cast<double>(word ^ (((word >> 63) - 1) | kSignBit));
  } else {
    return static_cast<Cell>(static_cast<std::int64_t>(word ^ kSignBit));
  }
}

using CellWords = std::vector<std::uint64_t>;

/// A null has the word of zero.
CellWords wordsOf(const Column& column);
Column columnOfWords(Type type, std::span<const std::uint64_t> words);

}  // namespace faro::detail
