#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "frame/expr/accumulators.hpp"
#include "frame/expr/bind.hpp"

namespace faro::detail {

/// The aggregate behind dropDuplicates, which no formula can name.
inline constexpr const char* kFirstRow = "first row";

bool isAggregate(const Expr& expression);
bool hasAggregate(const Expr& expression);

/// The aggregates of one groupBy, as the accumulators that they share and a formula for each result.
///
/// Rows reach the accumulators by branches. Branch 0 has the rows themselves, as their keys and then `inputs()`. Each
/// further branch has the keys alone, once for each distinct value of a column.
class Aggregation {
 public:
  struct State {
    MakeAccumulator make = nullptr;
    Type inputType = Type::int64;
    std::size_t branch = 0;
    std::optional<std::size_t> input{};  ///< its place after the keys
    std::size_t firstColumn = 0;         ///< in a chunk of keys and then states
    std::size_t columns = 0;
  };

  explicit Aggregation(std::size_t keys) : keys_(keys), columns_(keys) {}

  /// Gives the result, as a formula over a chunk of keys and then states. The argument must just read a column.
  Bound add(const std::string& function, const std::optional<Bound>& argument);

  std::size_t keys() const { return keys_; }
  const std::vector<State>& states() const { return states_; }
  const std::vector<Bound>& inputs() const { return inputs_; }
  /// The column behind each branch from 1 on.
  const std::vector<Bound>& distinctColumns() const { return distinctColumns_; }

  // For the functions.

  /// The states of an accumulator of `input`, which is the argument or a cast of it.
  std::vector<Bound> accumulate(MakeAccumulator make, const Bound& input, const Slots& states);
  Bound rowCount() { return countIn(0); }
  /// How many of the argument's cells are not null.
  Bound valueCount(const Bound& argument);
  Bound distinctCount(const Bound& argument);
  /// The result, but null for a group in which the argument has no value.
  Bound nullIfEmpty(const Bound& argument, const Bound& result);

 private:
  Bound countIn(std::size_t branch);
  std::vector<Bound> stateFor(State state, const Slots& slots);

  std::size_t keys_;
  std::size_t columns_;
  std::size_t argument_ = 0;
  std::vector<State> states_;
  std::vector<Bound> inputs_;
  std::vector<Bound> distinctColumns_;
  std::map<std::pair<std::size_t, Type>, std::size_t> knownInputs_;
  std::map<std::size_t, std::size_t> knownBranches_;
  std::map<std::tuple<std::uintptr_t, std::size_t, std::optional<std::size_t>>, std::size_t> knownStates_;
};

using AggregateFunction = Bound (*)(Aggregation&, const Bound& argument);

/// By their SQL names.
const std::map<std::string, AggregateFunction>& aggregateFunctions();

}  // namespace faro::detail
