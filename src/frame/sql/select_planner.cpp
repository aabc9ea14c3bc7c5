#include <ranges>

#include "faro/frame/functions.hpp"
#include "frame/expr/aggregation.hpp"
#include "frame/sql/expression_parser.hpp"
#include "frame/sql/query_planner.hpp"
#include "frame/text/strings.hpp"

// One SELECT, with its clauses in the order in which SQL applies them.

namespace faro::detail {
namespace {

bool isColumn(const Expr& part) { return part.term().kind == Expr::Kind::column; }

bool isEqualityTest(const Expr& test) {
  return test.term().kind == Expr::Kind::call && (test.term().name == "=" || test.term().name == "<=>");
}

/// Its place among the formulas, or their number.
std::size_t placeAmong(const std::vector<Expr>& formulas, const Expr& formula) {
  return std::ranges::find_if(formulas, [&](const Expr& other) { return sameFormula(other, formula); }) -
         formulas.begin();
}

class SelectPlanner {
 public:
  SelectPlanner(QueryPlanner& planner, const Select& select, const OuterScope* outer)
      : planner_(planner), step_(planner.step()), select_(select), outer_(outer) {}

  SubqueryRows plan() {
    readTables();
    addItems();
    findGroupKeys();
    if (select_.having) having_ = resolveOverOutputs(*select_.having, true);
    if (select_.qualify) qualify_ = resolve(*select_.qualify);
    for (const Expr& key : select_.orderBy)
      orderKeys_.push_back(
          outputAt(key).or_else([&] { return std::optional(resolveOverOutputs(key, false)); }).value());

    bool isGrouped = !groupKeys_.empty() || having_;
    forEachFormula([&](const Expr& formula) {
      isGrouped |= hasAggregate(formula);
      if (readsOuter(formula)) failAt(formula, "a subquery can use the outer query's columns only in its WHERE");
    });
    const bool isLimited = select_.limit || select_.offset > 0;
    if (isTied()) checkTies(isGrouped || isLimited);
    if (isGrouped) group();
    if (isGrouped && groupKeys_.empty() && isTied()) return asOneRow();

    SubqueryJoiner subqueries(planner_, rows_.frame, {scope_, outer_});
    for (const Expr& condition : having_ ? conjunctsOf(*std::exchange(having_, {})) : std::vector<Expr>())
      subqueries.filter(condition);
    forEachFormula([&](Expr& formula) { formula = subqueries.attach(formula); });
    if (qualify_) applyQualify();
    computeOutputs();
    isTied() ? limitEachOuterRow() : sortAndLimit();
    return std::move(rows_);
  }

 private:
  // Names

  Expr lookUpInput(const Expr& name) const {
    if (std::optional<Expr> own = scope_.find(name)) return *own;
    for (const OuterScope* around = outer_; around != nullptr; around = around->next) {
      const std::optional<Expr> found = around->names.find(name);
      if (found && around != outer_) failAt(name, "a column of a query more than one level out is not supported");
      if (found) return *found;
    }
    return scope_.get(name);
  }

  std::optional<Expr> outputNamed(const Expr& name) const {
    if (!name.term().table.empty()) return std::nullopt;
    std::optional<Expr> found;
    for (auto [next, end] = outputsByName_.equal_range(looseName(name.term().name)); next != end; ++next) {
      if (found && !sameFormula(*found, rows_.values[next->second]))
        failAt(name, "{:?} could be any of several columns of the result", name.term().name);
      found = rows_.values[next->second];
    }
    return found;
  }

  Expr withWindowsNamed(const Expr& expression) const {
    if (select_.windows.empty()) return expression;
    return rewritten(expression, [&](const Expr& part) -> std::optional<Expr> {
      if (part.term().kind != Expr::Kind::call || part.term().name != kNamedWindow) return std::nullopt;
      const auto found = select_.windows.find(lowerCase(toString(part.term().arguments[1].term().value)));
      if (found == select_.windows.end()) return std::nullopt;
      WindowTerm window = found->second;
      window.function = part.term().arguments[0];
      return window.expr();
    });
  }

  /// A name is an input's, or else that of an earlier column of the result.
  Expr resolve(const Expr& expression) const {
    return resolveNames(withWindowsNamed(expression), scope_, [&](const Expr& name) {
      const std::optional<Expr> output = scope_.find(name) ? std::nullopt : outputNamed(name);
      return output ? *output : lookUpInput(name);
    });
  }

  /// Outside of aggregates and windows, a name is first that of a column of the result. With `prefersKeys`, a key of
  /// the groups comes before that.
  Expr resolveOverOutputs(const Expr& expression, bool prefersKeys) const {
    return rewritten(withWindowsNamed(expression), [&](const Expr& part) -> std::optional<Expr> {
      if (!isColumn(part)) {
        const bool hasOwnNames = isAggregate(part) || isWindowed(part) || part.term().kind == Expr::Kind::constant;
        if (!hasOwnNames) checkFunction(part);
        return hasOwnNames ? std::optional(resolve(part)) : std::nullopt;
      }
      const std::optional<Expr> output = outputNamed(part);
      if (!output) return lookUpInput(part);
      const auto isKeyOfThatName = [&](const Expr& key) {
        return isColumn(key) && looseName(key.term().name) == looseName(part.term().name);
      };
      return prefersKeys && std::ranges::any_of(groupKeys_, isKeyOfThatName) ? lookUpInput(part) : output;
    });
  }

  /// For a whole number in GROUP BY or ORDER BY.
  std::optional<Expr> outputAt(const Expr& key) const {
    const auto* position = std::get_if<std::int64_t>(&key.term().value);
    if (position == nullptr) return std::nullopt;
    if (*position < 1 || *position > std::ssize(names_))
      failAt(key, "the result has no column {}: its columns are 1 to {}", *position, names_.size());
    return rows_.values[*position - 1];
  }

  void addOutput(const Expr& formula, const std::string& name) {
    outputsByName_.emplace(looseName(name), names_.size());
    rows_.values.push_back(formula);
    names_.push_back(name);
  }

  void addItems() {
    const bool needsFormulas = select_.isDistinct || select_.groupsByAll || !select_.groupBy.empty() ||
                               select_.having || std::ranges::any_of(select_.items, [&](const SelectItem& item) {
                                 return hasAggregate(withWindowsNamed(item.value));
                               });
    const auto isSpecial = [](const Expr& part) { return isWindowed(part) || isSubquery(part) || isExplode(part); };
    Resolver early(rows_.frame, step_);
    for (const SelectItem& item : select_.items) {
      addItem(item);
      if (needsFormulas || item.value.term().alias.empty()) continue;
      // As a column, it does not grow the formulas that use its alias.
      Expr& formula = rows_.values.back();
      if (!hasPart(formula, isSpecial) && !readsOuter(formula) && formula.term().kind == Expr::Kind::call)
        formula = ColumnRef{.id = early.columnForResolved(formula).id, .name = names_.back()}.expr();
    }
    rows_.frame = early.finish();
  }

  void addItem(const SelectItem& item) {
    if (!item.isStar) {
      const Expr formula = resolve(item.value);
      std::string name = item.value.term().alias;
      // A column keeps the spelling that its table has.
      if (name.empty() && isColumn(item.value) && scope_.find(item.value)) name = formula.term().name;
      addOutput(formula, name.empty() ? withWindowsNamed(item.value).name() : name);
      return;
    }
    std::vector<Expr> columns = scope_.expand(item.value);
    if (columns.empty()) failAt(item.value, "* needs a table in FROM");
    for (const Expr& name : item.excepted) {
      Expr::Term qualified = name.term();
      qualified.table = item.value.term().table;
      const Expr gone = scope_.get(Expr(std::move(qualified)));
      std::erase_if(columns, [&](const Expr& column) {
        return sameFormula(column, gone) && column.term().name == gone.term().name;
      });
    }
    for (const Expr& column : columns) addOutput(column, column.term().name);
  }

  /// Visits all that is computed after WHERE.
  void forEachFormula(FunctionRef<void(Expr&)> visit) {
    std::ranges::for_each(rows_.values, visit);
    std::ranges::for_each(orderKeys_, visit);
    for (SubqueryRows::Tie& tie : rows_.ties) visit(tie.inner);
    if (having_) visit(*having_);
    if (qualify_) visit(*qualify_);
  }

  // FROM and WHERE

  void readTables() {
    std::vector<Relation> tables;
    for (const JoinedTables& joined : select_.from)
      scope_.addAll(tables.emplace_back(planner_.planTables(joined, outer_ != nullptr || !tables.empty())).scope);
    if (tables.empty()) tables.push_back({.frame = planner_.singleRow(), .scope = {}});
    std::vector<Expr> conditions;
    if (!select_.lateralViews.empty()) {
      joinTables(std::exchange(tables, {}), conditions);
      for (const auto& [call, table] : select_.lateralViews) {
        rows_.frame = setColumn(rows_.frame, step_, fmt::format("element {}", rows_.frame.ids.size()),
                                resolveNames(call, scope_, [&](const Expr& name) { return scope_.get(name); }));
        scope_.add({.table = table, .column = {.id = rows_.frame.ids.back(), .name = call.name()}});
      }
    }
    for (const Expr& condition : select_.where ? conditionsIn(resolve(*select_.where)) : std::vector<Expr>()) {
      checkRowCondition(condition, "WHERE");
      readsOuter(condition) ? addTie(condition) : conditions.push_back(condition);
    }
    if (!tables.empty()) joinTables(std::move(tables), conditions);
    SubqueryJoiner subqueries(planner_, rows_.frame, {scope_, outer_});
    for (const auto run : conditions | std::views::chunk_by([](const Expr& a, const Expr& b) {
                            return !hasPart(a, isSubquery) && !hasPart(b, isSubquery);
                          }))
      subqueries.filter(run.size() == 1 ? run.front() : Expr::call("and", {run.begin(), run.end()}));
  }

  /// Joins tables that commas separate, by the equalities among the conditions, which it takes out. So that no cross
  /// join comes before it must, the next table is the first that has any.
  void joinTables(std::vector<Relation> tables, std::vector<Expr>& conditions) {
    Relation joined = std::move(tables.front());
    for (tables.erase(tables.begin()); !tables.empty();) {
      const auto links = [&](const Relation& table, const Expr& condition) {
        const auto isWithin = [](const Expr& side, const NameScope& scope) {
          return readsFrom(side, scope) && !hasPart(side, [&](const Expr& part) {
                   return isSubquery(part) || (isColumn(part) && !scope.has(part.term().columnId));
                 });
        };
        const std::vector<Expr>& sides = condition.term().arguments;
        return isEqualityTest(condition) && ((isWithin(sides[0], joined.scope) && isWithin(sides[1], table.scope)) ||
                                             (isWithin(sides[1], joined.scope) && isWithin(sides[0], table.scope)));
      };
      auto next = std::ranges::find_if(tables, [&](const Relation& table) {
        return std::ranges::any_of(conditions, std::bind_front(links, std::cref(table)));
      });
      if (next == tables.end()) next = tables.begin();
      const auto keys =
          std::ranges::stable_partition(conditions, std::not_fn(std::bind_front(links, std::cref(*next))));
      joined.frame = joinApart(
          joined.frame, next->frame, step_,
          {.condition = keys.empty() ? std::nullopt : std::optional(Expr::call("and", {keys.begin(), keys.end()}))},
          "inner");
      joined.scope.addAll(next->scope);
      conditions.erase(keys.begin(), keys.end());
      tables.erase(next);
    }
    rows_.frame = std::move(joined.frame);
  }

  // Ties to the outer query

  bool readsOuter(const Expr& formula) const { return outer_ != nullptr && readsFrom(formula, outer_->names); }
  bool isTied() const { return !rows_.ties.empty() || !rows_.conditions.empty(); }

  void addTie(const Expr& condition) {
    if (hasPart(condition, isSubquery))
      failAt(condition, "a condition with both a subquery and the outer query's columns is not supported");
    const std::vector<Expr>& sides = condition.term().arguments;
    for (const int inner : {0, 1}) {
      if (!isEqualityTest(condition) || readsOuter(sides[inner]) || readsFrom(sides[1 - inner], scope_)) continue;
      rows_.ties.push_back({.test = condition.term().name, .inner = sides[inner], .outer = sides[1 - inner]});
      return;
    }
    rows_.conditions.push_back(condition);
    hasLooseTies_ |= readsFrom(condition, scope_);
  }

  void checkTies(bool needsEqualities) {
    if (needsEqualities && hasLooseTies_) {
      failAt(rows_.conditions.back(),
             "a subquery with an aggregate or a LIMIT can be tied to the outer query only by equalities");
    }
    forEachFormula([](const Expr& formula) {
      if (hasPart(formula, isWindowed))
        failAt(formula, "a window function in a subquery that uses the outer query's columns is not supported");
    });
  }

  SubqueryRows asOneRow() {
    forEachFormula([](const Expr& formula) {
      if (hasPart(formula, isSubquery) || hasPart(formula, isExplode))
        failAt(formula,
               "a subquery or explode beside the aggregate of a subquery that uses the outer query's columns is not "
               "supported");
    });
    rows_.hasOneRow = select_.limit == 0 || select_.offset > 0 ? Expr(false) : having_.value_or(true);
    return std::move(rows_);
  }

  // GROUP BY

  void findGroupKeys() {
    for (const Expr& output : select_.groupsByAll ? rows_.values : std::vector<Expr>()) {
      if (!hasAggregate(output) && !hasPart(output, isWindowed) && hasPart(output, isColumn))
        groupKeys_.push_back(output);
    }
    for (const Expr& key : select_.groupBy) {
      const Expr& formula =
          groupKeys_.emplace_back(outputAt(key).or_else([&] { return std::optional(resolve(key)); }).value());
      if (hasAggregate(formula) || hasPart(formula, isWindowed))
        failAt(key, "an aggregate or a window function cannot be in GROUP BY");
      if (readsOuter(formula)) failAt(key, "a subquery can use the outer query's columns only in its WHERE");
    }
  }

  /// What an aggregate gives for no rows, where a join with its groups gives null.
  static Expr alsoForNoRows(const Expr& call, const Expr& column) {
    if (call.term().name.starts_with("count")) return coalesce({column, 0});
    return call.term().name.starts_with("collect_list") ? coalesce({column, array({})}) : column;
  }

  void group() {
    std::vector<Expr> keys = groupKeys_;
    for (const SubqueryRows::Tie& tie : rows_.ties) keys.push_back(tie.inner);
    std::vector<Expr> calls;
    forEachFormula([&](const Expr& formula) {
      withAggregatesReplaced(formula, [&](const Expr& call) {
        if (std::ranges::any_of(call.term().arguments, hasAggregate))
          failAt(call, "an aggregate cannot be inside another");
        return placeAmong(calls, call) < calls.size() ? call : calls.emplace_back(call);
      });
    });
    SubqueryJoiner subqueries(planner_, rows_.frame, {scope_, outer_});
    const auto attached = [&](std::vector<Expr> formulas) {
      for (Expr& formula : formulas) formula = subqueries.attach(formula);
      return formulas;
    };
    const std::array inputs = {attached(keys), attached(calls)};
    rows_.frame = withGroups(rows_.frame, step_, inputs[0], inputs[1]);

    const std::vector<ColumnId>& ids = rows_.frame.ids;
    const ColumnSet results = setOf({ids.begin() + std::ssize(keys), ids.end()});
    const bool isOneRow = isTied() && groupKeys_.empty();
    const auto resultOf = [&](const Expr& call) {
      const Expr column = ColumnRef{.id = ids[keys.size() + placeAmong(calls, call)], .name = call.text()}.expr();
      return isOneRow ? alsoForNoRows(call, column) : column;
    };
    const auto keyFor = [&](const Expr& part) -> std::optional<Expr> {
      if (part.term().kind == Expr::Kind::constant) return part;
      if (const std::size_t key = placeAmong(groupKeys_, part); key < groupKeys_.size())
        return ColumnRef{.id = ids[key], .name = part.text()}.expr();
      if (isColumn(part) && !contains(results, part.term().columnId))
        failAt(part, "{} must be in GROUP BY, or inside an aggregate such as max or first", part.text());
      return std::nullopt;
    };
    std::vector<SubqueryRows::Tie> ties = std::exchange(rows_.ties, {});
    forEachFormula([&](Expr& formula) { formula = rewritten(withAggregatesReplaced(formula, resultOf), keyFor); });
    for (std::size_t i = 0; i < ties.size(); ++i)
      ties[i].inner = ColumnRef{.id = ids[groupKeys_.size() + i], .name = ties[i].inner.text()}.expr();
    rows_.ties = std::move(ties);

    // Subqueries from here on can use only the keys.
    NameScope ofKeys;
    for (const NameScope::Entry& entry : scope_.entries()) {
      if (placeAmong(groupKeys_, entry.column.expr()) < groupKeys_.size()) ofKeys.add(entry);
    }
    scope_ = std::move(ofKeys);
  }

  // The result

  void applyQualify() {
    std::vector<Expr> formulas;
    forEachFormula([&](const Expr& formula) { formulas.push_back(formula); });
    rows_.frame = withWindows(rows_.frame, step_, formulas);
    std::size_t next = 0;
    forEachFormula([&](Expr& formula) { formula = formulas[next++]; });
    rows_.frame = filterRows(rows_.frame, step_, std::exchange(qualify_, {}).value());
  }

  /// Each formula becomes a column.
  void computeOutputs() {
    // Repeats do not matter to EXISTS or IN, which alone take such ties.
    const bool dropsRepeats = select_.isDistinct && !hasLooseTies_;
    std::vector<Expr> lateKeys = dropsRepeats ? std::exchange(orderKeys_, {}) : std::vector<Expr>();
    const std::vector<Expr> outputs = rows_.values;
    std::vector<Expr> formulas;
    forEachFormula([&](const Expr& formula) { formulas.push_back(formula); });
    for (const NameScope::Entry& entry : hasLooseTies_ ? scope_.entries() : std::vector<NameScope::Entry>())
      formulas.push_back(entry.column.expr());
    rows_.frame = withValues(rows_.frame, step_, formulas);
    std::size_t next = 0;
    forEachFormula([&](Expr& formula) {
      formula =
          ColumnRef{.id = rows_.frame.ids[next], .name = next < names_.size() ? names_[next] : formula.text()}.expr();
      ++next;
    });
    if (!dropsRepeats) return;
    rows_.frame = dropDuplicateRows(rows_.frame, step_, {});
    for (const Expr& key : lateKeys) {
      orderKeys_.push_back(rewritten(key, [&](const Expr& part) -> std::optional<Expr> {
        if (part.term().kind == Expr::Kind::constant) return part;
        if (const std::size_t output = placeAmong(outputs, part); output < outputs.size()) return rows_.values[output];
        if (isColumn(part))
          failAt(select_.orderBy[orderKeys_.size()],
                 "after SELECT DISTINCT, ORDER BY can use only the columns of the result");
        return std::nullopt;
      }));
    }
  }

  std::vector<Expr> directedKeys() const {
    std::vector<Expr> keys;
    for (const auto& [key, given] : std::views::zip(orderKeys_, select_.orderBy)) {
      const Expr directed = orderOf(given).descending ? key.desc() : key.asc();
      keys.push_back(orderOf(given).nullsFirst ? directed.nullsFirst() : directed.nullsLast());
    }
    return keys;
  }

  void sortAndLimit() {
    if (!orderKeys_.empty()) rows_.frame = sortRows(rows_.frame, step_, directedKeys());
    rows_.frame.ids.resize(names_.size());
    rows_.frame.names = withoutRepeats(names_);
    if (select_.limit || select_.offset > 0)
      rows_.frame = limitRows(rows_.frame, step_, select_.limit.value_or(std::numeric_limits<std::int64_t>::max()),
                              select_.offset);
  }

  void limitEachOuterRow() {
    if (!select_.limit && select_.offset == 0) return;
    std::vector<Expr> keys;
    keys.reserve(rows_.ties.size());
    for (const SubqueryRows::Tie& tie : rows_.ties) keys.push_back(tie.inner);
    std::vector<Expr> number = {rowNumber().over(Window().partitionBy(keys).orderBy(directedKeys()))};
    const std::uint64_t last =
        static_cast<std::uint64_t>(select_.limit.value_or(std::numeric_limits<std::int64_t>::max())) + select_.offset;
    rows_.frame = withWindows(rows_.frame, step_, number);
    rows_.frame = filterRows(rows_.frame, step_, number[0] > select_.offset && number[0] <= last);
  }

  QueryPlanner& planner_;
  const Step& step_;
  const Select& select_;
  const OuterScope* outer_;
  NameScope scope_;
  SubqueryRows rows_;
  bool hasLooseTies_ = false;  // some are no equalities, and read this query's columns
  std::vector<std::string> names_;
  std::unordered_multimap<std::string, std::size_t> outputsByName_;
  std::vector<Expr> groupKeys_;
  std::optional<Expr> having_;
  std::optional<Expr> qualify_;
  std::vector<Expr> orderKeys_;
};

}  // namespace

SubqueryRows planSelect(QueryPlanner& planner, const Select& select, const OuterScope* outer) {
  return SelectPlanner(planner, select, outer).plan();
}

}  // namespace faro::detail
