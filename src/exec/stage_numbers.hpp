#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>

#include "exec/pipeline.hpp"

namespace faro::detail {

/// Gives each stage one number for the whole job, when a plan first shows it or an action first runs it. A stage is
/// known by a key, which comes from the source lines of its calls, so the rounds of a loop share theirs.
class StageNumbers {
 public:
  /// Gives a key to each step of a plan that ends a stage.
  void name(std::span<const NodePtr> plan);
  /// Numbers a stage that starts, and gives its key.
  std::uint64_t begin(const Stage& stage, const Step& action);
  std::size_t numberOf(std::uint64_t key);
  /// For a plan's last steps, which no action has asked for yet. The first stage to run them takes this number.
  std::size_t reserveFor(const Pipeline& pipeline);

 private:
  struct Reserved {
    std::size_t number = 0;
    bool isTaken = false;
  };

  std::unordered_map<std::uint64_t, std::size_t> numbers_;
  std::unordered_map<std::uint64_t, Reserved> reserved_;
  std::size_t count_ = 0;
};

/// Adds the name and the source line of a call to a key.
std::uint64_t keyWith(std::uint64_t key, const Step& call);

}  // namespace faro::detail
