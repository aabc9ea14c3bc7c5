#pragma once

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

/// For each key, its values from each of one or two sides, in their order of arrival.
template <class K, class... Values>
class Groups {
  static constexpr std::uint32_t kEnd = std::numeric_limits<std::uint32_t>::max();
  struct Chain {
    std::uint32_t first = kEnd;
    std::uint32_t last = kEnd;
  };
  template <class V>
  struct Link {
    V value;
    std::uint32_t next;
  };
  using Table = KeyTable<K, std::array<Chain, sizeof...(Values)>>;

 public:
  using Entry = typename Table::Entry;

  Table& table() { return table_; }

  /// Takes rows from the front, until there are none or it holds more than `limit` bytes. Returns how many.
  template <std::size_t Side = 0, class V>
  std::size_t add(std::span<std::pair<K, V>> rows, std::size_t limit) {
    PageVector<Link<V>>& links = std::get<Side>(links_);
    if (links.size() + rows.size() >= kEnd) fail("a group or a broadcast side has more than {} values", kEnd);
    std::size_t bytes = bytes_;
    const auto visit = [&](std::pair<K, V>& row, Entry* entry, const auto& insert) {
      if (bytes > limit || (entry == nullptr && table_.full())) return false;
      if (entry == nullptr) {
        entry = &insert({});
        bytes += Table::kEntryBytes + heapBytes(row.first);
      }
      bytes += (2 * sizeof(Link<V>)) + heapBytes(row.second);
      const auto index = static_cast<std::uint32_t>(links.size());
      links.push_back({std::move(row.second), kEnd});
      Chain& chain = entry->second[Side];
      (chain.last == kEnd ? chain.first : links[chain.last].next) = index;
      chain.last = index;
      return true;
    };
    std::size_t done = 0;
    while ((done += table_.probe(rows.subspan(done), visit)) < rows.size() && bytes <= limit) table_.grow();
    bytes_ = bytes;
    return done;
  }

  template <std::size_t Side = 0, class Visit>
  void forEachValue(const Entry& entry, const Visit& visit) {
    auto* const links = std::get<Side>(links_).data();
    for (std::uint32_t at = entry.second[Side].first; at != kEnd; at = links[at].next) visit(links[at].value);
  }

  template <std::size_t Side = 0, class V>
  void moveValues(const Entry& entry, std::vector<V>& to) {
    to.clear();
    forEachValue<Side>(entry, [&](V& value) { to.push_back(std::move(value)); });
  }

  void clear() {
    table_.clear();
    std::apply([](auto&... links) { (links.clear(), ...); }, links_);
    bytes_ = 0;
  }

 private:
  Table table_;
  std::tuple<PageVector<Link<Values>>...> links_;
  std::size_t bytes_ = 0;
};

/// Groups a partition of one input into `pair<K, vector<V>>`, or of two into `pair<K, pair<vector<V>, vector<W>>>`.
template <class Out, class K, class... Values>
void groupBuckets(const Task& task) {
  Groups<K, Values...> groups;
  Emitter<Out> emit(task.comm(), task.out);
  runHashKernel(task, hashKeys<K>, [&](std::span<const Slice> sides, bool mustFinish) {
    const std::size_t limit = mustFinish ? kNoLimit : kernelBytes(task.node.runtime());
    bool refused = false;
    const auto load = [&]<std::size_t Side>() {
      using Row = std::pair<K, std::tuple_element_t<Side, std::tuple<Values...>>>;
      const auto consume = [&](Batch batch) {
        for (std::span<Row> rows = batch.as<Row>(); !rows.empty() && !refused;) {
          rows = rows.subspan(groups.template add<Side>(rows, limit));
          if (rows.empty()) break;
          // No split would make a single group smaller, so it may pass the limit.
          refused = groups.table().entries().size() > 1;
          if (!refused) rows = rows.subspan(groups.template add<Side>(rows.first(1), kNoLimit));
        }
      };
      kRecordType<Row>.replay(task.comm(), sides[Side], consume, refused);
    };
    groups.clear();
    load.template operator()<0>();
    if constexpr (sizeof...(Values) == 2) load.template operator()<1>();
    if (refused) return false;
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
