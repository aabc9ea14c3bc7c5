#pragma once

#include <cstddef>
#include <utility>

namespace faro::detail {

/// Finds the first `count` of a stream of records or rows, without sorting them all. It sorts its candidates whenever
/// they have doubled. The last one that stays is then the one to beat, which most later ones fail by one comparison.
///
/// `Candidates` holds them, and has:
/// - `size()`;
/// - `addRivals(next)`, which adds those that come before the one to beat, and says whether there may have been any;
/// - `keepFirst(count)`, which sorts them and keeps so many.
template <class Candidates>
class TopN {
 public:
  TopN(std::size_t count, Candidates candidates) : count_(count), candidates_(std::move(candidates)) {}

  template <class Next>
  void add(const Next& next) {
    constexpr std::size_t kSpare = 8;
    if (candidates_.addRivals(next) && candidates_.size() / 2 >= count_ + kSpare) prune();
  }
  void prune() { candidates_.keepFirst(count_); }
  Candidates& candidates() { return candidates_; }

 private:
  std::size_t count_;
  Candidates candidates_;
};

}  // namespace faro::detail
