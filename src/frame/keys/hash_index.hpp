#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "faro/shuffle/key_table.hpp"
#include "frame/keys/hashing.hpp"

namespace faro::detail {

/// Numbers 64-bit hashes from 0, in the order of their first sight.
class HashIndex {
 public:
  std::size_t size() const { return known_.size() - 1; }
  std::size_t bytes() const { return size() * (sizeof(std::uint64_t) + (4 * sizeof(std::uint32_t))); }

  /// Gives each hash its number, and appends to `fresh` the places of those that it adds.
  void insert(std::span<const std::uint64_t> hashes, std::uint32_t* numbers, RowNumbers& fresh);
  /// A hash that it lacks gets the number `size()`.
  void find(std::span<const std::uint64_t> hashes, std::uint32_t* numbers) const;
  void reserve(std::size_t count);
  void clear();

 private:
  template <bool Inserts, class OnMiss>
  void lookUp(std::span<const std::uint64_t> hashes, std::uint32_t* numbers, const OnMiss& onMiss) const;

  mutable HashSlots slots_;
  Hashes known_ = Hashes(1);  // slots count from 1
};

}  // namespace faro::detail
