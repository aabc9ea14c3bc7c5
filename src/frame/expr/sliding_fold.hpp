#pragma once

#include <memory>
#include <optional>
#include <ranges>

#include "faro/record/codec.hpp"
#include "frame/expr/frame_fold.hpp"

namespace faro::detail {

/// Sliding-window aggregation with a two-stack queue, for a monoid as in monoids.hpp. It never subtracts, so a huge
/// value or a NaN leaves no trace once it is out of the frame.
///
///   start             middle_            end_
///     |---- front ------|------ back ------|        result = front[start] + back
///
/// The back is one state, which grows as the frame's end advances. The front has a state for each row, which covers
/// that row up to the middle, and is held for one block at a time. When the start passes the middle, the whole frame
/// becomes the front.
template <class Monoid>
class SlidingFold final : public FrameFold {
  using State = typename Monoid::State;

 public:
  explicit SlidingFold(Monoid monoid) : monoid_(std::move(monoid)) {}

  void fold(const FoldInput& input, const Places& starts, const Places& ends, std::vector<Vector>& states) override {
    results_.assign(starts.size(), State());
    for (std::size_t i = 0; i < starts.size(); ++i) {
      const std::int64_t start = starts[i];
      if (start >= ends[i]) continue;
      if (start >= end_) {
        middle_ = end_ = start;
        back_ = State();
      } else if (start > middle_) {
        turnOver(input, start, ends[i]);
      }
      if (ends[i] == end_ + 1 && tail_.has(end_)) {
        monoid_.append(back_, tail_.rows[end_++ - tail_.first]);
      } else {
        add(input, back_, std::exchange(end_, ends[i]), ends[i]);
      }
      if (start < middle_) {
        if (start >= frontEnd_) loadFront(input, start);
        results_[i] = head_.rows[start - head_.first];
      }
      monoid_.append(results_[i], back_);
    }
    monoid_.addColumns(results_, states);
  }

  std::string totalOf(const Chunk& inputs) const override { return std::string(encoded(stateOf(inputs)).view()); }

 private:
  /// The state of each row of a block.
  struct RowStates {
    std::size_t block = 0;
    std::int64_t first = 0;
    std::int64_t end = 0;
    std::vector<State> rows{};

    bool has(std::int64_t row) const { return row >= first && row < end; }
  };

  State stateOf(const Chunk& inputs) const {
    State total{};
    monoid_.lift(inputs.columns, [&](std::size_t /*row*/, const State& state) { monoid_.append(total, state); });
    return total;
  }

  void load(const FoldInput& input, RowStates& lifted, std::size_t block) const {
    lifted.block = block;
    lifted.first = input.starts[block];
    lifted.end = input.starts[block + 1];
    lifted.rows.assign(lifted.end - lifted.first, State());
    input.read(block, [&](const Chunk& inputs) {
      monoid_.lift(inputs.columns,
                   [to = lifted.rows.data()](std::size_t row, State state) { to[row] = std::move(state); });
    });
  }

  State totalIn(const FoldInput& input, std::size_t block) const {
    if (!input.totals.empty()) return decoded<State>(input.totals[block]);
    State total{};
    input.read(block, [&](const Chunk& inputs) { total = stateOf(inputs); });
    return total;
  }

  /// Combines the rows [first, end) into `state`.
  void add(const FoldInput& input, State& state, std::int64_t first, const std::int64_t end) {
    while (first < end) {
      if (!tail_.has(first)) [[unlikely]] {
        const std::size_t block = blockOf(input.starts, first);
        if (input.starts[block] == first && input.starts[block + 1] <= end) {
          monoid_.append(state, totalIn(input, block));
          first = input.starts[block + 1];
          continue;
        }
        load(input, tail_, block);
      }
      for (const std::int64_t stop = std::min(end, tail_.end); first < stop; ++first)
        monoid_.append(state, tail_.rows[first - tail_.first]);
    }
  }

  void turnOver(const FoldInput& input, std::int64_t start, std::int64_t end) {
    middle_ = end_ = end;
    back_ = State();
    frontEnd_ = 0;
    if (!head_.has(start)) load(input, head_, blockOf(input.starts, start));
    afterBlocks_.assign(1, State());
    lastBlock_ = end <= head_.end ? head_.block : blockOf(input.starts, end - 1);
    for (std::size_t block = lastBlock_; block > head_.block; --block) {
      State rest{};
      add(input, rest, input.starts[block], std::min(end, input.starts[block + 1]));
      monoid_.append(rest, afterBlocks_.back());
      afterBlocks_.push_back(std::move(rest));
    }
  }

  void loadFront(const FoldInput& input, std::int64_t start) {
    if (!head_.has(start)) load(input, head_, blockOf(input.starts, start));
    frontEnd_ = std::min(middle_, head_.end);
    // No later frame needs these rows singly, so their states are overwritten with suffix totals.
    const State* later = &afterBlocks_[lastBlock_ - head_.block];
    for (State& row : std::span(head_.rows).subspan(start - head_.first, frontEnd_ - start) | std::views::reverse)
      monoid_.append(row, *std::exchange(later, &row));
  }

  Monoid monoid_;
  std::int64_t middle_ = 0;
  std::int64_t end_ = 0;
  State back_{};
  RowStates head_;  // from the frame's start to `frontEnd_`, each state covers its row up to the middle
  RowStates tail_;
  std::int64_t frontEnd_ = 0;
  std::size_t lastBlock_ = 0;       // the last block of the front
  std::vector<State> afterBlocks_;  // the total from each block's end to the middle, last block first
  std::vector<State> results_;
};

template <class Monoid>
std::unique_ptr<FrameFold> slidingFoldOf(Monoid monoid) {
  return std::make_unique<SlidingFold<Monoid>>(std::move(monoid));
}

}  // namespace faro::detail
