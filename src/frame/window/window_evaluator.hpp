#pragma once

#include "frame/window/frame_edges.hpp"

namespace faro::detail {

/// For each accumulator of each frame in turn, the total of each block.
using BlockTotals = std::vector<std::vector<std::string>>;

/// Appends a block's totals.
void addTotals(const WindowSpec& spec, const Chunk& block, BlockTotals& totals);

/// Passes on the blocks [first, end) with their results. Without `totals`, any block may be read.
void evaluateWindow(const WindowSpec& spec, const SortedRows& sorted, std::size_t first, std::size_t end,
                    const BlockTotals& totals, ChunkSink sink);

}  // namespace faro::detail
