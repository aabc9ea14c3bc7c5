#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>

#include "faro/core/pages.hpp"
#include "faro/record/hash.hpp"

namespace faro::detail {

inline void prefetchText(const std::string& text) {
  prefetch(text.data());
  prefetch(text.data(), text.size());
}

/// A key's hash within a table. Unlike `hashOf`, it places no record on a rank or in a file, so it can be cheaper.
template <class K>
[[gnu::always_inline]] inline std::uint32_t tableHashOf(const K& key) {
  const auto narrowed = [](std::uint64_t word) { return static_cast<std::uint32_t>(word ^ word >> 32); };
  if constexpr (std::is_integral_v<K>) {
    return narrowed(foldedProduct(static_cast<std::uint64_t>(key) ^ kStir, kGolden));
  } else if constexpr (std::is_same_v<K, std::string>) {
    return narrowed(key.size() > kShortString ? checksum(key) : foldedShortString(key));
  } else {
    return static_cast<std::uint32_t>(hashOf(key));
  }
}

/// The open-addressing slots of a KeyTable. A slot's low bits hold an entry's number, counted from 1, and its high bits
/// hold a tag from the key's hash. 0 is an empty slot.
///
///     slots:    | 0 | tag:2 | 0 | tag:1 | tag:3 | 0 |
///     entries:  (key, value) (key, value) (key, value)      in insertion order
class HashSlots {
 public:
  /// Up to this many slots stay in the CPU's cache, and are kept so sparse that most keys are in their own.
  static constexpr std::size_t kSmallSlots = std::size_t{1} << 15;

  /// Guesses the number of a hash's entry, or 0. The caller must compare the keys, and search on if they differ. It is
  /// a value, so that a loop can keep it in registers.
  struct Lookup {
    const std::uint32_t* slots;
    std::uint32_t mask;

    bool isSmall() const { return mask < kSmallSlots; }
    void load(std::uint32_t hash) const { prefetch(slots + (hash & mask)); }
    std::uint32_t inOwnSlot(std::uint32_t hash) const { return slots[hash & mask] & mask; }
    /// Most keys are in their own slot or the next. One spare slot at the end makes that safe to read.
    std::uint32_t likeliest(std::uint32_t hash) const {
      const std::uint32_t* const slot = slots + (hash & mask);
      return slot[(slot[0] ^ hash) > mask ? 1 : 0] & mask;
    }
  };

  explicit HashSlots(std::size_t count = 64);

  std::uint32_t* data() { return slots_.data(); }
  std::uint32_t mask() const { return mask_; }
  std::uint32_t tagOf(std::uint64_t hash) const { return static_cast<std::uint32_t>(hash) & ~mask_; }
  /// How many entries fit before the table must grow. Small tables are kept sparse, since collisions cost them more
  /// than cache misses do.
  std::size_t capacity() const { return capacity_; }
  Lookup lookup() const { return {.slots = slots_.data(), .mask = mask_}; }
  /// New empty slots: at least twice as many as now, and enough for `entries`.
  HashSlots largerFor(std::size_t entries) const;
  void clear();
  /// Adds entries whose keys are known to differ, numbered from `first`.
  void place(std::span<const std::uint64_t> hashes, std::size_t first);

 private:
  PageVector<std::uint32_t> slots_;
  std::uint32_t mask_;
  std::size_t capacity_;
};

/// A hash table whose entries are contiguous and in insertion order. It is probed a batch at a time.
template <class K, class V>
class KeyTable {
 public:
  using Entry = std::pair<K, V>;

  std::span<Entry> entries() { return entries_; }
  bool full() const { return entries_.size() == slots_.capacity(); }
  /// The memory to allow for each entry, not counting what keys and values hold on the heap.
  static constexpr std::size_t kEntryBytes = 2 * (sizeof(Entry) + 8);

  /// Calls `visit(row, entry, insert)` for each row in turn until that returns false, and gives the number of rows
  /// for which it returned true. `entry` is null for a new key, which `insert(value)` adds unless the table is full.
  /// `expect(index)` is told a little earlier of an entry that may be visited, so that it can prefetch more.
  template <class Row, class Visit, class Expect = std::identity>
  std::size_t probe(const std::span<Row> rows, const Visit visit, const Expect expect = {}) {
    entries_.reserve(slots_.capacity());
    Entry* const entries = entries_.data();
    const HashSlots::Lookup slots = slots_.lookup();
    const auto visitRow = [&] [[gnu::always_inline]] (Row & row, std::uint32_t hash, std::uint32_t number) {
      std::uint32_t* slot = nullptr;
      if (number == 0 || !equalKeys(entries[number - 1].first, row.first)) [[unlikely]] {
        slot = find(row.first, hash);
        number = *slot & slots.mask;
      }
      const auto insert = [&](V value) -> Entry& {
        Entry& added = entries_.emplace_back(row.first, std::move(value));
        *slot = slots_.tagOf(hash) | static_cast<std::uint32_t>(entries_.size());
        return added;
      };
      return visit(row, number == 0 ? nullptr : &entries[number - 1], insert);
    };
    if (slots.isSmall()) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const std::uint32_t hash = tableHashOf(rows[i].first);
        if (!visitRow(rows[i], hash, slots.inOwnSlot(hash))) return i;
      }
      return rows.size();
    }

    // A software pipeline hides the cache misses. While row i is visited, the entry of row i + kAhead is loaded, and
    // the slot of row i + 2 * kAhead.
    constexpr std::size_t kAhead = 32;
    constexpr std::size_t kRing = 4 * kAhead;
    std::array<std::uint32_t, kRing> hashes;
    std::array<std::uint32_t, kRing> guesses;
    const auto loadSlot = [&] [[gnu::always_inline]] (std::size_t i) {
      slots.load(hashes[i % kRing] = tableHashOf(rows[i].first));
    };
    const auto loadEntry = [&] [[gnu::always_inline]] (std::size_t i) {
      const std::size_t index = std::size_t{guesses[i % kRing] = slots.likeliest(hashes[i % kRing])} - 1;
      prefetch(entries, index * sizeof(Entry));
      if constexpr (kCacheLine % sizeof(Entry) != 0) prefetch(entries, ((index + 1) * sizeof(Entry)) - 1);
      static_cast<void>(expect(index));
    };
    for (std::size_t i = 0; i < std::min(2 * kAhead, rows.size()); ++i) loadSlot(i);
    for (std::size_t i = 0; i < std::min(kAhead, rows.size()); ++i) loadEntry(i);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (i + (2 * kAhead) < rows.size()) loadSlot(i + (2 * kAhead));
      if (i + kAhead < rows.size()) loadEntry(i + kAhead);
      if constexpr (std::is_same_v<K, std::string>) {
        // A long key's text is one more cache miss behind its entry.
        const std::size_t soon = std::min(i + (kAhead / 4), rows.size() - 1);
        if (rows[0].first.size() > kShortString && guesses[soon % kRing] != 0)
          prefetchText(entries[guesses[soon % kRing] - 1].first);
      }
      if (!visitRow(rows[i], hashes[i % kRing], guesses[i % kRing])) return i;
    }
    return rows.size();
  }

  /// Makes room for more entries, and for at least `wanted`.
  void grow(std::size_t wanted = 0) {
    slots_ = slots_.largerFor(wanted);
    std::array<std::uint64_t, kBlock> hashes;
    for (std::size_t first = 0; first < entries_.size(); first += kBlock) {
      const std::size_t count = std::min(kBlock, entries_.size() - first);
      for (std::size_t i = 0; i < count; ++i) hashes[i] = tableHashOf(entries_[first + i].first);
      slots_.place({hashes.data(), count}, first);
    }
  }

  void clear() {
    if (!entries_.empty()) slots_.clear();
    entries_.clear();
  }

 private:
  static constexpr std::size_t kBlock = 256;

  /// The key's slot, or the empty one where it belongs.
  std::uint32_t* find(const K& key, std::uint64_t hash) {
    const std::uint32_t mask = slots_.mask();
    for (std::uint32_t at = hash & mask;; at = (at + 1) & mask) {
      std::uint32_t* slot = slots_.data() + at;
      const std::uint32_t number = *slot ^ slots_.tagOf(hash);
      if (*slot == 0 || (number <= mask && equalKeys(entries_[number - 1].first, key))) return slot;
    }
  }

  HashSlots slots_;
  PageVector<Entry> entries_;
};

}  // namespace faro::detail
