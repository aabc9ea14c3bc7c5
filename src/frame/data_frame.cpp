#include "faro/frame/data_frame.hpp"

#include <algorithm>

#include "frame/column_names.hpp"
#include "frame/csv/csv.hpp"
#include "frame/hdf5_table.hpp"
#include "frame/plan/steps.hpp"

// The steps of a DataFrame. Its actions are in frame_actions.cpp, show.cpp and records.cpp.

namespace faro {
namespace {

using namespace detail;

std::size_t indexIn(const DataFrame& frame, const std::string& name, const Step& step) {
  std::size_t index = 0;
  withContext(step.text(), [&] { index = columnIndex(frame.columns(), name); });
  return index;
}

void addKeys(const Expr& condition, const Step& step, std::vector<JoinKey>& keys) {
  const Expr::Term& term = condition.term();
  if (term.kind != Expr::Kind::call || (term.name != "and" && term.name != "=" && term.name != "<=>")) {
    fail("{}: a join's condition must be equalities joined by &&, not {}; filter the result for anything else",
         step.text(), condition.text());
  }
  if (term.name != "and") {
    keys.push_back({.left = term.arguments[0], .right = term.arguments[1], .nullsMatch = term.name == "<=>"});
    return;
  }
  for (const Expr& part : term.arguments) addKeys(part, step, keys);
}

PlanPtr setOperation(const PlanPtr& left, const PlanPtr& right, const Step& step, const char* how) {
  checkSameWidth(*left, *right, step);
  std::vector<JoinKey> keys;
  for (const Expr& column : everyColumn(*left)) keys.push_back({.left = column, .right = column, .nullsMatch = true});
  return joinPlan(aggregatePlan(left, step, everyColumn(*left), {}), right, step, keys, how);
}

}  // namespace

DataFrame Context::readCsv(const Paths& paths, const CsvOptions& options, Site site) const {
  return DataFrame(csvPlan(runtime_, {"readCsv", site}, paths, options));
}

DataFrame Context::readHdf5Table(const Paths& paths, const std::string& table, Site site) const {
  return DataFrame(hdf5TablePlan(runtime_, {"readHdf5Table", site}, paths, table));
}

const PlanPtr& DataFrame::plan() const {
  if (!plan_) fail("this DataFrame has no value yet: it was default-constructed or moved from");
  return plan_;
}

const std::vector<std::string>& DataFrame::columns() const { return plan()->names(); }

DataFrame DataFrame::select(const Columns& columns, Site site) const {
  if (std::ranges::any_of(columns, hasAggregate)) return agg(columns, site);
  std::vector<Expr> expanded;
  for (const Expr& column : columns) {
    const bool isStar =
        column.term().kind == Expr::Kind::column && column.term().name == "*" && !findColumn(this->columns(), "*");
    std::ranges::copy(isStar ? everyColumn(*plan()) : std::vector{column}, std::back_inserter(expanded));
  }
  return DataFrame(selectPlan(plan(), {"select", site}, expanded));
}

DataFrame DataFrame::withColumn(const std::string& name, const Expr& value, Site site) const {
  std::vector<Expr> all = everyColumn(*plan());
  const std::optional<std::size_t> replaced = findColumn(columns(), name);
  (replaced ? all[*replaced] : all.emplace_back(value)) = value.alias(name);
  return DataFrame(selectPlan(plan(), {"withColumn", site}, all));
}

DataFrame DataFrame::withColumnRenamed(const std::string& from, const std::string& to, Site site) const {
  const Step step{"withColumnRenamed", site};
  std::vector<Expr> all = everyColumn(*plan());
  Expr& renamed = all[indexIn(*this, from, step)];
  renamed = renamed.alias(to);
  return DataFrame(selectPlan(plan(), step, all));
}

DataFrame DataFrame::drop(const Names& columns, Site site) const {
  const Step step{"drop", site};
  std::vector<std::string> kept = this->columns();
  for (const std::string& name : columns) std::erase(kept, this->columns()[indexIn(*this, name, step)]);
  return DataFrame(selectPlan(plan(), step, Columns(kept)));
}

DataFrame DataFrame::filter(const Expr& condition, Site site) const {
  const auto* sql = std::get_if<std::string>(&condition.term().value);
  return DataFrame(filterPlan(plan(), {"filter", site}, sql != nullptr ? expr(*sql) : condition));
}

DataFrame DataFrame::dropna(const Names& columns, Site site) const {
  std::vector<Expr> nulls;
  for (const std::string& name : columns.empty() ? this->columns() : columns) nulls.push_back(col(name).isNull());
  return DataFrame(filterPlan(plan(), {"dropna", site}, !Expr::call("or", nulls)));
}

DataFrame DataFrame::fillna(const Expr& value, Site site) const {
  const Step step{"fillna", site};
  if (value.term().value.index() == 0) fail("{}: the value must be a constant that is not null", step.text());
  return DataFrame(fillPlan(plan(), step, value.term().value));
}

DataFrame DataFrame::cache(Site site) const { return DataFrame(cachePlan(plan(), {"cache", site})); }

GroupedFrame DataFrame::groupBy(const Columns& keys, Site site) const {
  needsOf(*plan(), {"groupBy", site}, keys);
  return {*this, keys};
}

DataFrame GroupedFrame::agg(const std::vector<Expr>& aggregates, Site site) const {
  return DataFrame(aggregatePlan(frame_.plan(), {"agg", site}, keys_, aggregates));
}

DataFrame DataFrame::agg(const std::vector<Expr>& aggregates, Site site) const {
  return groupBy({}, site).agg(aggregates, site);
}

DataFrame DataFrame::distinct(Site site) const {
  return DataFrame(aggregatePlan(plan(), {"distinct", site}, everyColumn(*plan()), {}));
}

DataFrame DataFrame::join(const DataFrame& other, const JoinOn& on, const std::string& how, Site site) const {
  const Step step{"join", site};
  std::vector<JoinKey> keys;
  for (const std::string& name : on.names) keys.push_back({.left = col(name), .right = col(name), .merges = true});
  if (on.condition) addKeys(*on.condition, step, keys);
  if (keys.empty()) fail("{}: give at least one column, or use crossJoin", step.text());
  return DataFrame(joinPlan(plan(), other.plan(), step, keys, how));
}

DataFrame DataFrame::crossJoin(const DataFrame& other, Site site) const {
  return DataFrame(joinPlan(plan(), other.plan(), {"crossJoin", site}, {}, "inner"));
}

DataFrame DataFrame::orderBy(const Columns& keys, Site site) const {
  return DataFrame(arrangePlan(plan(), {"orderBy", site}, Arrangement::sorted, keys, {}));
}

DataFrame DataFrame::limit(std::int64_t rows, Site site) const {
  return DataFrame(limitPlan(plan(), {"limit", site}, rows));
}

DataFrame DataFrame::unionWith(const DataFrame& other, Site site) const {
  return DataFrame(unionPlan(plan(), other.plan(), {"unionWith", site}));
}

DataFrame DataFrame::intersect(const DataFrame& other, Site site) const {
  return DataFrame(setOperation(plan(), other.plan(), {"intersect", site}, "semi"));
}

DataFrame DataFrame::subtract(const DataFrame& other, Site site) const {
  return DataFrame(setOperation(plan(), other.plan(), {"subtract", site}, "anti"));
}

DataFrame DataFrame::repartition(std::int64_t partitions, const Columns& keys, Site site) const {
  const Arrangement arrangement = keys.empty() ? Arrangement::dealt : Arrangement::hashed;
  return DataFrame(
      arrangePlan(plan(), {"repartition", site}, arrangement, keys, checkedPartitionCount(partitions, "repartition")));
}

DataFrame DataFrame::repartitionByRange(std::int64_t partitions, const Columns& keys, Site site) const {
  return DataFrame(arrangePlan(plan(), {"repartitionByRange", site}, Arrangement::sorted, keys,
                               checkedPartitionCount(partitions, "repartitionByRange")));
}

DataFrame DataFrame::coalesce(std::int64_t partitions, Site site) const {
  return DataFrame(coalescePlan(plan(), {"coalesce", site}, checkedPartitionCount(partitions, "coalesce")));
}

}  // namespace faro
