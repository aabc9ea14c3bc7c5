#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "faro/core/pages.hpp"
#include "faro/record/hash.hpp"

namespace faro::detail {

/// The open-addressed slots of a KeyTable. A slot holds an entry's number, counted from 1, under more bits of its hash.
class Slots {
 public:
  explicit Slots(std::size_t count = 64);

  std::uint32_t* data() { return slots_.data(); }
  std::uint32_t mask() const { return static_cast<std::uint32_t>(slots_.size() - 1); }
  /// Small tables are kept sparse, since a collision costs them more than a cache miss does.
  std::size_t capacity() const { return capacity_; }
  bool missesCache() const { return capacity_ > kCachedEntries; }
  Slots larger() const;
  void clear();
  /// Adds entries whose keys are known to differ, numbered from `first`.
  void place(std::span<const std::uint64_t> hashes, std::size_t first);

 private:
  static constexpr std::size_t kCachedEntries = 4096;

  PageVector<std::uint32_t> slots_;
  std::size_t capacity_;
};

/// A hash table whose entries lie side by side, in the order of their first sight.
template <class K, class V>
class KeyTable {
 public:
  using Entry = std::pair<K, V>;

  std::span<Entry> entries() { return entries_; }
  bool full() const { return entries_.size() == slots_.capacity(); }
  /// Leaving out what keys and values hold on the heap.
  static constexpr std::size_t kEntryBytes = 2 * (sizeof(Entry) + 8);

  /// Calls `visit(row, entry, insert)` for each row in turn until that returns false, and gives the number of rows
  /// for which it returned true. `entry` is null for a new key, which `insert(value)` adds unless the table is full.
  template <class Row, class Visit>
  std::size_t probe(std::span<Row> rows, const Visit& visit) {
    std::array<std::uint64_t, kBlock> hashes;
    std::uint32_t* const slots = slots_.data();
    const std::uint32_t mask = slots_.mask();
    entries_.reserve(slots_.capacity());
    Entry* const entries = entries_.data();
    for (std::size_t first = 0; first < rows.size(); first += kBlock) {
      const std::span<Row> block = rows.subspan(first, std::min(kBlock, rows.size() - first));
      for (std::size_t i = 0; i < block.size(); ++i) hashes[i] = hashOf(block[i].first);
      if (slots_.missesCache()) prefetchAll({hashes.data(), block.size()});
      for (std::size_t i = 0; i < block.size(); ++i) {
        const std::uint32_t tag = static_cast<std::uint32_t>(hashes[i]) & ~mask;
        std::uint32_t at = hashes[i] & mask;
        Entry* entry = nullptr;
        for (std::uint32_t slot = 0; (slot = slots[at]) != 0; at = (at + 1) & mask) {
          if ((slot ^ tag) > mask || !equalKeys(entries[(slot ^ tag) - 1].first, block[i].first)) [[unlikely]]
            continue;
          entry = &entries[(slot ^ tag) - 1];
          break;
        }
        const auto insert = [&](V value) -> Entry& {
          Entry& added = entries_.emplace_back(block[i].first, std::move(value));
          slots[at] = tag | static_cast<std::uint32_t>(entries_.size());
          return added;
        };
        if (!visit(block[i], entry, insert)) return first + i;
      }
    }
    return rows.size();
  }

  void grow() {
    slots_ = slots_.larger();
    std::array<std::uint64_t, kBlock> hashes;
    for (std::size_t first = 0; first < entries_.size(); first += kBlock) {
      const std::size_t count = std::min(kBlock, entries_.size() - first);
      for (std::size_t i = 0; i < count; ++i) hashes[i] = hashOf(entries_[first + i].first);
      slots_.place({hashes.data(), count}, first);
    }
  }

  void clear() {
    if (!entries_.empty()) slots_.clear();
    entries_.clear();
  }

 private:
  static constexpr std::size_t kBlock = 256;

  // A whole block's cache misses overlap: first those for its slots, and then those for their entries.
  void prefetchAll(std::span<const std::uint64_t> hashes) {
    const std::uint32_t* slots = slots_.data();
    const std::uint32_t mask = slots_.mask();
    const Entry* entries = entries_.data();
    for (const std::uint64_t hash : hashes) prefetch(&slots[hash & mask]);
    for (const std::uint64_t hash : hashes) {
      const std::size_t end = (slots[hash & mask] & mask) * sizeof(Entry);
      prefetch(entries, end - sizeof(Entry));
      if constexpr (!std::has_single_bit(sizeof(Entry))) prefetch(entries, end - 1);
    }
  }

  Slots slots_;
  PageVector<Entry> entries_;
};

}  // namespace faro::detail
