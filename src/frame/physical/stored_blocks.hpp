#pragma once

#include <deque>

#include "frame/column/codec.hpp"
#include "frame/window/sorted_rows.hpp"

// The blocks of a window that may not fit in memory. Each is a bucket of a store.

namespace faro::detail {

/// Cuts rows that are in order into blocks, and passes each on with its marks.
void cutIntoBlocks(Runtime& runtime, const WindowSpec& spec, BlockMarker& marker, ChunkSource sorted,
                   FunctionRef<void(const Chunk&, const BlockSummary&)> visit);

/// Copies blocks out of their stores, and keeps the last few.
class BlockLoader {
 public:
  explicit BlockLoader(Dictionaries dictionaries) : dictionaries_(std::move(dictionaries)) {}

  BlockPtr load(Store& store, std::size_t block);

 private:
  Dictionaries dictionaries_;
  std::deque<std::pair<std::size_t, BlockPtr>> recent_;
};

}  // namespace faro::detail
