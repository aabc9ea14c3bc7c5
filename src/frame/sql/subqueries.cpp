#include "faro/frame/functions.hpp"
#include "frame/sql/expression_parser.hpp"
#include "frame/sql/query_planner.hpp"

// A subquery runs once, for all outer rows. As a whole condition, EXISTS or IN is a semi or an anti join. Anywhere
// else, the subquery is grouped by the columns that tie it to the outer query, and each outer row looks its group up.

namespace faro::detail {
namespace {

/// Whether a condition that is no equality reads the subquery's own columns, so that grouping them would lose it.
bool hasLooseTies(const SubqueryRows& rows, const NameScope& outer) {
  const auto isInner = [&](const Expr& part) {
    return part.term().kind == Expr::Kind::column && !outer.has(part.term().columnId);
  };
  return std::ranges::any_of(rows.conditions, [&](const Expr& condition) { return hasPart(condition, isInner); });
}

}  // namespace

bool isSubquery(const Expr& expression) {
  const Expr::Term& term = expression.term();
  return term.kind == Expr::Kind::call &&
         (term.name == kScalarSubquery || term.name == kExistsSubquery || term.name == kInSubquery);
}

void SubqueryJoiner::join(const SubqueryRows& rows, std::vector<Expr> tests, const char* how) {
  tests.insert_range(tests.begin(), rows.conditions);
  for (const auto& [test, inner, outer] : rows.ties) tests.push_back(Expr::call(test, {outer, inner}));
  frame_ = joinApart(frame_, rows.frame, planner_.step(),
                     {.condition = tests.empty() ? std::nullopt : std::optional(Expr::call("and", tests))}, how);
}

std::vector<Expr> SubqueryJoiner::joinGroups(SubqueryRows rows, const std::vector<Expr>& aggregates) {
  std::vector<Expr> keys;
  keys.reserve(rows.ties.size());
  for (const SubqueryRows::Tie& tie : rows.ties) keys.push_back(tie.inner);
  rows.frame = withNewIds(withGroups(rows.frame, planner_.step(), keys, aggregates), planner_.step());
  const auto column = [&](std::size_t index, const Expr& formula) {
    return ColumnRef{.id = rows.frame.ids[index], .name = formula.text()}.expr();
  };
  for (std::size_t i = 0; i < keys.size(); ++i) rows.ties[i].inner = column(i, keys[i]);
  join(rows, {}, "left");
  std::vector<Expr> results;
  results.reserve(aggregates.size());
  for (const Expr& aggregate : aggregates) results.push_back(column(keys.size() + results.size(), aggregate));
  return results;
}

// Where no value matches, the answer is null if there are values and the operand or one of them is null.
Expr SubqueryJoiner::membership(const Expr& operand, const SubqueryRows& rows) {
  const std::vector<Expr> counts = joinGroups(rows, {count(), count(rows.values[0])});
  SubqueryRows values = rows;
  values.ties.push_back({.test = "=", .inner = rows.values[0], .outer = operand});
  const Expr matches = joinGroups(values, {count()})[0];
  return when(matches.isNotNull(), true)
      .when(counts[0] > 0 && (operand.isNull() || counts[0] > counts[1]), std::nullopt)
      .otherwise(false);
}

Expr SubqueryJoiner::valueOf(const Expr& call, const SubqueryRows& rows) {
  const std::string& kind = call.term().name;
  const std::optional<Expr> operand =
      kind == kInSubquery ? std::optional(attach(call.term().arguments[1])) : std::nullopt;
  if (rows.hasOneRow) {
    join(rows, {}, "left");
    if (kind == kScalarSubquery) return when(*rows.hasOneRow, rows.values[0]);
    return when(*rows.hasOneRow, operand ? *operand == rows.values[0] : true).otherwise(false);
  }
  if (hasLooseTies(rows, scope_.names))
    failAt(call,
           "a subquery that is tied to the outer query by more than equalities is supported only as a whole condition "
           "with EXISTS or IN");
  if (operand) return membership(*operand, rows);
  if (kind == kExistsSubquery) return coalesce({joinGroups(rows, {count()})[0], 0}) > 0;
  return Expr::call(kOnlyRow, joinGroups(rows, {first(rows.values[0]), count()}));
}

Expr SubqueryJoiner::attach(const Expr& expression) {
  return rewritten(expression, [&](const Expr& part) -> std::optional<Expr> {
    if (!isSubquery(part)) return std::nullopt;
    const std::int64_t number = std::get<std::int64_t>(part.term().arguments[0].term().value);
    if (!attached_.contains(number)) attached_.emplace(number, valueOf(part, planner_.planSubquery(part, scope_)));
    return attached_.at(number);
  });
}

void SubqueryJoiner::filter(const Expr& condition) {
  const bool isNegated = condition.term().kind == Expr::Kind::call && condition.term().name == "not";
  const Expr& call = isNegated ? condition.term().arguments[0] : condition;
  if (!isSubquery(call) || call.term().name == kScalarSubquery) {
    const Expr test = attach(condition);
    frame_ = filterRows(frame_, planner_.step(), test);
    return;
  }
  const SubqueryRows rows = planner_.planSubquery(call, scope_);
  const bool isIn = call.term().name == kInSubquery;
  if (rows.hasOneRow || (isIn && isNegated && !hasLooseTies(rows, scope_.names))) {
    const Expr test = valueOf(call, rows);
    frame_ = filterRows(frame_, planner_.step(), isNegated ? !test : test);
    return;
  }
  std::vector<Expr> tests;
  if (isIn) tests.push_back(attach(call.term().arguments[1]) == rows.values[0]);
  if (isIn && isNegated) tests[0] = coalesce({tests[0], true});
  join(rows, std::move(tests), isNegated ? "anti" : "semi");
}

}  // namespace faro::detail
