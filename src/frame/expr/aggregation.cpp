#include "frame/expr/aggregation.hpp"

#include <algorithm>

namespace faro::detail {

bool isAggregate(const Expr& expression) {
  return expression.term().kind == Expr::Kind::call && aggregateFunctions().contains(expression.term().name);
}

bool hasAggregate(const Expr& expression) {
  return isAggregate(expression) || std::ranges::any_of(expression.term().arguments, hasAggregate);
}

Bound Aggregation::add(const std::string& function, const std::optional<Bound>& argument) {
  if (!argument) return rowCount();
  argument_ = argument->column.value();
  return aggregateFunctions().at(function)(*this, *argument);
}

std::vector<Bound> Aggregation::stateFor(State state, const Slots& slots) {
  const auto [known, isNew] =
      knownStates_.try_emplace({reinterpret_cast<std::uintptr_t>(state.make), state.branch, state.input}, columns_);
  if (isNew) {
    state.firstColumn = std::exchange(columns_, columns_ + slots.size());
    state.columns = slots.size();
    states_.push_back(state);
  }
  std::vector<Bound> columns;
  for (const Slot& slot : slots) columns.push_back(boundColumn(known->second + columns.size(), slot));
  return columns;
}

std::vector<Bound> Aggregation::accumulate(MakeAccumulator make, const Bound& input, const Slots& states) {
  const auto [known, isNew] = knownInputs_.try_emplace({argument_, input.type}, inputs_.size());
  if (isNew) inputs_.push_back(input);
  return stateFor({.make = make, .inputType = input.type, .input = known->second}, states);
}

Bound Aggregation::countIn(std::size_t branch) {
  return stateFor({.make = countRows, .branch = branch}, {{.type = Type::int64, .nullable = false}})[0];
}

Bound Aggregation::valueCount(const Bound& argument) {
  if (!argument.nullable) return rowCount();
  return boundCall("-", {rowCount(), accumulate(countNulls, argument, {{.type = Type::int64, .nullable = false}})[0]});
}

Bound Aggregation::distinctCount(const Bound& argument) {
  const auto [known, isNew] = knownBranches_.try_emplace(argument_, distinctColumns_.size() + 1);
  if (isNew) distinctColumns_.push_back(argument);
  return countIn(known->second);
}

Bound Aggregation::nullIfEmpty(const Bound& argument, const Bound& result) {
  if (!argument.nullable && keys_ > 0) return result;
  return boundCall("case", {boundCall(">", {valueCount(argument), boundConstant(std::int64_t{0})}), result});
}

}  // namespace faro::detail
