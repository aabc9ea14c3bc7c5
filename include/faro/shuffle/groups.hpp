#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "faro/core/error.hpp"
#include "faro/shuffle/buckets.hpp"
#include "faro/shuffle/key_table.hpp"

namespace faro::detail {

inline constexpr std::size_t kNoLimit = std::numeric_limits<std::size_t>::max();

/// A multimap from each key to its values on one or two sides, in order of arrival. It is the table of groupByKey and
/// cogroup, and the build side of a hash join. `add` appends values, and `arrange` counting-sorts them by key:
///
///     arrivals:  a1 b1 a2 c1 b2   ─ arrange ─►   grouped:  a1 a2 | b1 b2 | c1
template <class K, class... Values>
class Groups {
  struct Stretch {
    std::uint32_t begin = 0;
    std::uint32_t count = 0;
  };
  template <class V>
  struct Arrival {
    V value;
    std::uint32_t group;
  };
  template <class V>
  struct Side {
    struct Held {
      V value;  // wrapped, so that a bool has an address
    };
    PageVector<Arrival<V>> arrivals;
    PageVector<Held> grouped;
  };
  using Table = KeyTable<K, std::array<Stretch, sizeof...(Values)>>;

 public:
  using Entry = typename Table::Entry;

  Table& table() { return table_; }

  /// Reserves room for `rows` rows of the first side. They may have few distinct keys, so the hash table starts no
  /// larger than the cache.
  void expect(std::size_t rows) {
    constexpr std::size_t kMaxKeys = std::size_t{1} << 17;
    table_.grow(std::min(rows, kMaxKeys));
    std::get<0>(sides_).arrivals.reserve(rows);
  }

  /// Adds rows from the front until they run out or the groups take more than `limit` bytes. Returns how many it took.
  template <std::size_t Index = 0, class V>
  std::size_t add(std::span<std::pair<K, V>> rows, std::size_t limit) {
    constexpr std::size_t kMaxValues = std::numeric_limits<std::uint32_t>::max();
    PageVector<Arrival<V>>& arrivals = std::get<Index>(sides_).arrivals;
    if (arrivals.size() + rows.size() > kMaxValues)
      fail("a group or a broadcast side has more than {} values", kMaxValues);
    std::size_t bytes = bytes_;
    const auto visit = [&](std::pair<K, V>& row, Entry* entry, const auto& insert) {
      if (bytes > limit || (entry == nullptr && table_.full())) return false;
      if (entry == nullptr) {
        entry = &insert({});
        bytes += Table::kEntryBytes + heapBytes(row.first);
      }
      bytes += (3 * sizeof(Arrival<V>)) + heapBytes(row.second);
      arrivals.push_back({std::move(row.second), static_cast<std::uint32_t>(entry - table_.entries().data())});
      ++entry->second[Index].count;
      return true;
    };
    std::size_t done = 0;
    while ((done += table_.probe(rows.subspan(done), visit)) < rows.size() && bytes <= limit) table_.grow();
    bytes_ = bytes;
    return done;
  }

  /// Makes each key's values contiguous. Call after the last `add`, and before reading any values.
  template <std::size_t Index = 0>
  void arrange() {
    auto& [arrivals, grouped] = std::get<Index>(sides_);
    places_.resize(table_.entries().size());
    std::uint32_t* const places = places_.data();
    for (std::uint32_t begin = 0, group = 0; Entry& entry : table_.entries()) {
      places[group++] = entry.second[Index].begin = std::exchange(begin, begin + entry.second[Index].count);
    }
    // Two passes are faster than one: a write whose address waits on a load stalls the loads after it.
    for (auto& arrival : arrivals) arrival.group = places[arrival.group]++;
    grouped.resize(arrivals.size());
    for (auto* const to = grouped.data(); auto& arrival : arrivals) to[arrival.group].value = std::move(arrival.value);
    arrivals.clear();
  }

  /// A function that gives an entry's values.
  template <std::size_t Index = 0>
  auto values() {
    return [all = std::get<Index>(sides_).grouped.data()](const Entry& entry) {
      return std::span(all + entry.second[Index].begin, entry.second[Index].count);
    };
  }

  /// A function that prefetches the value of the entry with a given index. It is right if no earlier key repeats.
  auto valueLoader() const {
    return [all = std::get<0>(sides_).grouped.data()](std::size_t index) { prefetch(all, index * sizeof *all); };
  }

  template <std::size_t Index = 0, class V>
  void moveValues(const Entry& entry, std::vector<V>& to) {
    to.clear();
    if (entry.second[Index].count > to.capacity()) to.reserve(entry.second[Index].count + 4);
    for (auto& held : values<Index>()(entry)) to.push_back(std::move(held.value));
  }

  void clear() {
    table_.clear();
    std::apply([](auto&... side) { ((side.arrivals.clear(), side.grouped.clear()), ...); }, sides_);
    bytes_ = 0;
  }

 private:
  Table table_;
  std::tuple<Side<Values>...> sides_;
  PageVector<std::uint32_t> places_;
  std::size_t bytes_ = 0;
};

/// Groups a partition of one input into `pair<K, vector<V>>`, or of two into `pair<K, pair<vector<V>, vector<W>>>`.
template <class Out, class K, class... Values>
void groupBuckets(const Task& task) {
  Groups<K, Values...> groups;
  Emitter<Out> emit(task.comm(), task.out);
  constexpr OutputOrder kOrder = sizeof...(Values) == 1 ? OutputOrder::byFirstSight : OutputOrder::other;
  runHashKernel(task, hashKeys<K>, kOrder, [&](std::span<const Slice> sides, bool mustFinish) {
    const std::size_t limit = mustFinish ? kNoLimit : kernelBytes(task.node.runtime());
    bool refused = false;
    const auto load = [&]<std::size_t Side>() {
      using Row = std::pair<K, std::tuple_element_t<Side, std::tuple<Values...>>>;
      const auto consume = [&](Batch batch) {
        if (refused) return;
        const std::span<Row> rest = batch.as<Row>().subspan(groups.template add<Side>(batch.as<Row>(), limit));
        if (rest.empty()) return;
        // No split would make a single group smaller, so it may pass the limit.
        if (groups.table().entries().size() == 1) groups.template add<Side>(rest, kNoLimit);
        refused = groups.table().entries().size() > 1;
      };
      kRecordType<Row>.replay(task.comm(), sides[Side], consume, refused);
    };
    groups.clear();
    load.template operator()<0>();
    if constexpr (sizeof...(Values) == 2) load.template operator()<1>();
    if (refused) return false;
    groups.arrange();
    if constexpr (sizeof...(Values) == 2) groups.template arrange<1>();
    for (auto& entry : groups.table().entries()) {
      auto& [key, values] = emit.slot();
      key = std::move(entry.first);
      if constexpr (sizeof...(Values) == 1) {
        groups.moveValues(entry, values);
      } else {
        groups.template moveValues<0>(entry, values.first);
        groups.template moveValues<1>(entry, values.second);
      }
      emit.commit();
    }
    return true;
  });
  emit.flush();
}

}  // namespace faro::detail
