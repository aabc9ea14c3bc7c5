#pragma once

#include <optional>
#include <set>

#include "frame/physical/stream.hpp"
#include "frame/window/window_evaluator.hpp"

namespace faro::detail {

class Exchange;

/// A window whose partitions may span ranks. The rows must be in order over all ranks, with those that tie in one of
/// the step's partitions.
///
/// Each rank keeps its own rows. All learn each block's summary and totals, and from those each can tell which of its
/// blocks the others' frames start or end in. Only those are sent, however wide the frames are.
class GlobalWindow {
 public:
  using SortedPartition = FunctionRef<void(int partition, ChunkSink)>;

  GlobalWindow(std::shared_ptr<const WindowSpec> spec, Dictionaries dictionaries)
      : spec_(std::move(spec)), dictionaries_(std::move(dictionaries)) {}

  /// Collective. The marker knows what comes before this rank's rows.
  void prepare(const Node& node, BlockMarker& marker, SortedPartition read);
  void compute(const Task& task) const;

 private:
  void shareSummaries(Comm& comm, const std::vector<BlockSummary>& mine, const BlockTotals& totals);
  /// Those of the blocks [first, end) that a rank needs.
  std::set<std::size_t> blocksFor(int rank, std::size_t first, std::size_t end) const;
  void lendBlocks(Comm& comm, Exchange& exchange) const;

  std::shared_ptr<const WindowSpec> spec_;
  Dictionaries dictionaries_;
  StorePtr own_;
  StorePtr borrowed_;
  Positions partitionStarts_;  // among this rank's blocks
  Positions rankStarts_;       // among all
  std::optional<SortedRows> sorted_;
  BlockTotals totals_;
};

/// The steps of such a window whose one partition is all the rows.
NodePtr globalWindow(const Step& step, const Stream& sorted, const std::shared_ptr<const WindowSpec>& spec,
                     std::string arguments);

}  // namespace faro::detail
