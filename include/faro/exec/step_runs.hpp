#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

// A local step runs again for each action that reads it, and may be cut short by `take` or by a failure. Accumulators
// must count each of its partitions once, so they keep each run's adds apart until they know what became of the run.

namespace faro::detail {

/// One pass of a step's function over one partition.
struct StepRun {
  enum class State : std::uint8_t {
    incomplete,  ///< its adds count, unless a later run replaces it
    complete,    ///< its adds count for good
    discarded,   ///< it was replaced, or it repeats a complete run
  };

  State state = State::incomplete;
};

using StepRunPtr = std::shared_ptr<StepRun>;

/// The latest run of each of a step's partitions on this rank, which are counted from 0 here.
class StepRuns {
 public:
  StepRunPtr begin(std::size_t index) {
    if (index >= latest_.size()) latest_.resize(index + 1);
    StepRunPtr& latest = latest_[index];
    if (latest == complete_) return std::make_shared<StepRun>(StepRun{StepRun::State::discarded});
    if (latest) latest->state = StepRun::State::discarded;
    return latest = std::make_shared<StepRun>();
  }

  void complete(std::size_t index) { std::exchange(latest_[index], complete_)->state = StepRun::State::complete; }

 private:
  std::vector<StepRunPtr> latest_;
  StepRunPtr complete_ = std::make_shared<StepRun>();  // stands for them all, since partitions may be many
};

/// While it lives, `current` points to `run`.
class StepRunScope {
 public:
  StepRunScope(const StepRunPtr*& current, const StepRunPtr* run)
      : current_(current), outer_(std::exchange(current, run)) {}
  StepRunScope(const StepRunScope&) = delete;
  ~StepRunScope() { current_ = outer_; }

  const StepRunPtr* outer() const { return outer_; }

 private:
  const StepRunPtr*& current_;
  const StepRunPtr* outer_;
};

}  // namespace faro::detail
