#include "faro/shuffle/buckets.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "faro/store/writers.hpp"

namespace faro::detail {
namespace {

constexpr std::size_t kMostKernelBytes = 16 * kMiB;
constexpr std::size_t kGroupBytes = 128 * kKiB;
constexpr std::size_t kSplitBucketBytes = 256 * kKiB;
constexpr std::size_t kLeastSplit = 16;

Extent extentOf(std::span<const Slice> sides) {
  Extent total;
  for (const Slice& side : sides) {
    const Extent extent = side.extent();
    total.rows += extent.rows;
    total.bytes += extent.bytes;
  }
  return total;
}

struct HashSplitter {
  void run(std::span<const Slice> sides, std::uint64_t depth, std::uint64_t rowsBefore) const {
    forEachBucket(task.node.runtime(), sides, [&](std::span<const Slice> bucket) {
      // If a split left all rows together, their keys are probably one, and another split would not part them.
      const Extent extent = extentOf(bucket);
      if (!kernel(bucket, extent.rows == rowsBefore)) split(bucket, depth + 1, extent);
    });
  }

  void split(std::span<const Slice> sides, std::uint64_t depth, Extent extent) const {
    Runtime& runtime = task.node.runtime();
    const std::size_t fanOut = splitFanOut(runtime, extent.bytes);
    const auto assign = [&](Batch batch, std::uint32_t* buckets) {
      std::array<std::uint64_t, kMostBatchRecords> hashes;
      hashKeys(batch.keys(), hashes.data());
      for (std::size_t i = 0; i < batch.count; ++i) buckets[i] = scaleTo(mix(hashes[i] + (depth * kStir)), fanOut);
    };
    std::vector<StorePtr> stores;
    std::vector<Slice> parts;
    for (std::size_t side = 0; side < sides.size(); ++side) {
      const RecordType& type = task.node.input(side).type();
      const auto source = [&](Sink sink) { type.replay(runtime.comm(), sides[side], sink); };
      stores.push_back(dealLocally(runtime, type, fanOut, source, assign));
      parts.push_back({.store = stores.back().get(), .first = 0, .end = fanOut});
    }
    run(parts, depth, extent.rows);
  }

  const Task& task;
  HashKeys hashKeys;
  HashKernel kernel;
};

}  // namespace

std::size_t kernelBytes(Runtime& runtime) { return std::min(kMostKernelBytes, runtime.pool().workBytes()); }

std::size_t splitFanOut(Runtime& runtime, std::uint64_t bytes) {
  const std::size_t wanted = bytes / std::min(kSplitBucketBytes, kernelBytes(runtime) / 8);
  return std::clamp(wanted, kLeastSplit, BucketWriter::fanOut(runtime.pool()));
}

void forEachBucket(Runtime& runtime, std::span<const Slice> sides, FunctionRef<void(std::span<const Slice>)> visit) {
  const std::size_t groupBytes = std::min(kGroupBytes, kernelBytes(runtime) / 8);
  std::vector<Slice> group(sides.begin(), sides.end());
  const auto select = [&](std::uint64_t first, std::uint64_t end) {
    for (Slice& side : group) side = {.store = side.store, .first = first, .end = end};
    return extentOf(group).bytes;
  };
  const std::uint64_t last = sides[0].end;
  const bool allSmall = extentOf(sides).bytes <= groupBytes;
  for (std::uint64_t first = sides[0].first, end = 0; first < last; first = end) {
    end = allSmall ? last : first + 1;
    for (std::uint64_t bytes = select(first, end); end < last && (bytes += select(end, end + 1)) <= groupBytes;) ++end;
    if (select(first, end) == 0) continue;
    // A kernel may read its buckets more than once.
    const std::uint64_t done = runtime.comm().workDone() + extentOf(group).rows;
    visit(group);
    runtime.comm().workDone() = done;
  }
}

void runHashKernel(const Task& task, HashKeys hashKeys, HashKernel kernel) {
  std::vector<Slice> sides;
  for (const NodePtr& input : task.node.inputs()) sides.push_back(input->slice(task.partition));
  HashSplitter{.task = task, .hashKeys = hashKeys, .kernel = kernel}.run(sides, 0, 0);
}

}  // namespace faro::detail
