#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "faro/exec/node.hpp"

// Steps that change where records are, whatever their type.

namespace faro::detail {

/// The input, stored. If it is stored already, the two share their records.
NodePtr stored(const Step& step, const NodePtr& input);
/// As `stored`, for steps that read all of a rank's records in order. A record may be in an earlier partition.
NodePtr spooled(const Step& step, const NodePtr& input);
/// The input, stored unless it knows its sizes anyway.
NodePtr sized(const Step& step, const NodePtr& input);

/// The index of each partition's first record, and then the total.
using Offsets = std::vector<std::uint64_t>;
/// Collective. The step must know its sizes.
Offsets offsetsOf(Node& node);

/// Collective. Stores record i of `source` in the partition p for which `targets[p] <= i < targets[p + 1]`.
StorePtr resliced(Node& source, const Step& step, const Offsets& sources, const Offsets& targets);

/// Every partition of the input on every rank, each in the bucket of its number.
NodePtr replicated(const Step& step, const NodePtr& input);
/// All that a replicated step holds.
Slice wholeOf(const Node& replica);

NodePtr repartitioned(const Step& step, const NodePtr& input, int partitions);
NodePtr coalesced(const Step& step, const NodePtr& input, int partitions);
NodePtr united(const Step& step, const NodePtr& first, const NodePtr& second);
/// The second input, cut into partitions of the same sizes as those of the first, which must know them.
NodePtr slicedLike(const Step& step, const NodePtr& first, const NodePtr& second);
/// Partition p of the input in bucket p, on each rank that owns any of the `copies` partitions from `p * copies`.
NodePtr spreadOver(const Step& step, const NodePtr& input, int copies);

}  // namespace faro::detail
