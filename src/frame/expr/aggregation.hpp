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

/// The aggregate behind dropDuplicates. Users cannot call it by name.
inline constexpr const char* kFirstRow = "first row";

/// Marks an aggregate over distinct values, as in `sum_distinct`.
inline constexpr std::string_view kDistinctSuffix = "_distinct";

bool isAggregate(const Expr& expression);
/// Whether the expression contains an aggregate that is not over a window.
bool hasAggregate(const Expr& expression);

/// The aggregates of one groupBy or one window frame. Each is broken into accumulators, which aggregates share, and a
/// final expression over their states: sum(x) and avg(x) can use the same running sum.
///
/// Rows reach the accumulators through *branches*, as the keys and then the branch's inputs:
///
///   branch 0            the input rows
///   a distinct branch   a row for each distinct value of a column in each group
///   a quantile branch   a row for each group, with a column's quantiles
class Aggregation {
 public:
  struct Branch {
    std::optional<BoundExpr> column{};
    std::vector<double> fractions{};  ///< empty except in a quantile branch
    /// Expressions over the input rows or, from branch 1 on, over the keys and then the distinct value or quantiles.
    std::vector<BoundExpr> inputs{};
  };

  struct State {
    const AccumulatorKind* kind = nullptr;
    std::size_t branch = 0;
    Positions inputs{};  ///< indices into the branch's `inputs`
    InputTypes types{};
    std::size_t firstColumn = 0;  ///< in a chunk of keys and then states
    std::size_t columns = 0;
  };

  explicit Aggregation(std::size_t keys) : keys_(keys), columns_(keys) {}

  /// Adds an aggregate, and returns its result as an expression over a chunk of keys and then states. Each argument
  /// must be a plain column or a constant.
  BoundExpr add(const std::string& function, std::vector<BoundExpr> arguments);

  std::size_t keys() const { return keys_; }
  const std::vector<State>& states() const { return states_; }
  const std::vector<Branch>& branches() const { return branches_; }

  // The rest is for implementing aggregate functions.

  /// An accumulator's input, derived from one argument. Inputs with the same argument, type and role are shared.
  struct Input {
    BoundExpr formula;
    std::size_t argument = 0;
    std::string_view role{};
  };

  /// Adds an accumulator, or reuses an equal one, and returns an expression for each of its state columns.
  std::vector<BoundExpr> accumulate(const AccumulatorKind& kind, const std::vector<Input>& inputs, const Slots& states);
  BoundExpr rowCount() { return accumulate(kRowCount, {}, {{.type = Type::int64, .nullable = false}})[0]; }
  /// How many of the argument's cells are not null.
  BoundExpr valueCount(const BoundExpr& argument);
  /// Wraps `result` so that it is null for a group in which `argument` has only nulls.
  BoundExpr nullIfEmpty(const BoundExpr& argument, const BoundExpr& result);
  /// The quantile of `argument` at `fraction`, as a double.
  BoundExpr quantile(const BoundExpr& argument, double fraction);

 private:
  /// Makes the column's distinct or quantile branch the current one, for the accumulators that are added next.
  Branch& enterBranch(const BoundExpr& column, bool hasQuantiles);

  std::size_t keys_;
  std::size_t columns_;
  std::vector<State> states_;
  std::vector<Branch> branches_{1};
  // The branch and the argument columns of the aggregate that is being added.
  std::size_t branch_ = 0;
  Positions arguments_;

  std::map<std::tuple<std::size_t, std::size_t, Type, std::string_view>, std::size_t> knownInputs_;
  std::map<std::pair<std::size_t, bool>, std::size_t> knownBranches_;
  std::map<std::tuple<const AccumulatorKind*, std::size_t, Positions>, std::size_t> knownStates_;
};

struct AggregateFunction {
  BoundExpr (*bind)(Aggregation&, const std::vector<BoundExpr>& arguments);
  std::size_t columns = 1;  ///< the number of column arguments, which come before any constants
  std::size_t leastConstants = 0;
  std::size_t mostConstants = 0;
  bool dependsOnOrder = false;
  bool isQuantile = false;
};

/// Looks an aggregate up by its SQL name, with or without kDistinctSuffix. Returns null if there is none.
const AggregateFunction* findAggregate(std::string_view name);
/// Whether the aggregate of this name is a quantile or is over distinct values, and so has a branch of its own.
bool hasOwnBranch(std::string_view name);
std::vector<std::string> aggregateNames();
/// Casts a column to the type in which its quantiles are selected.
BoundExpr asQuantileInput(const BoundExpr& column);

}  // namespace faro::detail
