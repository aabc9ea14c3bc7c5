#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "faro/core/function_ref.hpp"
#include "frame/column/cell_words.hpp"
#include "frame/column/chunk.hpp"

// Finds the words that would be at certain ranks if all were sorted, without sorting them.

namespace faro::detail {

/// Puts the word of that rank in its place, with none that is greater before it and none that is less after it.
void selectInPlace(std::span<std::uint64_t> words, std::size_t rank);

/// Passes on the items of each of `count` groups in turn, which it puts together in `buffer`.
template <class Item, class Visit>
void forEachGroupOf(const std::vector<Item>& items, RowSpan groups, std::size_t count, std::vector<Item>& buffer,
                    const Visit& visit) {
  RowNumbers ends(count);
  for (const std::uint32_t group : groups) ++ends[group];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
  buffer.resize(items.size());
  for (std::size_t row = 0; row < items.size(); ++row) buffer[ends[groups[row]]++] = items[row];
  for (std::uint32_t start = 0; const std::uint32_t end : ends)
    visit(std::span(buffer).first(end).subspan(std::exchange(start, end)));
}

/// Words that are too many to hold, or that several processes share. They are read a few times.
struct WordStream {
  FunctionRef<void(FunctionRef<void(const CellWords&)>)> read;
  /// Makes what this process has `found` the total of all. `add` adds to it what others have found.
  FunctionRef<void(std::vector<CellWords>& found, FunctionRef<void(const std::vector<CellWords>&)> add)> share;
  std::size_t maxHeldWords;
};

/// Narrows the range of values around each rank with a histogram, until the words in it are few enough to hold.
class StreamSelector {
 public:
  explicit StreamSelector(const WordStream& stream);

  std::uint64_t count() const { return whole_.count; }
  CellWords wordsAt(std::span<const std::uint64_t> ranks) const;

 private:
  struct Range {
    std::uint64_t least = ~std::uint64_t{0};
    std::uint64_t most = 0;
    std::uint64_t before = 0;  // so many words are less
    std::uint64_t count = 0;

    auto operator<=>(const Range&) const = default;
    /// Each bin of its histogram has 2 to the power of this many values.
    int binBits() const;
  };

  /// For each range, its words if they are no more than `maxHeld`, and otherwise its histogram.
  std::vector<CellWords> survey(std::span<const Range> ranges, std::size_t maxHeld) const;

  WordStream stream_;
  Range whole_;
};

}  // namespace faro::detail
