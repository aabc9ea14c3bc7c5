#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "faro/partition/placement.hpp"
#include "faro/record/order_words.hpp"

namespace faro::detail {

/// For many words at once, counts the sorted bounds that are below each.
class WordSearch {
 public:
  explicit WordSearch(std::vector<std::uint64_t> bounds = {});

  void countBelow(const std::uint64_t* words, std::size_t count, std::uint32_t* out) const;
  /// Past the last bound comes the largest word.
  std::uint64_t at(std::size_t index) const { return bounds_[index]; }

 private:
  std::vector<std::uint64_t> bounds_;
  // A table on the leading bits narrows the search to a few distinct bounds, which a fixed number of steps then halve.
  std::vector<std::uint64_t> distinct_;
  std::vector<std::uint32_t> firstOfEach_;  // empty if no bound repeats
  std::vector<std::uint32_t> starts_;
  std::uint64_t least_ = 0;
  int shift_ = 0;
  std::uint32_t firstStep_ = 0;
};

/// Sorted bounds that cut keys into ranges. A key that equals a bound is in the range that the bound ends.
template <class K>
class Splitters {
 public:
  Splitters() = default;
  explicit Splitters(std::vector<K> bounds) : bounds_(std::move(bounds)) {
    std::vector<std::uint64_t> words;
    words.reserve(bounds_.size());
    for (const K& bound : std::as_const(bounds_)) words.push_back(firstWord(bound));
    search_ = WordSearch(std::move(words));
  }

  const std::vector<K>& bounds() const { return bounds_; }

  void assign(const Keys keys, std::uint32_t* ranges) const {
    constexpr std::size_t kBlock = 256;
    std::array<std::uint64_t, kBlock> words;
    for (std::size_t first = 0; first < keys.count; first += kBlock) {
      const std::size_t count = std::min(kBlock, keys.count - first);
      for (std::size_t i = 0; i < count; ++i) words[i] = firstWord(keys.at<K>(first + i));
      search_.countBelow(words.data(), count, ranges + first);
      if constexpr (!OneWord<K>) {
        for (std::size_t i = 0; i < count; ++i) {
          std::uint32_t& range = ranges[first + i];
          if (search_.at(range) != words[i] || range == bounds_.size()) continue;
          // A common key is itself a bound, many times over.
          const K& key = keys.at<K>(first + i);
          if (!lessKey<K>(bounds_[range], key)) continue;
          range = std::lower_bound(bounds_.begin() + range + 1, bounds_.end(), key, lessKey<K>) - bounds_.begin();
        }
      }
    }
  }

 private:
  std::vector<K> bounds_;
  WordSearch search_;
};

}  // namespace faro::detail
