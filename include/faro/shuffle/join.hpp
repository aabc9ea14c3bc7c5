#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "faro/shuffle/groups.hpp"
#include "faro/shuffle/join_kind.hpp"

namespace faro::detail {

/// A hash join whose build side is the right and whose probe side is the left. For each result it calls `out(key, left,
/// right)` with pointers to the values, or nullptr for the missing side of an outer join. A value that
/// is not const will not be used again, so `out` may take it.
template <JoinKind Kind, class K, class Left, class Right>
class HashJoin {
  using LeftRow = std::pair<K, Left>;
  using RightRow = std::pair<K, Right>;
  using Entry = typename Groups<K, Right>::Entry;

 public:
  void expect(std::size_t rows) { groups_.expect(rows); }
  std::size_t build(std::span<RightRow> rows, std::size_t limit) { return groups_.add(rows, limit); }

  void finishBuilding() { groups_.arrange(); }

  /// Probes the table with left rows. `isLone(matched)` says whether to output a row as unmatched.
  template <class IsLone, class Out>
  void probe(std::span<LeftRow> rows, const IsLone isLone, const Out out) {
    const Entry* const entries = groups_.table().entries().data();
    const auto valuesOf = groups_.values();
    [[maybe_unused]] std::uint8_t* const matchedRight = matchedRight_.data();
    // What is captured by value can stay in registers.
    const auto give = [=](LeftRow& row, const Entry* entry) {
      if (entry != nullptr) {
        if constexpr (Kind.loneRight) matchedRight[entry - entries] = 1;
        if constexpr (Kind.matches) {
          const auto matches = valuesOf(*entry);
          if constexpr (FixedSize<Left>) {
            for (const auto& right : matches) out(row.first, &std::as_const(row.second), &right.value);
          } else {
            for (const auto& right : matches.first(matches.size() - 1))
              out(row.first, &std::as_const(row.second), &right.value);
            out(row.first, &row.second, &std::as_const(matches.back().value));
          }
        }
      }
      if constexpr (Kind.loneLeft) {
        if (isLone(entry != nullptr)) out(row.first, &row.second, nullptr);
      }
    };
    if constexpr (FixedSize<Right> || !Kind.matches) {
      lookUp(rows, give);
    } else {
      // Copying a variable-size value stalls on cache misses, so the whole batch's values are prefetched first.
      std::array<const Entry*, kMaxBatchRecords> found;
      lookUp(rows, [&](const LeftRow& row, const Entry* entry) {
        found[&row - rows.data()] = entry;
        if (entry != nullptr) prefetch(valuesOf(*entry).data());
      });
      if constexpr (std::is_same_v<Right, std::string>) {
        for (const Entry* entry : std::span(found).first(rows.size())) {
          if (entry != nullptr) prefetchText(valuesOf(*entry).front().value);
        }
      }
      for (std::size_t i = 0; i < rows.size(); ++i) give(rows[i], found[i]);
    }
  }

  /// Joins two buckets, as a HashKernel. A build side that is too large and cannot be split is loaded in chunks, and
  /// the probe side is scanned once for each chunk.
  template <class Out>
  bool join(const Task& task, const Slice& left, const Slice& right, bool mustFinish, const Out& out) {
    Runtime& runtime = task.node.runtime();
    const std::size_t limit = mustFinish ? runtime.pool().workBytes() : kernelBytes(runtime);
    bool refused = false;
    groups_.clear();
    matchedLeft_.clear();
    const auto consume = [&](Batch batch) {
      for (std::span<RightRow> rows = batch.as<RightRow>(); !refused;) {
        rows = rows.subspan(build(rows, limit));
        if (rows.empty()) break;
        refused = !mustFinish;
        if (refused) break;
        if (Kind.loneLeft) matchedLeft_.resize(left.extent().rows);
        joinChunk(task, left, false, out);
        groups_.clear();
      }
    };
    kRecordType<RightRow>.replay(task.comm(), right, consume, refused);
    if (!refused) joinChunk(task, left, true, out);
    return !refused;
  }

 private:
  template <class Visit>
  void lookUp(std::span<LeftRow> rows, const Visit visit) {
    const auto visitAll = [visit](LeftRow& row, const Entry* entry, const auto& /*insert*/) {
      visit(row, entry);
      return true;
    };
    groups_.table().probe(rows, visitAll, groups_.valueLoader());
  }

  template <class Out>
  void joinChunk(const Task& task, const Slice& left, bool last, const Out& out) {
    finishBuilding();
    const std::span<Entry> entries = groups_.table().entries();
    if (Kind.loneRight) matchedRight_.assign(entries.size(), 0);
    std::size_t row = 0;
    const auto isLone = [&](bool matched) {
      if (matchedLeft_.empty()) return !matched;
      if (matched) matchedLeft_[row] = true;
      return !matchedLeft_[row++] && last;
    };
    if (Kind.loneLeft || !entries.empty()) {
      kRecordType<LeftRow>.replay(task.comm(), left, [&](Batch batch) { probe(batch.as<LeftRow>(), isLone, out); });
    }
    if constexpr (Kind.loneRight) {
      for (std::size_t i = 0; i < entries.size(); ++i) {
        if (matchedRight_[i] != 0) continue;
        for (const auto& right : groups_.values()(entries[i])) out(entries[i].first, nullptr, &right.value);
      }
    }
  }

  Groups<K, Right> groups_;
  std::vector<std::uint8_t> matchedRight_;
  std::vector<bool> matchedLeft_;  // only when there are several chunks
};

/// Joins a partition of two inputs that are bucketed by hash. Each bucket's smaller side is its build side.
template <JoinKind Kind, class K, class Left, class Right, class Out>
void joinBuckets(const Task& task, const Out& out) {
  HashJoin<Kind, K, Left, Right> direct;
  HashJoin<Kind.mirrored(), K, Right, Left> mirrored;
  runHashKernel(task, hashKeys<K>, OutputOrder::other, [&](std::span<const Slice> sides, bool mustFinish) {
    if (sides[1].extent().bytes <= sides[0].extent().bytes)
      return direct.join(task, sides[0], sides[1], mustFinish, out);
    return mirrored.join(task, sides[1], sides[0], mustFinish,
                         [out](const K& key, auto right, auto left) { out(key, left, right); });
  });
}

}  // namespace faro::detail
