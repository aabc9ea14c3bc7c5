#include "frame/expr/bind.hpp"

#include <algorithm>
#include <set>

#include "frame/column_names.hpp"
#include "frame/expr/file_column.hpp"
#include "frame/expr/kernels.hpp"

namespace faro::detail {
namespace {

const Function& functionFor(const std::string& name, std::size_t arguments) {
  static const Functions functions = [] {
    Functions all;
    for (const auto add : {addCasts, addComparisons, addLogic, addArithmetic, addStringFunctions, addDateFunctions})
      add(all);
    return all;
  }();
  const auto found = functions.find(name);
  if (found == functions.end()) {
    std::vector<std::string> names;
    for (const auto& [known, function] : functions) names.push_back(known);
    fail("there is no function {:?}; the nearest names are: {}", name, nearestNames(names, name));
  }
  const Function& function = found->second;
  if (arguments < function.leastArguments || arguments > function.mostArguments)
    fail("{} cannot take {} argument(s)", name, arguments);
  return function;
}

}  // namespace

bool isAggregate(const Expr& expression) {
  static const std::set<std::string> aggregates = {"count", "count_distinct", "sum",    "mean",    "min",
                                                   "max",   "variance",       "stddev", "var_pop", "stddev_pop"};
  return expression.term().kind == Expr::Kind::call && aggregates.contains(expression.term().name);
}

bool hasAggregate(const Expr& expression) {
  return isAggregate(expression) || std::ranges::any_of(expression.term().arguments, hasAggregate);
}

void addNeeds(const Expr& expression, const std::vector<std::string>& names, Needs& needs) {
  const Expr::Term& term = expression.term();
  if (isAggregate(expression))
    fail("{} is an aggregate, which belongs in agg, and not inside another aggregate", expression.text());
  if (term.kind == Expr::Kind::column) needs[columnIndex(names, term.name)] = true;
  if (term.kind == Expr::Kind::constant && !term.name.empty() && findColumn(names, term.name)) {
    fail("{0:?} is text in SQL, but is also a column's name: write `{0}` for the column, or '{0}' for the text",
         term.name);
  }
  if (term.kind == Expr::Kind::call) functionFor(term.name, term.arguments.size());
  for (const Expr& argument : term.arguments) addNeeds(argument, names, needs);
}

Bound bindExpr(const Expr& expression, const std::vector<std::string>& names, const Slots& slots) {
  const Expr::Term& term = expression.term();
  if (term.kind == Expr::Kind::constant) return boundConstant(term.value);
  if (term.kind == Expr::Kind::column) {
    const std::size_t index = columnIndex(names, term.name);
    return boundColumn(index, slots[index].value());
  }
  Arguments arguments;
  for (const Expr& argument : term.arguments) arguments.push_back(bindExpr(argument, names, slots));
  try {
    return boundCall(term.name, std::move(arguments));
  } catch (const Error& error) {
    fail("{}: {}", expression.text(), error.what());
  }
}

Bound boundColumn(std::size_t index, Slot slot) {
  return {slot, [index](const Scope& scope) { return scope.chunk.columns[index]; }, {}, index};
}

Bound boundConstant(const Value& value) {
  const bool isNull = value.index() == 0;
  const Type type = isNull ? Type::string : static_cast<Type>(value.index() - 1);
  return {{.type = type, .nullable = isNull, .onlyNulls = isNull},
          [=, last = ColumnPtr()](const Scope& scope) mutable {
            if (!last || last->size() != scope.chunk.rows) last = repeated(type, value, scope.chunk.rows);
            return last;
          },
          value};
}

Bound boundCall(const std::string& function, std::vector<Bound> arguments) {
  static const std::set<std::string> keepers = {"case", "if", "coalesce", "nullif", "trim"};
  std::vector<Slot> inputs;
  for (const Bound& argument : arguments) {
    if (!argument.origins.empty()) inputs.push_back(argument);
  }
  Bound result = functionFor(function, arguments.size()).bind(arguments);
  for (const Slot& input : inputs) {
    if (input.type == result.type) result.addOrigins(input);
  }
  result.isAltered |= !result.origins.empty() && !keepers.contains(function);
  return result;
}

Bound evaluatingOnce(const Bound& operand, FunctionRef<Bound(const Bound&)> use) {
  if (operand.constant || operand.column) return use(operand);
  const auto held = std::make_shared<ColumnPtr>();
  const Bound formula = use({operand, [held](const Scope& /*scope*/) { return *held; }});
  return {formula, [held, input = operand.evaluate, rest = formula.evaluate](const Scope& scope) {
            *held = input(scope);
            ColumnPtr result = rest(scope);
            held->reset();
            return result;
          }};
}

void Slot::addOrigins(const Slot& other) {
  for (const auto& origin : other.origins) {
    if (std::ranges::find(origins, origin) == origins.end()) origins.push_back(origin);
  }
  isAltered |= other.isAltered;
}

void checkOrder(const std::vector<Bound>& keys) {
  FileColumns columns;
  for (const Bound& key : keys) {
    if (key.type == Type::string && !key.isAltered) std::ranges::copy(key.origins, std::back_inserter(columns));
  }
  for (const auto& column : columns) column->include();
  for (const auto& column : columns) column->checkOrder();
}

}  // namespace faro::detail
