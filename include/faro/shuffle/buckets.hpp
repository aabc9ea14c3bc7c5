#pragma once

#include <cstddef>
#include <span>

#include "faro/shuffle/shuffle.hpp"

// Hands a partition to a kernel in pieces that fit its memory.

namespace faro::detail {

/// The most that a kernel holds while its input can still be split. Beyond it, a split costs less than cache misses.
std::size_t kernelBytes(Runtime& runtime);

/// Into how many buckets to split `bytes` that did not fit.
std::size_t splitFanOut(Runtime& runtime, std::uint64_t bytes);

/// Calls `visit` with the same buckets of each side, in order. Small neighbours go together, and empty ones not at all.
void forEachBucket(Runtime& runtime, std::span<const Slice> sides, FunctionRef<void(std::span<const Slice>)> visit);

/// Works on one bucket of each input. It may refuse one that is too large, before any output, unless it `mustFinish`.
using HashKernel = FunctionRef<bool(std::span<const Slice> sides, bool mustFinish)>;

/// Which of `fanOut` parts a key goes to, when its bucket is split for the `depth`-th time.
inline std::uint32_t splitPartOf(std::uint64_t hash, std::uint64_t depth, std::size_t fanOut) {
  return static_cast<std::uint32_t>(scaleTo(mix(hash + (depth * kStir)), fanOut));
}

/// Deals one side of a bucket into a new store, by `splitPartOf`.
using SplitBucket =
    FunctionRef<StorePtr(std::size_t side, const Slice& bucket, std::uint64_t depth, std::size_t fanOut)>;

/// Runs a kernel over the buckets of some sides, and splits those that it refuses.
void runOnBuckets(Runtime& runtime, std::span<const Slice> sides, SplitBucket split, HashKernel kernel);

/// A kernel that gives keys in the order in which it first sees them can take several small partitions as one.
enum class OutputOrder : std::uint8_t { byFirstSight, other };

/// Runs a kernel over a task's inputs, which are bucketed by hash, and splits the buckets that it refuses.
void runHashKernel(const Task& task, HashKeys hashKeys, OutputOrder order, HashKernel kernel);

}  // namespace faro::detail
