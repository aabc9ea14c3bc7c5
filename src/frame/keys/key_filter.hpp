#pragma once

#include <cstddef>
#include <cstdint>

#include "frame/keys/hashing.hpp"

namespace faro::detail {

/// A Bloom filter with one bit for each key: it passes every key that was added, and few others. It is far smaller than
/// a hash table of the same keys, so testing it seldom misses the cache.
///
/// A single integer key is not hashed. Neighbouring integers get neighbouring bits, so keys within a range no wider
/// than the filter are told apart exactly, and sorted probes read it in order.
class KeyFilter {
 public:
  /// A filter for about `keys` keys, of at most `maxBytes`.
  KeyFilter(std::uint64_t keys, std::size_t maxBytes);

  /// Whether so many keys would leave most of a filter's bits clear.
  static bool canHold(std::uint64_t keys, std::size_t maxBytes) { return keys <= maxBytes; }

  void add(const Chunk& keys);
  /// The columns must have the types of those that were added.
  RowSet mayContain(const Chunk& keys);

  std::string_view bytes() const {
    return {reinterpret_cast<const char*>(words_.data()), words_.size() * sizeof(Word)};
  }
  /// Replaces the bits by the `bytes` of a filter of the same size. ORing two filters' bytes gives the keys of both.
  void assign(std::string_view other) { copyBytes(reinterpret_cast<char*>(words_.data()), other); }

 private:
  using Word = std::uint32_t;
  static constexpr std::uint32_t kWordBits = 32;

  /// Sets `bits_` to the bit of each row.
  void locate(const Chunk& keys);

  int log2Bits_;
  PageVector<Word> words_;
  Hashes hashes_;
  RowNumbers bits_;
};

}  // namespace faro::detail
