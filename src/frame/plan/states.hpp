#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "frame/plan/state_merger.hpp"

// An aggregate is a few columns of state, a way to merge two states, and a formula for the result. Each input row is
// a state by itself, so grouping is just reduceByKey.

namespace faro::detail {

/// The states of some aggregates. Those that need the same one share it.
class States {
 public:
  /// Gives the result, from the state's columns.
  using Result = std::function<Bound(const std::vector<Bound>& columns)>;

  /// With `mayBeEmpty`, a group may have no rows, and not only no values.
  explicit States(bool mayBeEmpty) : mayBeEmpty_(mayBeEmpty) {}

  /// `name` identifies the input.
  Result add(const std::string& function, const Bound& input, const std::string& name);

  /// The numbers, and then the strings.
  std::vector<Bound> columns() const;
  /// One row that changes nothing when it is merged.
  Chunk neutral() const;
  const StateMerger& merger() const { return merger_; }

 private:
  std::size_t addWords(const std::string& name, StateMerger::Way way, const std::vector<Bound>& words);
  std::size_t countOf(const Bound& input, const std::string& name);
  Result nullIfEmpty(const Bound& input, const std::string& name, Result result);
  Result extreme(bool most, const Bound& input, const std::string& name);
  Result spread(const std::string& function, const Bound& input, const std::string& name);

  bool mayBeEmpty_;
  StateMerger merger_;
  std::vector<Bound> words_;
  std::vector<Value> neutrals_;  // for each word
  std::vector<Bound> texts_;
  std::map<std::pair<std::string, StateMerger::Way>, std::size_t> known_;
};

}  // namespace faro::detail
