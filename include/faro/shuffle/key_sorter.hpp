#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "faro/core/index_sort.hpp"
#include "faro/partition/placement.hpp"
#include "faro/record/order_words.hpp"

namespace faro::detail {

/// A stable argsort of keys: a radix sort on normalized keys (order_words.hpp), and comparisons where those tie.
class KeySorter {
 public:
  /// The sorter's working memory for each key.
  static constexpr std::size_t kBytesPerKey = 28;

  /// The keys' indices in order, valid until the next call.
  template <class K>
  std::span<const std::uint32_t> sort(const Keys keys, const bool ascending) {
    const auto less = [=](std::uint32_t a, std::uint32_t b) {
      return ascending ? lessKey(keys.at<K>(a), keys.at<K>(b)) : lessKey(keys.at<K>(b), keys.at<K>(a));
    };
    if constexpr (HasOpaqueOrder<K>) {
      // Most user-defined `<` compare member by member. Sorting on that guess and checking the result is far cheaper
      // than a comparison sort.
      if (guessesHold_) {
        const auto order = sortByWords<K, true>(keys, ascending, less);
        guessesHold_ = isStableOrder(order, less);
        if (guessesHold_) return order;
      }
    }
    return sortByWords<K, false>(keys, ascending, less);
  }

  /// Forgets that a guess has failed.
  void guessAgain() { guessesHold_ = true; }

  /// A sort order for keys that are not C++ values, such as the rows of a frame.
  struct Order {
    /// Sets `words[index]` to word number `depth` of each normalized key. Returns whether any key has such a word.
    FunctionRef<bool(std::span<const std::uint32_t> indices, std::size_t depth, std::uint64_t* words)> findWords;
    IndexLess less;
    bool oneWord;
  };
  std::span<const std::uint32_t> sort(std::size_t count, const Order& order);

 private:
  template <class K, bool Guesses>
  std::span<const std::uint32_t> sortByWords(const Keys keys, const bool ascending, IndexLess less) {
    const std::uint64_t flip = ascending ? 0 : ~std::uint64_t{0};
    const auto findWords = [=](std::span<const std::uint32_t> indices, std::size_t depth, std::uint64_t* words) {
      bool any = false;
#pragma GCC unroll 4
      for (const std::uint32_t index : indices) {
        WordFinder<Guesses> finder(OneWord<K> ? 0 : depth);
        finder.walk(keys.at<K>(index));
        words[index] = finder.word() ^ flip;
        any |= finder.found();
      }
      return any;
    };
    return sort(keys.count, {.findWords = findWords, .less = less, .oneWord = OneWord<K>});
  }

  static bool isStableOrder(std::span<const std::uint32_t> indices, IndexLess less);
  void sortFrom(std::size_t depth, std::span<std::uint32_t> indices, const Order& order);

  WordSorter sorter_;
  PageVector<std::uint32_t> indices_;
  PageVector<std::uint64_t> words_;
  bool guessesHold_ = true;
};

}  // namespace faro::detail
