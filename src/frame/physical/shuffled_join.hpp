#pragma once

#include <array>
#include <optional>

#include "frame/physical/broadcast_join.hpp"
#include "frame/physical/hot_rows.hpp"

namespace faro::detail {

/// Joins two sides that have been shuffled by key, with a table of each bucket's smaller one. The rows of hot keys are
/// left out of that, and joined as in a broadcast: those of one side are spread over the partitions, and those of the
/// other are copied to every rank.
class ShuffledJoin {
 public:
  using Sides = std::array<const Node*, 2>;

  /// The routings both have a sketch, or else no key is split.
  ShuffledJoin(JoinSpec spec, std::array<KeyRouting, 2> routings)
      : spec_(std::move(spec)), routings_(std::move(routings)) {}

  /// Collective. Finds the hot keys, moves their rows, and returns whether there are any.
  bool splitHotKeys(Sides shuffled);
  void run(const Task& task, Sides shuffled);

 private:
  /// What is known of the keys that are spread on one side.
  struct Split {
    StorePtr strays;  // of that side, now spread too
    StorePtr copies;  // of the other
    /// Whether each copy has a match on any rank, if the join needs to know.
    std::vector<std::uint8_t> matched;
    std::optional<BroadcastJoin> join;
  };

  /// Whether a side's rows matter only for their keys.
  bool needsOnlyKeysOf(int side) const { return side == 1 && !spec_.kind.matches && !spec_.condition; }
  StorePtr copiesOf(const Node& shuffled, int side) const;
  std::vector<std::uint8_t> matchesOfCopies(const Node& shuffled, int spreadSide) const;
  void readSpread(const Node& shuffled, int side, PartitionRange partitions, ChunkSink sink) const;
  void joinCold(const Task& task, Sides shuffled) const;
  void giveCopies(const Task& task, int spreadSide) const;

  JoinSpec spec_;
  std::array<KeyRouting, 2> routings_;
  HotKeys hot_;
  std::array<Split, 2> splits_;
};

}  // namespace faro::detail
