#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include "faro/ops/local.hpp"
#include "faro/shuffle/buckets.hpp"
#include "faro/shuffle/key_sorter.hpp"

namespace faro::detail {

/// Holds the rows that may be among the first `count` in a stable sort by key, and drops most others at a glance.
template <class Row>
class Contenders {
  using K = typename Row::first_type;

 public:
  Contenders(const Task& task, std::size_t count)
      : task_(task), count_(count), limit_(kernelBytes(task.node.runtime()) / 2) {}

  void add(std::span<Row> rows) {
    for (const Row& row : rows) {
      if (toBeat_ && !lessKey(row.first, *toBeat_)) [[likely]]
        continue;
      bytes_ += bytesOf(row);
      held_.push_back(row);  // a copy, since the batch's strings may hold far more than their size
      if (held_.size() / 2 >= count_ + kSpare || bytes_ > limit_) prune();
    }
  }

  void pass() {
    passAll(task_.comm(), Batch::of(std::span(held_)), task_.out);
    held_.clear();
    bytes_ = 0;
  }

 private:
  static constexpr std::size_t kSpare = 512;
  static std::size_t bytesOf(const Row& row) { return (3 * sizeof(Row)) + KeySorter::kBytesPerKey + heapBytes(row); }

  void prune() {
    if (held_.size() > count_) {
      std::vector<Row> best;
      best.reserve(count_);
      bytes_ = 0;
      for (const std::uint32_t index : sorter_.sort<K>(Batch::of(std::span(held_)).keys(), true).first(count_))
        bytes_ += bytesOf(best.emplace_back(std::move(held_[index])));
      held_ = std::move(best);
      if (!held_.empty()) toBeat_ = held_.back().first;
    }
    if (bytes_ > limit_ / 2) pass();  // they do not fit, and the sort that follows can spill
  }

  const Task& task_;
  std::size_t count_;
  std::size_t limit_;
  std::vector<Row> held_;
  std::size_t bytes_ = 0;
  std::optional<K> toBeat_;
  KeySorter sorter_;
};

/// Some rows of each partition, whose stable sort starts with the same `count` rows as that of them all.
template <class Row>
NodePtr contenders(const Step& step, const NodePtr& input, std::size_t count) {
  const auto compute = [count](const Task& task) {
    Contenders<Row> rows(task, count);
    task.read([&](Batch batch) { rows.add(batch.as<Row>()); });
    rows.pass();
  };
  return localStep(step, input, kRecordType<Row>, {.label = true}, compute);
}

}  // namespace faro::detail
