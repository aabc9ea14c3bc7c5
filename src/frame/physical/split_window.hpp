#pragma once

#include "frame/physical/chunk_shuffle.hpp"
#include "frame/physical/global_window.hpp"
#include "frame/physical/sort_kernels.hpp"

namespace faro::detail {

/// By a window's partition keys, and then by its order.
SortSpec sortSpecOf(const WindowSpec& spec, const Dictionaries& dictionaries);

/// Watches a window's shuffle for a hot key. If there is one, it gives that shuffle up, and sorts all the rows by range
/// instead, so that the key's partition spans several ranks.
class SplitWindow {
 public:
  /// A sort by range costs more than a shuffle by hash, so it takes a very hot key.
  static constexpr double kHotLoad = 0.5;

  SplitWindow(const HotRule& rule, const Estimate& input, const std::shared_ptr<const WindowSpec>& spec,
              const Dictionaries& dictionaries, ChunkFeed feed);

  /// The ChunkFeed for the shuffle by hash. It ends at the first sign of a hot key.
  void feed(Node& node, PartitionRange partitions, ChunkSink sink);
  /// Collective. The `fill` of the shuffle's step, which tries `byHash` first.
  StorePtr fill(Node& node, FunctionRef<StorePtr(Node&)> byHash);

  std::shared_ptr<const bool> wasSplit() const { return wasSplit_; }
  /// If it was.
  void compute(const Task& task) const { window_.compute(task); }

 private:
  NodePtr storeInput(Node& node) const;

  std::shared_ptr<const WindowSpec> spec_;
  SortSpec sort_;
  ChunkFeed feed_;
  KeySketch sketch_;
  GlobalWindow window_;
  std::shared_ptr<bool> wasSplit_ = std::make_shared<bool>();
};

}  // namespace faro::detail
