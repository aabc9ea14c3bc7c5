#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "faro/core/function_ref.hpp"
#include "frame/column/vector.hpp"

namespace faro::detail {

/// So few that the columns of a formula's steps stay in the cache.
inline constexpr std::size_t kChunkRows = 4096;

/// How many rows of this size to put in a chunk.
std::size_t chunkRowsFor(std::size_t rowBytes);

using Vectors = std::span<const Vector>;
/// Columns, by their place in a chunk.
using Positions = std::vector<std::size_t>;

/// 0, 1, ..., count - 1.
Positions firstPositions(std::size_t count);

/// Some rows of a frame: the record that its operators pass on. It may borrow its cells from a store or a reader, so
/// it is valid only during the call that it is passed to. A ChunkBuilder keeps rows for longer.
struct Chunk {
  std::size_t rows = 0;
  std::vector<Vector> columns{};
  /// Tells apart the chunks of one stream that have different columns, as rows and partial aggregates have.
  std::uint32_t tag = 0;

  Chunk take(const Selection& chosen) const;
  Chunk take(RowNumbers chosen) const { return take(selectionOf(std::move(chosen))); }
  Chunk filtered(const RowSet& kept) const { return kept.isAll() ? *this : take(kept.numbers()); }
  Chunk slice(std::size_t first, std::size_t count) const;
  Chunk only(const Positions& positions) const;
  Chunk narrowed() const;
  /// A bound on the size of one row when it is flat.
  std::size_t maxRowBytes() const;
};

using ChunkSink = FunctionRef<void(const Chunk&)>;
/// Passes chunks to the sink.
using ChunkSource = FunctionRef<void(ChunkSink)>;

/// Passes on a chunk of any size, which takes `bytes`, in slices of the usual size.
void forEachSlice(const Chunk& chunk, std::size_t bytes, ChunkSink sink);

/// Passes on some rows of a chunk of any size, in chunks of the usual size.
void forEachTaken(const Chunk& chunk, RowSpan rows, std::size_t rowBytes, ChunkSink sink);

}  // namespace faro::detail
