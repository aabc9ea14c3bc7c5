#pragma once

#include "frame/keys/key_placement.hpp"
#include "frame/physical/sort_kernels.hpp"

// Deals stored rows into even ranges of their keys. Both steps are collective.

namespace faro::detail {

/// If the keys are too large for a bound for each bucket, it finds those of the partitions alone.
SampledRanges sampleRanges(Node& stored, const SortSpec& spec, int partitions, int bucketBits);
/// Into the buckets of `target`.
StorePtr shuffleIntoRanges(Node& target, const Node& stored, const SortSpec& spec, const RangeKeyPlacement& placement);

}  // namespace faro::detail
