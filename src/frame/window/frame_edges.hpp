#pragma once

#include "frame/window/sorted_rows.hpp"

namespace faro::detail {

/// A block, and what several frames may ask about it.
class CurrentBlock {
 public:
  CurrentBlock(const SortedRows& sorted, std::size_t index)
      : sorted_(sorted), index_(index), rows_(sorted.load(index)) {}

  const Chunk& rows() const { return *rows_; }
  std::int64_t first() const { return sorted_.starts()[index_]; }
  const Places& runEdges(RunKind kind, bool isEnd);

 private:
  const SortedRows& sorted_;
  std::size_t index_;
  BlockPtr rows_;
  std::array<std::array<Places, 2>, 2> edges_;
};

/// Finds one edge of each row's frame, for blocks that come in order.
class EdgeFinder {
 public:
  EdgeFinder(const WindowSpec& spec, const SortedRows& sorted, FrameEdge edge)
      : spec_(spec), sorted_(sorted), edge_(edge) {}

  Places edgesIn(CurrentBlock& block);
  /// The first and last block that some rows may need for this edge.
  std::pair<std::size_t, std::size_t> reach(const SortedRows::Stretch& stretch) const;

 private:
  std::int64_t rowOffset() const;
  /// Moves on to the first row before `end` whose key is at least `target`.
  void advance(RangeKey target, std::int64_t end);

  const WindowSpec& spec_;
  const SortedRows& sorted_;
  FrameEdge edge_;
  std::int64_t cursor_ = 0;
  // Those of one block.
  std::vector<RangeKey> keys_;
  std::int64_t keysStart_ = 0;
  std::int64_t keysEnd_ = 0;
};

}  // namespace faro::detail
