#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "faro/partition/ownership.hpp"
#include "faro/partition/placement.hpp"
#include "faro/record/hash.hpp"

namespace faro {
namespace detail {

template <class K>
concept IntegerKey = std::is_integral_v<K> || std::is_enum_v<K>;

/// The partition of the integer key `block * partitions + offset`. Each block of consecutive keys is a rotation of the
/// partitions, by a pseudo-random amount. So consecutive keys spread exactly evenly, and keys such as 0, 8, 16, ...
/// spread too.
inline std::uint32_t integerPartition(std::uint64_t block, std::uint64_t offset, std::uint64_t partitions) {
  const std::uint64_t sum = offset + scaleTo(mix(block), partitions);
  return static_cast<std::uint32_t>(std::min(sum, sum - partitions));
}

template <class K>
void hashPartitions(const Keys keys, const std::uint64_t partitions, std::uint32_t* out) {
  const auto fill = [&](const auto& partitionAt) {
#pragma GCC unroll 2
    for (std::size_t i = 0; i < keys.count; ++i) out[i] = partitionAt(i);
  };
  if constexpr (IntegerKey<K>) {
    const auto key = [&](std::size_t i) { return static_cast<std::uint64_t>(keys.at<K>(i)); };
    if (const int bits = std::countr_zero(partitions); partitions >> bits == 1) {
      // integerPartition for a power of two, in shifts and masks.
      fill([&](std::size_t i) { return (key(i) + (mix(key(i) >> bits) >> 1 >> (63 - bits))) & (partitions - 1); });
    } else {
      // Multiplying by the reciprocal is quicker than dividing, and gives the quotient or one less.
      fill([&, reciprocal = ~std::uint64_t{0} / partitions](std::size_t i) {
        const std::uint64_t block = scaleTo(key(i), reciprocal);
        const std::uint64_t offset = key(i) - (block * partitions);
        return integerPartition(block + (offset >= partitions ? 1 : 0), std::min(offset, offset - partitions),
                                partitions);
      });
    }
  } else {
    // The hash is mixed again, so that a partition's keys still differ in the bits that buckets and tables use.
    fill([&](std::size_t i) {
      const std::uint64_t hash = keys.hashes != nullptr ? keys.hashes[i] : hashOf(keys.at<K>(i));
      return static_cast<std::uint32_t>(scaleTo(mix(hash), partitions));
    });
  }
}

template <class K>
class HashPlacement final : public Placement {
 public:
  using Placement::Placement;

  void assign(const Keys& keys, std::uint32_t* out) const override { hashPartitions<K>(keys, partitions(), out); }
  bool equals(const Placement& other) const override { return dynamic_cast<const HashPlacement*>(&other) != nullptr; }
  std::string kind() const override { return "hash"; }
};

}  // namespace detail

/// Places keys by their hash. The integers 0..m-1 fill the partitions as evenly as can be.
class HashPartitioner {
 public:
  explicit HashPartitioner(std::int64_t partitions)
      : partitions_(detail::checkedPartitionCount(partitions, "HashPartitioner")) {}

  int numPartitions() const { return partitions_; }

  template <class K>
  int getPartition(const K& key) const {
    if constexpr (std::is_convertible_v<K, std::string_view> && !std::is_same_v<K, std::string>) {
      return getPartition(std::string(key));
    } else {
      std::uint32_t partition = 0;
      detail::hashPartitions<K>({.first = &key, .stride = 0, .count = 1}, partitions_, &partition);
      return static_cast<int>(partition);
    }
  }

  bool operator==(const HashPartitioner&) const = default;

 private:
  int partitions_;
};

}  // namespace faro
