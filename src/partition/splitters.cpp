#include "faro/partition/splitters.hpp"

#include <span>

#include "core/vectorised.hpp"

namespace faro::detail {

WordSearch::WordSearch(std::vector<std::uint64_t> bounds) : bounds_(std::move(bounds)) {
  constexpr int kMaxTableBits = 18;
  const int tableBits = std::min(kMaxTableBits, static_cast<int>(std::bit_width(bounds_.size())) + 2);
  starts_.resize(std::size_t{1} << tableBits);
  if (!bounds_.empty()) {
    least_ = bounds_.front();
    shift_ = std::max(0, static_cast<int>(std::bit_width(bounds_.back() - least_)) - tableBits);
  }
  for (std::uint32_t index = 0; index < bounds_.size(); ++index) {
    if (index > 0 && bounds_[index] == bounds_[index - 1]) {
      longestTie_ = std::max<std::size_t>(longestTie_, index - firstOfEach_.back());
      continue;
    }
    distinct_.push_back(bounds_[index]);
    firstOfEach_.push_back(index);
  }
  firstOfEach_.push_back(static_cast<std::uint32_t>(bounds_.size()));
  if (distinct_.size() == bounds_.size()) firstOfEach_.clear();
  for (const std::uint64_t bound : distinct_) ++starts_[(bound - least_) >> shift_];
  firstStep_ = std::bit_floor(*std::ranges::max_element(starts_));
  std::uint32_t before = 0;
  for (std::uint32_t& start : starts_) before += std::exchange(start, before);
  constexpr std::uint64_t kLargest = std::numeric_limits<std::uint64_t>::max();
  distinct_.resize(distinct_.size() + (2 * std::size_t{firstStep_}) + 1, kLargest);
  bounds_.push_back(kLargest);
}

// In nearly sorted data, a whole block of words usually lies between the same two bounds.
void WordSearch::countBelow(const std::uint64_t* words, std::size_t count, std::uint32_t* out) const {
  if (count == 0) return;
  search(words, 1, out);
  const std::uint32_t below = out[0];
  const std::uint64_t least = below == 0 ? 0 : bounds_[below - 1] + 1;
  const std::uint64_t width = bounds_[below] - least;
  if (std::all_of(words, words + count, [=](std::uint64_t word) { return word - least <= width; })) {
    std::fill_n(out, count, below);
  } else {
    search(words, count, out);
  }
}

void WordSearch::search(const std::uint64_t* words, std::size_t count, std::uint32_t* out) const {
  const std::uint64_t* bounds = distinct_.data();
  const std::uint32_t* starts = starts_.data();
  const std::uint64_t lastCell = starts_.size() - 1;
  const std::uint64_t least = least_;
  const int shift = shift_;
  vectorised([=, firstStep = firstStep_] {
    const auto startOf = [=](std::uint64_t word) {
      return starts[std::min((std::max(word, least) - least) >> shift, lastCell)];
    };
    const auto stepOn = [=](std::uint32_t below, std::uint32_t step, std::uint64_t word) {
      return below + (step * static_cast<std::uint32_t>(bounds[below + step - 1] < word));
    };
    if (firstStep == 1) {  // as it is for evenly spread bounds
#pragma GCC unroll 4
      for (std::size_t i = 0; i < count; ++i) out[i] = stepOn(startOf(words[i]), 1, words[i]);
      return;
    }
    for (std::size_t i = 0; i < count; ++i) out[i] = startOf(words[i]);
    for (std::uint32_t step = firstStep; step > 0; step /= 2) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < count; ++i) out[i] = stepOn(out[i], step, words[i]);
    }
  });
  if (firstOfEach_.empty()) return;
  for (std::uint32_t& below : std::span(out, count)) below = firstOfEach_[below];
}

}  // namespace faro::detail
