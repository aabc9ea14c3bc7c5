#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "faro/shuffle/aggregate.hpp"
#include "frame/expr/aggregation.hpp"
#include "frame/keys/group_table.hpp"
#include "frame/physical/sender_memory.hpp"

namespace faro::detail {

/// A chunk with this tag has keys and then states. Any other tag is the number of an Aggregation's branch.
inline constexpr std::uint32_t kStatesTag = ~std::uint32_t{0};

/// Groups, and the state of each accumulator for them.
class HashAggregator {
 public:
  HashAggregator(const Aggregation& aggregation, GroupTable table);

  void add(const Chunk& chunk);
  std::size_t groups() const { return aggregation_.keys() == 0 ? 1 : table_.size(); }
  std::size_t maxGroups() const { return table_.maxGroups(); }
  std::size_t bytes() const;
  /// Passes on the keys and states.
  void emit(ChunkSink sink) const;
  void clear();

 private:
  const Aggregation& aggregation_;
  GroupTable table_;
  std::vector<std::unique_ptr<GroupsAccumulator>> accumulators_;
  Positions keys_;
  RowNumbers groups_;
};

/// Aggregates before a shuffle for as long as that pays, and otherwise passes the rows on as they are.
class PartialAggregator {
 public:
  PartialAggregator(const Aggregation& aggregation, const Node& step, std::uint64_t expectedRows, ChunkSink sink);

  void add(const Chunk& chunk);
  void drain();

 private:
  /// However seldom they have so far.
  bool keysWillRepeat() const;

  SenderMemory memory_;
  HashAggregator aggregator_;
  std::uint64_t expectedRows_;
  ChunkSink sink_;
  CombinePolicy policy_;
  std::size_t nextCheck_ = 1;
  std::uint64_t rows_ = 0;  // in the table
};

}  // namespace faro::detail
