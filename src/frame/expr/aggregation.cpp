#include "frame/expr/aggregation.hpp"

#include <algorithm>

#include "frame/expr/model_calendars.hpp"
#include "frame/expr/window_term.hpp"

namespace faro::detail {

bool isAggregate(const Expr& expression) {
  return expression.term().kind == Expr::Kind::call && findAggregate(expression.term().name) != nullptr;
}

bool hasAggregate(const Expr& expression) {
  if (isWindowed(expression)) return std::ranges::any_of(WindowTerm::of(expression).operands(), hasAggregate);
  return isAggregate(expression) || std::ranges::any_of(expression.term().arguments, hasAggregate);
}

bool hasOwnBranch(std::string_view name) {
  const AggregateFunction* const function = findAggregate(name);
  return function != nullptr && (function->isQuantile || name.ends_with(kDistinctSuffix));
}

BoundExpr Aggregation::add(const std::string& function, std::vector<BoundExpr> arguments) {
  branch_ = 0;
  if (arguments.empty()) return rowCount();
  arguments_.clear();
  for (const BoundExpr& argument : arguments) arguments_.push_back(argument.column.value_or(0));
  if (function.ends_with(kDistinctSuffix)) {
    enterBranch(arguments[0], false);
    arguments[0] = boundColumn(keys_, arguments[0]);
    arguments[0].nullable = false;
  }
  return keepingCalendar(findAggregate(function)->bind(*this, arguments), std::span(arguments).first(1));
}

Aggregation::Branch& Aggregation::enterBranch(const BoundExpr& column, bool hasQuantiles) {
  const auto [known, isNew] = knownBranches_.try_emplace({arguments_[0], hasQuantiles}, branches_.size());
  if (isNew) branches_.push_back({.column = column});
  branch_ = known->second;
  return branches_[branch_];
}

std::vector<BoundExpr> Aggregation::accumulate(const AccumulatorKind& kind, const std::vector<Input>& inputs,
                                               const Slots& states) {
  State state{.kind = &kind, .branch = branch_, .firstColumn = columns_, .columns = states.size()};
  std::vector<BoundExpr>& formulas = branches_[branch_].inputs;
  for (const auto& [formula, argument, role] : inputs) {
    const auto [known, isNew] =
        knownInputs_.try_emplace({branch_, arguments_[argument], formula.type, role}, formulas.size());
    if (isNew) formulas.push_back(formula);
    state.inputs.push_back(known->second);
    state.types.push_back(formula.type);
  }
  const auto [known, isNew] = knownStates_.try_emplace({&kind, branch_, state.inputs}, columns_);
  if (isNew) {
    columns_ += states.size();
    states_.push_back(std::move(state));
  }
  std::vector<BoundExpr> columns;
  for (const Slot& slot : states) columns.push_back(boundColumn(known->second + columns.size(), slot));
  return columns;
}

BoundExpr Aggregation::valueCount(const BoundExpr& argument) {
  if (!argument.nullable) return rowCount();
  return boundCall("-",
                   {rowCount(), accumulate(kNullCount, {{argument}}, {{.type = Type::int64, .nullable = false}})[0]});
}

BoundExpr Aggregation::nullIfEmpty(const BoundExpr& argument, const BoundExpr& result) {
  if (!argument.nullable && keys_ > 0 && branch_ == 0) return result;
  return boundCall("case", {boundCall(">", {valueCount(argument), boundConstant(std::int64_t{0})}), result});
}

// A group has at most one row in a quantile branch, so kMax simply keeps that row's value.
BoundExpr Aggregation::quantile(const BoundExpr& argument, double fraction) {
  std::vector<double>& fractions = enterBranch(argument, true).fractions;
  if (!std::ranges::contains(fractions, fraction)) fractions.push_back(fraction);
  arguments_.push_back(keys_ + (std::ranges::find(fractions, fraction) - fractions.begin()));
  const BoundExpr found = boundColumn(arguments_.back(), {.type = Type::float64});
  const std::vector<Input> input = {{found, arguments_.size() - 1}};
  const BoundExpr value = accumulate(kMax, input, {{.type = Type::float64, .nullable = false}})[0];
  const BoundExpr nulls = accumulate(kNullCount, input, {{.type = Type::int64, .nullable = false}})[0];
  return boundCall("case", {boundCall(">", {rowCount(), nulls}), value});
}

}  // namespace faro::detail
