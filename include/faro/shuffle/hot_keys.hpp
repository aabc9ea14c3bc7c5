#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "faro/exec/runtime.hpp"

// Keys with so many rows that the rank which owns them would hold up the others. A join spreads the rows that such a
// key has on one side over all partitions, and copies those that it has on the other.

namespace faro::detail {

/// Estimates from a sample of an input, for its commonest keys.
struct KeyCounts {
  double rows = 0;
  std::map<std::uint64_t, double> byHash{};
  /// Keys whose rows have been spread already, however common they turn out to be.
  std::set<std::uint64_t> spread{};

  void operator+=(const KeyCounts& other);
  double of(std::uint64_t hash) const;
};

/// When a key counts as hot.
struct HotRule {
  /// For a key with more than `load` times the rows that a rank gets on average.
  HotRule(Runtime& runtime, int partitions, double load = kJoinLoad);

  /// Several lesser keys may fall to one rank, and must still leave it near the mean.
  static constexpr double kJoinLoad = 0.05;

  /// With one rank, or one partition, there is nothing to gain.
  bool applies() const { return ranks > 1; }
  bool isHot(double keyRows, double allRows) const { return keyRows >= leastRows && keyRows >= share * allRows; }

  int ranks;
  double share;
  double leastRows;
};

/// The hashes of some keys, each with the side whose rows are spread.
class HotKeys {
 public:
  static constexpr int kCold = -1;

  HotKeys() = default;
  /// Each key that is hot on either side. It is spread where it has more rows.
  HotKeys(const HotRule& rule, const std::array<KeyCounts, 2>& sides);

  void add(std::uint64_t hash, int spreadSide);
  bool empty() const { return hashes_.empty(); }
  const std::vector<std::uint64_t>& hashes() const { return hashes_; }
  bool spreads(int side) const { return spreads_[side]; }

  /// The side that is spread for a key, or kCold.
  int sideOf(std::uint64_t hash) const {
    const Slot* slot = &slots_[hash & mask_];
    while ((slot->isPassed & (slot->hash != hash)) != 0) [[unlikely]]
      slot = &slots_[(slot - slots_.data() + 1) & mask_];
    return slot->side | -static_cast<int>(slot->hash != hash);
  }

 private:
  struct Slot {
    std::uint64_t hash = 0;
    int side = kCold;
    bool isPassed = false;  // by a key that found it taken
  };

  void place(std::uint64_t hash, int side);

  std::vector<std::uint64_t> hashes_;
  std::vector<Slot> slots_ = std::vector<Slot>(1);
  std::size_t mask_ = 0;
  std::array<bool, 2> spreads_{};
};

}  // namespace faro::detail
