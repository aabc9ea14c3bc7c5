#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "faro/core/function_ref.hpp"
#include "frame/column/vector.hpp"

namespace faro::detail {

/// Small enough that an expression's intermediate columns stay in the CPU cache, and large enough that allocating them
/// costs little.
inline constexpr std::size_t kChunkRows = 8192;

/// How many rows of this size to put in a chunk.
std::size_t chunkRowsFor(std::size_t rowBytes);

using Vectors = std::span<const Vector>;
/// Column indices within a chunk.
using Positions = std::vector<std::size_t>;

/// 0, 1, ..., count - 1.
Positions firstPositions(std::size_t count);

/// A batch of rows held as columns, which is the record that a frame's nodes pass to each other. A chunk may borrow its
/// cells from a store or a reader, so it is valid only during the call that receives it. Copy it into a ChunkBuilder to
/// keep it longer.
struct Chunk {
  std::size_t rows = 0;
  std::vector<Vector> columns{};
  /// Tells apart chunks of one stream that have different columns, such as input rows and partial aggregates.
  std::uint32_t tag = 0;

  Chunk take(const Selection& chosen) const;
  Chunk take(RowNumbers chosen) const { return take(selectionOf(std::move(chosen))); }
  Chunk filtered(const RowSet& kept) const { return kept.isAll() ? *this : take(kept.numbers()); }
  Chunk slice(std::size_t first, std::size_t count) const;
  Chunk only(const Positions& positions) const;
  Chunk narrowed() const;
  /// An upper bound on the bytes of one row, once its columns are flat.
  std::size_t maxRowBytes() const;
};

using ChunkSink = FunctionRef<void(const Chunk&)>;
/// A producer that pushes all its chunks into the given sink.
using ChunkSource = FunctionRef<void(ChunkSink)>;

/// Passes a chunk to `sink` in slices of the usual size. `bytes` is the size of the whole chunk.
void forEachSlice(const Chunk& chunk, std::size_t bytes, ChunkSink sink);

/// Passes the selected `rows` of a chunk to `sink`, in chunks of the usual size.
void forEachTaken(const Chunk& chunk, RowSpan rows, std::size_t rowBytes, ChunkSink sink);

}  // namespace faro::detail
