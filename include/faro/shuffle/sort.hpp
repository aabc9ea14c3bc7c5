#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "faro/partition/splitters.hpp"
#include "faro/shuffle/buckets.hpp"
#include "faro/shuffle/sample.hpp"

namespace faro::detail {

/// Sorts each of a task's partitions stably by key, one bucket at a time. Precondition: a partition's buckets are key
/// ranges, in order. A bucket that does not fit in memory is split into smaller ranges, as in a sample sort.
template <class Row>
class BucketSorter {
  using K = typename Row::first_type;

 public:
  BucketSorter(const Task& task, bool ascending)
      : task_(task), runtime_(task.node.runtime()), emit_(task.comm(), task.out), ascending_(ascending) {}

  void run() {
    for (auto [partition, end] = task_.partitions(); partition < end; ++partition) {
      sorter_.guessAgain();  // so that no partition's work depends on which others share its task
      const Slice whole = task_.node.input().slice(partition);
      forEachBucket(runtime_, {&whole, 1}, [&](std::span<const Slice> bucket) { sort(bucket[0]); });
    }
    emit_.flush();
  }

 private:
  void replay(const Slice& slice, Sink sink) { kRecordType<Row>.replay(runtime_.comm(), slice, sink); }

  void sort(const Slice& bucket) {
    const Extent extent = bucket.extent();
    if (extent.rows == 0) return;
    if (!load(bucket, extent)) {
      dropRows();
      split(bucket, extent);
      return;
    }
    passInOrder(std::span(rows_).first(extent.rows));
    if (std::min(heapSeen_, rows_.size() * largestHeap_) > kernelBytes(runtime_) / 2) dropRows();
  }

  // Data is often already sorted or reversed. For other data, both checks fail within a few rows.
  void passInOrder(const std::span<Row> rows) {
    const auto falls = [ascending = ascending_](const Row& a, const Row& b) {
      return ascending ? lessKey(b.first, a.first) : lessKey(a.first, b.first);
    };
    const auto pass = [&](const auto indexAt) {
      emit_.generate(rows.size(), [=](Row& row, std::size_t i) { assignValue(row, std::move(rows[indexAt(i)])); });
    };
    const bool inOrder = std::ranges::adjacent_find(rows, falls) == rows.end();
    if (inOrder && FixedSize<Row> && rows.size() >= kMaxBatchRecords) {  // later nodes cannot grow these rows
      emit_.flush();
      passAll(task_.comm(), Batch::of(rows), task_.out);
    } else if (inOrder) {
      pass(std::identity());
    } else if (std::ranges::adjacent_find(rows, std::not_fn(falls)) == rows.end()) {
      pass([last = rows.size() - 1](std::size_t i) { return last - i; });
    } else {
      pass([order = sorter_.sort<K>(Batch::of(rows).keys(), ascending_)](std::size_t i) { return order[i]; });
    }
  }

  bool load(const Slice& bucket, Extent extent) {
    const std::size_t limit = extent.rows == 1 ? ~std::size_t{0} : kernelBytes(runtime_);
    const std::size_t bytes = extent.rows * (sizeof(Row) + KeySorter::kBytesPerKey);
    if (std::max(bytes, extent.bytes) > limit) return false;
    if (rows_.size() < extent.rows) rows_.resize(extent.rows);
    Row* next = rows_.data();
    std::size_t heap = 0;
    std::size_t largest = largestHeap_;
    RunReader reader(bucket);
    while (const std::optional<Run> run = reader.next()) {
      decodeRun<Row>(*run, [&](std::size_t count, const auto fill) {
        Row* const rows = std::exchange(next, next + count);
#pragma GCC unroll 4
        for (std::size_t i = 0; i < count; ++i) {
          fill(rows[i], i);
          const std::size_t own = heapBytes(rows[i]);
          heap += own;
          largest = std::max(largest, own);
        }
      });
      if (bytes + heap > limit) return false;
    }
    heapSeen_ += heap;
    largestHeap_ = largest;
    return true;
  }

  void dropRows() {
    rows_.clear();
    heapSeen_ = largestHeap_ = 0;
  }

  // Each bound gets a bucket of its own for the keys that equal it. Those need no sorting, however many they are, and
  // taking them out guarantees that every other bucket is smaller than this one.
  void split(const Slice& bucket, Extent extent) {
    constexpr std::size_t kPicksPerRange = 16;
    const auto source = [&](Sink sink) { replay(bucket, sink); };
    const std::size_t affordable = 1 + (kernelBytes(runtime_) / 2 / (sizeof(K) + (extent.bytes / extent.rows)));
    const std::size_t ranges = std::min(splitFanOut(runtime_, 2 * extent.bytes) / 2, affordable + 1);
    const Picker picker(extent.rows, std::min(affordable, kPicksPerRange * ranges));
    const Splitters<K> splitters(boundsOf<K>(pickKeys<K>(runtime_.comm(), kRecordType<Row>, bucket, picker), ranges));
    const std::vector<K>& bounds = splitters.bounds();
    const StorePtr store =
        scatterLocally(runtime_, kRecordType<Row>, 2 * ranges, source, [&](Batch batch, std::uint32_t* buckets) {
          splitters.assign(batch.keys(), buckets);
          for (std::size_t i = 0; i < batch.count; ++i) {
            const bool equal = buckets[i] < bounds.size() && !lessKey<K>(batch.keys().at<K>(i), bounds[buckets[i]]);
            buckets[i] = (2 * buckets[i]) + (equal ? 1 : 0);
          }
        });
    for (std::size_t i = 0; i < 2 * ranges; ++i) {
      const std::size_t index = ascending_ ? i : (2 * ranges) - 1 - i;
      const Slice part{.store = store.get(), .first = index, .end = index + 1};
      if (index % 2 == 1) {
        replay(part, [&](Batch batch) {
          for (Row& row : batch.as<Row>()) emit_(std::move(row));
        });
      } else if (part.extent().rows < extent.rows) {
        sort(part);
      } else {
        fail("the keys' < is not a strict order: a key is less than itself");
      }
    }
  }

  const Task& task_;
  Runtime& runtime_;
  Emitter<Row> emit_;
  bool ascending_;
  KeySorter sorter_;
  // Rows keep their heap buffers from one bucket to the next. That memory is at most `heapSeen_`, and also at most
  // `largestHeap_` for each row.
  PageVector<Row> rows_;
  std::size_t heapSeen_ = 0;
  std::size_t largestHeap_ = 0;
};

}  // namespace faro::detail
