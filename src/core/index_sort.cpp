#include "faro/core/index_sort.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>

#include "core/vectorised.hpp"
#include "faro/core/error.hpp"

namespace faro::detail {
namespace {

constexpr std::size_t kInsertionSortLimit = 24;
constexpr std::size_t kFewIndices = 7;
constexpr int kMaxDigitBits = 11;
constexpr int kIndexBits = 32;

using Counts = std::array<std::uint32_t, std::size_t{1} << kMaxDigitBits>;

template <class Less>
void insertionSort(std::span<std::uint32_t> indices, const Less& less) {
  for (std::size_t i = 1; i < indices.size(); ++i) {
    const std::uint32_t index = indices[i];
    std::size_t at = i;
    for (; at > 0 && less(index, indices[at - 1]); --at) indices[at] = indices[at - 1];
    indices[at] = index;
  }
}

void mergeSort(std::span<std::uint32_t> indices, std::uint32_t* spare, IndexLess less) {
  if (indices.size() <= kFewIndices) {
    insertionSort(indices, less);
    return;
  }
  const std::size_t half = indices.size() / 2;
  mergeSort(indices.first(half), spare, less);
  mergeSort(indices.subspan(half), spare, less);
  if (!less(indices[half], indices[half - 1])) return;
  std::copy_n(indices.begin(), half, spare);
  for (std::size_t left = 0, right = half, out = 0; left < half; ++out) {
    indices[out] = right < indices.size() && less(indices[right], spare[left]) ? indices[right++] : spare[left++];
  }
}

/// Moves the indices that pass `test` to the front, stably and with no branch on it. Returns how many.
template <class Test>
std::size_t partition(std::span<std::uint32_t> indices, std::uint32_t* spare, const Test& test) {
  std::size_t passed = 0;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const std::uint32_t index = indices[i];
    indices[passed] = spare[i - passed] = index;
    passed += static_cast<std::size_t>(test(index));
  }
  std::copy_n(spare, indices.size() - passed, indices.begin() + static_cast<std::ptrdiff_t>(passed));
  return passed;
}

/// The median of three, each of which is such a median itself if there are many.
std::uint32_t pivotOf(std::span<const std::uint32_t> indices, IndexLess less) {
  constexpr std::size_t kMany = 64;
  const std::size_t eighth = indices.size() / 8;
  const auto pick = [&](std::size_t part) {
    return indices.size() < kMany ? indices[part * eighth] : pivotOf(indices.subspan(part * eighth, eighth), less);
  };
  const std::uint32_t a = pick(0);
  const std::uint32_t b = pick(4);
  const std::uint32_t c = pick(7);
  const bool rises = less(a, b);
  if (rises != less(a, c)) return a;
  return rises == less(b, c) ? b : c;
}

// A stable quicksort. Comparisons with one pivot are independent, unlike a merge's, so the processor overlaps them.
// Falls back to merge sort if the pivots are poor.
void quickSort(std::span<std::uint32_t> indices, std::uint32_t* spare, IndexLess less, int triesLeft) {
  while (indices.size() > kFewIndices && triesLeft-- > 0) {
    const std::uint32_t pivot = pivotOf(indices, less);
    std::size_t done = partition(indices, spare, [&](std::uint32_t index) { return less(index, pivot); });
    if (done == 0) {  // the pivot is the minimum, so split off the keys that equal it
      done = partition(indices, spare, [&](std::uint32_t index) { return !less(pivot, index); });
    } else {
      quickSort(indices.first(done), spare, less, triesLeft);
    }
    indices = indices.subspan(done);
  }
  mergeSort(indices, spare, less);
}

/// Sorts the indices by the leading bits in which their words differ, in two counting-sort passes. Leaves those bits
/// in the high half of each of `items`. Returns whether they were all the bits that differ.
bool sortByLeads(const std::span<std::uint32_t> indices, const std::uint64_t* const words, std::uint64_t* const items,
                 std::uint64_t* const spare) {
  const std::size_t count = indices.size();
  std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t most = 0;
#pragma GCC unroll 4
  for (const std::uint32_t index : indices) {
    least = std::min(least, words[index]);
    most = std::max(most, words[index]);
  }
  const int digitBits = std::min(kMaxDigitBits, (static_cast<int>(std::bit_width(count)) / 2) + 3);
  const int shift = std::max(0, static_cast<int>(std::bit_width(most - least)) - (2 * digitBits));
  const std::size_t digits = std::size_t{1} << digitBits;
  Counts low;
  Counts high;
  std::fill_n(low.begin(), digits, 0);
  std::fill_n(high.begin(), digits, 0);
#pragma GCC unroll 2
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t lead = (words[indices[i]] - least) >> shift;
    items[i] = lead << kIndexBits | indices[i];
    ++low[lead & (digits - 1)];
    ++high[lead >> digitBits];
  }
  std::exclusive_scan(low.begin(), low.begin() + digits, low.begin(), 0U);
  std::exclusive_scan(high.begin(), high.begin() + digits, high.begin(), 0U);
#pragma GCC unroll 4
  for (const std::uint64_t item : std::span(items, count)) spare[low[(item >> kIndexBits) & (digits - 1)]++] = item;
#pragma GCC unroll 4
  for (const std::uint64_t item : std::span(spare, count)) items[high[item >> (kIndexBits + digitBits)]++] = item;
  for (std::size_t i = 0; i < count; ++i) indices[i] = static_cast<std::uint32_t>(items[i]);
  return shift == 0;
}

}  // namespace

void WordSorter::sort(std::span<std::uint32_t> indices, const std::uint64_t* words) {
  if (items_.size() < indices.size()) {
    items_.resize(indices.size());
    spare_.resize(indices.size());
  }
  sortPart(indices, words, 0);
}

// Few words share their leading bits, and each such group is sorted recursively.
void WordSorter::sortPart(std::span<std::uint32_t> indices, const std::uint64_t* words, std::size_t offset) {
  const std::size_t count = indices.size();
  if (count <= kInsertionSortLimit) {
    insertionSort(indices, [&](std::uint32_t a, std::uint32_t b) { return words[a] < words[b]; });
    return;
  }
  const auto wordAt = [words](std::uint32_t index) { return words[index]; };
  if (std::ranges::is_sorted(indices, {}, wordAt)) return;
  if (std::ranges::adjacent_find(indices, std::less_equal(), wordAt) == indices.end()) {
    std::ranges::reverse(indices);
    return;
  }
  std::uint64_t* const items = items_.data() + offset;
  if (vectorised([=, spare = spare_.data() + offset] { return sortByLeads(indices, words, items, spare); })) return;
  const auto tie = [](std::uint64_t a, std::uint64_t b) { return (a ^ b) >> kIndexBits == 0; };
  for (std::size_t begin = 0, end = 0; (begin = std::adjacent_find(items + end, items + count, tie) - items) < count;) {
    for (end = begin + 2; end < count && tie(items[begin], items[end]);) ++end;
    sortPart(indices.subspan(begin, end - begin), words, offset + begin);
  }
}

void sortIndices(std::span<std::uint32_t> indices, IndexLess less) {
  if (indices.size() <= kFewIndices) {
    insertionSort(indices, less);
    return;
  }
  if (std::ranges::is_sorted(indices, less)) return;
  std::vector<std::uint32_t> spare(indices.size());
  quickSort(indices, spare.data(), less, 2 * static_cast<int>(std::bit_width(indices.size())));
}

std::vector<std::uint32_t> firstIndices(std::size_t count) {
  if (count > std::numeric_limits<std::uint32_t>::max()) fail("{} items are too many to order in memory", count);
  std::vector<std::uint32_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0U);
  return indices;
}

}  // namespace faro::detail
