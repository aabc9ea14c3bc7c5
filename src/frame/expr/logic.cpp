#include <algorithm>
#include <set>

#include "faro/record/order.hpp"
#include "frame/expr/kernels.hpp"

// Comparisons, three-valued logic, and the functions that choose among values.

namespace faro::detail {
namespace {

using Flags = std::vector<std::uint8_t>;

template <class Cell>
int orderOf(Cell a, Cell b) {
  if constexpr (std::is_same_v<Cell, std::string_view>) {
    return a.compare(b);
  } else {
    return compareKeys(a, b);
  }
}

template <class Cell>
bool isLess(Cell a, Cell b) {
  return std::is_floating_point_v<Cell> ? orderOf(a, b) < 0 : a < b;
}

template <class Cell>
bool isEqual(Cell a, Cell b) {
  return std::is_floating_point_v<Cell> ? orderOf(a, b) == 0 : a == b;
}

/// `accepts` says what to give for less, equal and greater.
Bound compare(Bound a, Bound b, std::array<bool, 3> accepts) {
  const auto verdict = [accepts](int order) {
    return accepts[1 + static_cast<int>(order > 0) - static_cast<int>(order < 0)];
  };
  const auto isTextBesideLong = [](const Bound& x, const Bound& y) {
    return x.type == Type::string && !x.constant && y.type == Type::int64;
  };
  if (isTextBesideLong(b, a)) return compare(b, a, {accepts[2], accepts[1], accepts[0]});
  if (isTextBesideLong(a, b)) {
    return strict<std::string_view, std::int64_t>(
        Type::boolean, [=](std::string_view x, long double y) { return verdict(orderOf(exactNumberIn(x), y)); }, a, b);
  }
  for (const auto& [text, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    if (text->type == Type::string && (other->type == Type::int64 || other->type == Type::float64))
      *text = asNumber(*text);
    if (text->type == Type::string && other->type == Type::date) *text = castTo(Type::timestamp, *text);
  }
  // A long double holds every long and every double, so these compare by value.
  if (a.type == Type::int64 && b.type == Type::float64) {
    return strict<std::int64_t, double>(
        Type::boolean, [=](long double x, long double y) { return verdict(orderOf(x, y)); }, a, b);
  }
  if (a.type == Type::float64 && b.type == Type::int64) return compare(b, a, {accepts[2], accepts[1], accepts[0]});
  unify({&a, &b});
  return withCell(a.type, [&]<class Cell>(Cell) {
    // Each comparison is a test for less or for equal, perhaps the other way round, and perhaps negated.
    const bool negated = std::ranges::count(accepts, true) == 2;
    if (accepts[1] != negated)
      return strict<Cell, Cell>(Type::boolean, [=](Cell x, Cell y) { return isEqual(x, y) != negated; }, a, b);
    if (accepts[0] != negated)
      return strict<Cell, Cell>(Type::boolean, [=](Cell x, Cell y) { return isLess(x, y) != negated; }, a, b);
    return strict<Cell, Cell>(Type::boolean, [=](Cell x, Cell y) { return isLess(y, x) != negated; }, a, b);
  });
}

Flags wanted(const Scope& scope) { return scope.chosen != nullptr ? *scope.chosen : Flags(scope.chunk.rows, 1); }

/// AND if `decisive` is false, and OR if it is true. Later operands see only the rows that are still open.
Bound connect(Arguments operands, bool decisive) {
  for (Bound& operand : operands) operand = asCondition(operand);
  return {{Type::boolean, std::ranges::any_of(operands, &Bound::nullable)}, [operands, decisive](const Scope& scope) {
            Flags open = wanted(scope);
            Flags unknown(open.size());
            for (const Bound& operand : operands) {
              const ColumnPtr column = operand.evaluate({scope.chunk, &open});
              for (std::size_t row = 0; row < open.size(); ++row) {
                unknown[row] |= column->isNull(row) ? 1 : 0;
                open[row] &= column->isNull(row) || column->get<bool>(row) != decisive ? 1 : 0;
              }
            }
            Column out(Type::boolean, open.size());
            for (std::size_t row = 0; row < open.size(); ++row)
              (open[row] & unknown[row]) != 0 ? out.pushNull() : out.push((open[row] != 0) != decisive);
            return share(std::move(out));
          }};
}

Bound isNull(const Bound& operand) {
  return {{Type::boolean, false}, [input = operand.evaluate](const Scope& scope) {
            const ColumnPtr column = input(scope);
            Column out(Type::boolean, column->size());
            for (std::size_t row = 0; row < column->size(); ++row) out.push(column->isNull(row));
            return share(std::move(out));
          }};
}

struct Branch {
  std::optional<Bound> condition;  ///< with none, the branch takes the rows where its value is not null
  Bound value;
};

/// Each row takes the first branch that applies to it, or is null.
ColumnPtr choose(const std::vector<Branch>& branches, Type type, const Scope& scope) {
  Flags open = wanted(scope);
  std::vector<const Column*> sources(open.size());
  std::vector<ColumnPtr> values;
  for (const auto& [condition, value] : branches) {
    Flags taken = open;
    if (condition) {
      const ColumnPtr holds = condition->evaluate({scope.chunk, &open});
      for (std::size_t row = 0; row < open.size(); ++row) taken[row] &= holds->get<bool>(row) ? 1 : 0;
    }
    const Column& column = *values.emplace_back(value.evaluate({scope.chunk, &taken}));
    for (std::size_t row = 0; row < open.size(); ++row) {
      if (taken[row] == 0 || (!condition && column.isNull(row))) continue;
      open[row] = 0;
      if (!column.isNull(row)) sources[row] = &column;
    }
  }
  Column out(type, open.size());
  withCell(type, [&]<class Cell>(Cell) {
    for (std::size_t row = 0; row < open.size(); ++row)
      sources[row] == nullptr ? out.pushNull() : out.push(sources[row]->get<Cell>(row));
  });
  return share(std::move(out));
}

Bound chosenAmong(std::vector<Branch> branches) {
  std::vector<Bound*> values;
  values.reserve(branches.size());
  for (Branch& branch : branches) values.push_back(&branch.value);
  // Beside a constant text such as 'unknown', the other values become text too.
  const bool hasText = std::ranges::any_of(
      values, [](const Bound* value) { return value->type == Type::string && !value->isAlwaysNull(); });
  for (Bound* value : values) *value = hasText ? castTo(Type::string, *value) : *value;
  unify(values);
  if (!branches[0].condition && !branches[0].value.nullable) return branches[0].value;
  const Type type = branches[0].value.type;
  const bool nullable =
      branches.back().condition || branches.back().value.nullable ||
      std::ranges::any_of(branches, [](const Branch& branch) { return branch.condition && branch.value.nullable; });
  return {{type, nullable}, [branches, type](const Scope& scope) { return choose(branches, type, scope); }};
}

Bound caseOf(Arguments& parts) {
  std::vector<Branch> branches;
  for (std::size_t i = 0; i < parts.size(); i += 2) {
    branches.push_back(i + 1 < parts.size() ? Branch{asCondition(parts[i]), parts[i + 1]}
                                            : Branch{std::nullopt, parts[i]});
  }
  return chosenAmong(std::move(branches));
}

Bound firstPresent(const Arguments& values) {
  std::vector<Branch> branches;
  for (const Bound& value : values) branches.push_back({std::nullopt, value});
  return chosenAmong(std::move(branches));
}

Bound isAmong(Arguments& x) {
  const Bound& operand = x[0];
  const std::span<const Bound> values = std::span(x).subspan(1);
  const auto isLike = [&](const Bound& value) {
    return value.constant && !value.isAlwaysNull() && value.type == operand.type;
  };
  if (!std::ranges::all_of(values, isLike)) {
    Arguments tests;
    for (const Bound& value : values) tests.push_back(compare(operand, value, {false, true, false}));
    return connect(std::move(tests), true);
  }
  const auto known = std::make_shared<Column>(operand.type);
  for (const Bound& value : values) known->pushValue(*value.constant);
  return withCell(operand.type, [&]<class Cell>(Cell) {
    const auto less = [](Cell a, Cell b) { return orderOf(a, b) < 0; };
    std::set<Cell, decltype(less)> cells(less);
    for (std::size_t i = 0; i < known->size(); ++i) cells.insert(known->get<Cell>(i));
    return strict<Cell>(Type::boolean, [known, cells](Cell cell) { return cells.contains(cell); }, operand);
  });
}

}  // namespace

void addLogic(Functions& functions) {
  const std::map<std::string, std::array<bool, 3>> comparisons = {
      {"<", {true, false, false}}, {"<=", {true, true, false}}, {"=", {false, true, false}},
      {"!=", {true, false, true}}, {">=", {false, true, true}}, {">", {false, false, true}}};
  for (const auto& [name, accepts] : comparisons)
    functions[name] = {2, 2, [accepts](Arguments& x) { return compare(x[0], x[1], accepts); }};
  functions["<=>"] = {2, 2, [](Arguments& x) {
                        return firstPresent({boundCall("=", x), connect({isNull(x[0]), isNull(x[1])}, false)});
                      }};
  functions["and"] = {0, kAnyNumber, [](Arguments& x) { return connect(x, false); }};
  functions["or"] = {0, kAnyNumber, [](Arguments& x) { return connect(x, true); }};
  functions["not"] = {
      1, 1, [](Arguments& x) { return strict<bool>(Type::boolean, std::logical_not<bool>(), asCondition(x[0])); }};
  functions["isnull"] = {1, 1, [](Arguments& x) { return isNull(x[0]); }};
  functions["in"] = {1, kAnyNumber, isAmong};
  functions["case"] = {2, kAnyNumber, caseOf};
  functions["if"] = {3, 3, caseOf};
  functions["nullif"] = {2, 2,
                         [](Arguments& x) { return boundCall("if", {boundCall("=", x), boundConstant({}), x[0]}); }};
  functions["coalesce"] = {1, kAnyNumber, firstPresent};
}

}  // namespace faro::detail
