#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "faro/shuffle/key_table.hpp"
#include "frame/keys/hashing.hpp"

namespace faro::detail {

/// A hash table that numbers distinct 64-bit hashes from 0, in order of first appearance. It holds no keys.
class HashIndex {
 public:
  HashIndex() { storeRaw<std::uint64_t>(known_.extend(sizeof(std::uint64_t)), 0); }

  std::size_t size() const { return (known_.size() / sizeof(std::uint64_t)) - 1; }
  std::size_t bytes() const { return size() * (sizeof(std::uint64_t) + (4 * sizeof(std::uint32_t))); }

  /// Sets `numbers[i]` to the number of `hashes[i]`, and appends i to `fresh` if that hash is new.
  void insert(std::span<const std::uint64_t> hashes, std::uint32_t* numbers, RowNumbers& fresh);
  /// Looks hashes up without adding any. An unknown hash gets the number `size()`.
  void find(std::span<const std::uint64_t> hashes, std::uint32_t* numbers) const;
  void reserve(std::size_t count);
  void clear();

 private:
  template <bool Inserts, class OnMiss>
  void lookUp(std::span<const std::uint64_t> hashes, std::uint32_t* numbers, const OnMiss& onMiss) const;
  std::uint64_t* known() const { return reinterpret_cast<std::uint64_t*>(known_.data()); }

  mutable HashSlots slots_;
  Bytes known_;  // the hash numbered n is at n + 1, since 0 marks an empty slot
};

}  // namespace faro::detail
