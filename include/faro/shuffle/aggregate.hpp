#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "faro/shuffle/buckets.hpp"
#include "faro/shuffle/key_table.hpp"

// Aggregation by key. A Rule has `C create(const V&)` and `void add(C&, const V&)`.

namespace faro::detail {

/// One accumulator for each key, within a limit on memory.
template <class K, class C>
class Aggregator {
 public:
  using Entry = std::pair<K, C>;

  explicit Aggregator(std::size_t limit) : limit_(limit) {}

  std::span<Entry> entries() { return table_.entries(); }

  /// Takes rows from the front, until there are none or it needs `makeRoom`. Returns how many.
  template <class V, class Rule>
  std::size_t add(std::span<std::pair<K, V>> rows, const Rule& rule) {
    return table_.probe(rows, [&](const std::pair<K, V>& row, Entry* entry, const auto& insert) {
      if (entry != nullptr) [[likely]] {
        if constexpr (!FixedSize<C>) {
          if (bytes_ > limit_) return false;
          bytes_ += kGrowthPerValue + sizeof(V) + heapBytes(row.second);
        }
        rule.add(entry->second, row.second);
        return true;
      }
      if (table_.full() || bytes_ > limit_) return false;
      bytes_ += bytesOf(insert(rule.create(row.second)));
      return true;
    });
  }

  bool overLimit() const { return bytes_ > limit_; }

  /// False if the entries fill the limit.
  bool makeRoom() {
    if (!overLimit()) {
      table_.grow();
      return true;
    }
    // So far the accumulators' growth was a guess, since measuring one may take as long as copying it.
    bytes_ = 0;
    for (const Entry& entry : entries()) bytes_ += bytesOf(entry);
    return bytes_ <= limit_ / 2;
  }

  /// Lets the entries pass the limit, for the time being.
  void overdraw() { limit_ = 2 * bytes_; }

  void clear(std::size_t limit) {
    table_.clear();
    bytes_ = 0;
    limit_ = limit;
  }

 private:
  static constexpr std::size_t kGrowthPerValue = 48;
  static std::size_t bytesOf(const Entry& entry) { return KeyTable<K, C>::kEntryBytes + heapBytes(entry); }

  KeyTable<K, C> table_;
  std::size_t bytes_ = 0;
  std::size_t limit_;
};

/// Decides when aggregating before a shuffle pays. It goes by counts of records alone, so a rerun decides alike.
class CombinePolicy {
 public:
  /// How many of the next `rows` to send on as they are.
  std::size_t bypass(std::size_t rows);
  void count(std::size_t rows) { rows_ += rows; }
  /// Whether enough rows met a known key lately for the table to go on, and to grow unless it is `atLimit`.
  bool pays(std::size_t keys, bool atLimit);
  void tableCleared() { rows_ = keys_ = 0; }

 private:
  std::uint64_t rows_ = 0;
  std::size_t keys_ = 0;
  std::uint64_t toBypass_ = 0;
  std::uint64_t lastBypass_ = 0;
};

/// A Feed that aggregates before the shuffle for as long as keys repeat.
template <class K, class V, class C, class Rule>
void combine(Node& node, PartitionRange partitions, Sink sink, const Rule& rule) {
  using Row = std::pair<K, V>;
  Comm& comm = node.runtime().comm();
  const std::size_t limit = node.runtime().pool().workBytes();
  Aggregator<K, C> aggregator(limit);
  CombinePolicy policy;
  const auto drain = [&] {
    passAll(comm, Batch::of(aggregator.entries()), sink);
    aggregator.clear(limit);
    policy.tableCleared();
  };
  Emitter<std::pair<K, C>> emit(comm, sink);
  const auto consume = [&](Batch batch) {
    for (std::span<Row> rows = batch.as<Row>(); !rows.empty();) {
      if (const std::size_t count = policy.bypass(rows.size()); count > 0) {
        if constexpr (Rule::kCreatesCopies) {
          sink(Batch::of(rows.first(count)));
        } else {
          for (Row& row : rows.first(count)) emit(std::move(row.first), rule.create(row.second));
        }
        rows = rows.subspan(count);
        continue;
      }
      emit.flush();
      const std::size_t count = aggregator.add(rows, rule);
      policy.count(count);
      rows = rows.subspan(count);
      if (!rows.empty() && !(policy.pays(aggregator.entries().size(), aggregator.overLimit()) && aggregator.makeRoom()))
        drain();
    }
  };
  node.input().scanAll(partitions, node.step(), consume);
  emit.flush();
  drain();
}

/// Aggregates a task's accumulators, which are bucketed by hash.
template <class K, class C, class Rule>
void aggregateBuckets(const Task& task, const Rule& rule) {
  using Row = std::pair<K, C>;
  const std::size_t limit = kernelBytes(task.node.runtime());
  Aggregator<K, C> aggregator(limit);
  // Accumulators that grow are measured now and then, so a partition might be refused alone and not in company.
  constexpr OutputOrder kOrder = FixedSize<C> ? OutputOrder::byFirstSight : OutputOrder::other;
  runHashKernel(task, hashKeys<K>, kOrder, [&](std::span<const Slice> sides, bool mustFinish) {
    bool refused = false;
    const auto consume = [&](Batch batch) {
      for (std::span<Row> rows = batch.as<Row>(); !refused;) {
        rows = rows.subspan(aggregator.add(rows, rule));
        if (rows.empty()) break;
        if (aggregator.makeRoom()) continue;
        refused = !mustFinish && aggregator.entries().size() > 1;
        aggregator.overdraw();
      }
    };
    kRecordType<Row>.replay(task.comm(), sides[0], consume, refused);
    if (!refused) passAll(task.comm(), Batch::of(aggregator.entries()), task.out);
    aggregator.clear(limit);
    return !refused;
  });
}

}  // namespace faro::detail
