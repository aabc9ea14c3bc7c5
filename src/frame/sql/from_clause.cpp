#include <filesystem>
#include <ranges>

#include "faro/frame/functions.hpp"
#include "frame/expr/aggregation.hpp"
#include "frame/sql/query_planner.hpp"
#include "frame/text/strings.hpp"

// Tables and joins.

namespace faro::detail {
namespace {

std::vector<Expr> commonColumns(const NameScope& left, const NameScope& right, const Expr& place) {
  std::vector<Expr> names;
  for (const Expr& column : left.expand(col("*"))) {
    if (const Expr name = col(column.term().name); right.find(name)) names.push_back(name);
  }
  if (names.empty()) failAt(place, "a NATURAL JOIN needs a name that both sides have");
  return names;
}

bool isCallOf(const Expr& part, std::string_view function) {
  return part.term().kind == Expr::Kind::call && part.term().name == function;
}

std::vector<Expr> equalitiesImpliedBy(const Expr& condition) {
  const std::vector<Expr>& operands = condition.term().arguments;
  const auto isPlain = [](const Expr& operand) { return operand.term().kind == Expr::Kind::column; };
  if (isCallOf(condition, "="))
    return std::ranges::all_of(operands, isPlain) ? std::vector{condition} : std::vector<Expr>();
  if ((!isCallOf(condition, "and") && !isCallOf(condition, "or")) || operands.size() != 2) return {};
  std::vector<Expr> implied = equalitiesImpliedBy(operands[0]);
  const std::vector<Expr> others = equalitiesImpliedBy(operands[1]);
  const auto isAlsoOther = [&](const Expr& test) {
    const Expr mirrored = test.term().arguments[1] == test.term().arguments[0];
    return std::ranges::any_of(
        others, [&](const Expr& other) { return sameFormula(other, test) || sameFormula(other, mirrored); });
  };
  isCallOf(condition, "and") ? implied.append_range(others) : void(std::erase_if(implied, std::not_fn(isAlsoOther)));
  return implied;
}

}  // namespace

Frame QueryPlanner::frameOf(const TableSource& source) {
  const std::string& name = source.name.term().name;
  if (source.kind == TableSource::Kind::query) return plan(*source.query);
  if (source.kind == TableSource::Kind::path) {
    if (!opened_.contains(name)) opened_.emplace(name, catalog_.open(name));
    return opened_.at(name);
  }
  if (source.kind == TableSource::Kind::range) {
    if (source.arguments.size() > 2) failAt(source.name, "range takes an end, or a start and an end");
    return catalog_.range(source.arguments.size() == 2 ? wholeConstant(source.arguments[0], "the start") : 0,
                          wholeConstant(source.arguments.back(), "the end"));
  }
  for (const auto& [known, frame] : std::views::reverse(catalog_.tables)) {
    if (lowerCase(known) == lowerCase(name)) return frame;
  }
  const std::vector<std::string> names = catalog_.tables | std::views::keys | std::ranges::to<std::vector>();
  failAt(source.name, "there is no table {:?}; a path goes in 'quotes'{}{}", name,
         names.empty() ? "" : ", and the nearest names are: ", names.empty() ? "" : nearestNames(names, name));
}

Relation QueryPlanner::planTable(const TableSource& source, bool isApart) {
  Frame frame;
  if (source.kind == TableSource::Kind::joins) {
    Relation joined = planTables(*source.joins, isApart);
    if (source.alias.empty()) return joined;
    const std::vector<Expr> columns = joined.scope.expand(col("*"));
    frame = withValues(joined.frame, step_, columns);
    frame.names = withoutRepeats(columns | std::views::transform(&Expr::name) | std::ranges::to<std::vector>());
  } else {
    frame = isApart ? withNewIds(frameOf(source), step_) : frameOf(source);
  }
  if (!source.columnNames.empty()) {
    if (source.columnNames.size() != frame.names.size())
      failAt(source.name, "{} has {} columns, and {} names are given", source.alias, frame.names.size(),
             source.columnNames.size());
    frame.names = source.columnNames;
    frame.checkNames(step_);
  }
  std::string table = source.alias;
  if (table.empty() && source.kind == TableSource::Kind::name) table = source.name.term().name;
  if (table.empty() && source.kind == TableSource::Kind::path)
    table = std::filesystem::path(source.name.term().name).stem();
  return {.frame = frame, .scope = {frame, table}};
}

Relation QueryPlanner::planTables(const JoinedTables& tables, bool isApart) {
  Relation relation = planTable(tables.first, isApart);
  for (const JoinClause& join : tables.joins) relation = planJoin(std::move(relation), join);
  return relation;
}

Relation QueryPlanner::planJoin(Relation left, const JoinClause& join) {
  const Relation right = planTable(join.table, true);
  NameScope both = left.scope;
  both.addAll(right.scope);

  std::vector<Expr> tests;
  if (join.condition) {
    if (hasPart(*join.condition, isSubquery)) failAt(*join.condition, "a subquery in ON is not supported");
    const Expr condition = resolveNames(*join.condition, both, [&](const Expr& name) { return both.get(name); });
    checkRowCondition(condition, "ON");
    tests = conditionsIn(condition);
  }
  std::vector<std::array<Expr, 2>> keys;
  for (const Expr& name :
       join.isNatural ? commonColumns(left.scope, right.scope, join.table.name) : join.sharedColumns) {
    keys.push_back({left.scope.get(name), right.scope.get(name)});
    tests.push_back(keys.back()[0] == keys.back()[1]);
  }
  Frame frame =
      joinApart(left.frame, right.frame, step_,
                {.condition = tests.empty() ? std::nullopt : std::optional(Expr::call("and", tests))}, join.how);
  if (join.how == "semi" || join.how == "anti") return {.frame = frame, .scope = std::move(left.scope)};

  // The two keys of USING become one, which goes first.
  NameScope scope;
  for (const auto& [ofLeft, ofRight] : keys) {
    ColumnId id = (join.how == "right" ? ofRight : ofLeft).term().columnId;
    if (join.how == "full") {
      frame = setColumn(frame, step_, fmt::format("merged key {}", frame.ids.size()), coalesce({ofLeft, ofRight}));
      id = frame.ids.back();
    }
    scope.add({.table = "", .column = {.id = id, .name = ofLeft.term().name}});
  }
  for (NameScope::Entry entry : both.entries()) {
    const auto isKey = [&](const std::array<Expr, 2>& key) {
      return std::ranges::any_of(key, [&](const Expr& side) {
        return side.term().columnId == entry.column.id && side.term().name == entry.column.name;
      });
    };
    entry.needsTable |= std::ranges::any_of(keys, isKey);
    scope.add(std::move(entry));
  }
  return {.frame = std::move(frame), .scope = std::move(scope)};
}

std::vector<Expr> conditionsIn(const Expr& resolved) {
  std::vector<Expr> conditions;
  for (const Expr& part : conjunctsOf(resolved)) {
    if (isCallOf(part, "or")) conditions.append_range(equalitiesImpliedBy(part));
    conditions.push_back(part);
  }
  return conditions;
}

void checkRowCondition(const Expr& condition, const char* clause) {
  hasPart(condition, [&](const Expr& part) {
    if (isWindowed(part))
      failAt(WindowTerm::of(part).function, "a window function cannot be in {}: use QUALIFY, or a subquery", clause);
    if (isAggregate(part)) failAt(part, "an aggregate cannot be in {}: use HAVING", clause);
    return false;
  });
}

}  // namespace faro::detail
