#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "faro/core/error.hpp"
#include "faro/core/expect.hpp"
#include "faro/partition/hash_partitioner.hpp"
#include "faro/partition/placement.hpp"

namespace faro {
namespace detail {

template <class P, class K>
concept PartitionerFor = std::copy_constructible<P> && requires(const P& partitioner, const K& key) {
  { partitioner.numPartitions() + 0 } -> std::integral;
  { partitioner.getPartition(key) + 0 } -> std::integral;
  partitioner == partitioner;
};

template <class K, class P>
class CustomPlacement final : public Placement {
 public:
  explicit CustomPlacement(P partitioner)
      : Placement(checkedPartitionCount(partitioner.numPartitions(), "numPartitions()")),
        partitioner_(std::move(partitioner)) {}

  void assign(const Keys& keys, std::uint32_t* out) const override {
    for (std::size_t i = 0; i < keys.count; ++i) {
      const auto partition = static_cast<std::int64_t>(partitioner_.getPartition(keys.at<K>(i)));
      if (partition < 0 || partition >= partitions()) failPartitionOutOfRange(partition, partitions());
      out[i] = static_cast<std::uint32_t>(partition);
    }
  }
  bool equals(const Placement& other) const override {
    const auto* custom = dynamic_cast<const CustomPlacement*>(&other);
    return custom != nullptr && partitioner_ == custom->partitioner_;
  }
  std::string kind() const override { return "custom"; }

 private:
  P partitioner_;
};

}  // namespace detail

/// Any partitioner of K, or none. Methods that shuffle take one, so they accept a partition count, a
/// HashPartitioner, a RangePartitioner, another dataset's partitioner(), or any copyable type with
/// `numPartitions()`, `getPartition(key)` and `==`.
template <class K>
class Partitioner {
 public:
  Partitioner() = default;
  explicit Partitioner(detail::PlacementPtr placement) : placement_(std::move(placement)) {}

  template <class P>
    requires(!std::is_base_of_v<Partitioner, P> && !std::is_convertible_v<P, detail::PlacementPtr>)
  Partitioner(P partitioner) {
    if constexpr (std::is_integral_v<P> && !std::is_same_v<P, bool>) {
      *this = HashPartitioner(static_cast<std::int64_t>(partitioner));
    } else if constexpr (std::is_same_v<P, HashPartitioner>) {
      placement_ = std::make_shared<detail::HashPlacement<K>>(partitioner.numPartitions());
    } else {
      FARO_EXPECT((detail::PartitionerFor<P, K>),
                  "expected a partition count, or a partitioner: a copyable type with const "
                  "numPartitions(), getPartition(key) and ==") {
        placement_ = std::make_shared<detail::CustomPlacement<K, P>>(std::move(partitioner));
      }
    }
  }

  explicit operator bool() const { return placement_ != nullptr; }
  int numPartitions() const { return present().partitions(); }
  int getPartition(const K& key) const {
    std::uint32_t partition = 0;
    present().assign({.first = &key, .stride = 0, .count = 1}, &partition);
    return static_cast<int>(partition);
  }
  /// "hash", "range", "custom" or "none".
  std::string kind() const { return placement_ ? placement_->kind() : "none"; }
  /// Equal partitioners place every key alike.
  bool operator==(const Partitioner& other) const {
    return placement_ == other.placement_ || detail::samePlacement(placement_, other.placement_);
  }

  const detail::PlacementPtr& placement() const { return placement_; }

 private:
  const detail::Placement& present() const {
    if (!placement_) detail::fail("there is no partitioner: test partitioner() before you use it");
    return *placement_;
  }

  detail::PlacementPtr placement_;
};

}  // namespace faro
