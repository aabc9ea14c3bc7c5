#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "faro/exec/gather.hpp"
#include "faro/exec/runtime.hpp"
#include "faro/ops/callbacks.hpp"

namespace faro {

/// A total that callbacks add to, such as a count of bad lines. Copies share it, so capture it by value.
/// A step that runs twice adds twice, so cache a dataset that several actions read.
template <class T, class Merge = std::plus<>>
class Accumulator {
 public:
  Accumulator(std::shared_ptr<detail::Runtime> runtime, T zero, Merge merge)
      : state_(std::make_shared<State>(State{std::move(runtime), std::move(zero), std::move(merge), std::nullopt})) {}

  /// Local.
  void add(const T& value) const {
    if (state_->added) {
      detail::combineInto(state_->merge, *state_->added, value);
    } else {
      state_->added.emplace(value);
    }
  }

  /// Collective. The zero, merged with all that any rank has added so far.
  T value(Site site = {}) const {
    T total = state_->zero;
    state_->runtime->act({"an accumulator's value", site}, {}, [&] {
      detail::gatherEach(state_->runtime->comm(), state_->added, [&](const std::optional<T>& added) {
        if (added) detail::combineInto(state_->merge, total, *added);
      });
    });
    return total;
  }

 private:
  struct State {
    std::shared_ptr<detail::Runtime> runtime;
    T zero;
    Merge merge;
    std::optional<T> added;
  };

  std::shared_ptr<State> state_;
};

}  // namespace faro
