#include "faro/frame/data_frame.hpp"

#include <algorithm>

#include "frame/expr/aggregation.hpp"
#include "frame/logical/operations.hpp"
#include "frame/text/column_names.hpp"

// The steps of a DataFrame. Its actions are in frame_actions.cpp, show.cpp, records.cpp and frame_checkpoint.cpp.

namespace faro {
namespace {

using namespace detail;

std::size_t indexIn(const DataFrame& frame, const std::string& name, const Step& step) {
  std::size_t index = 0;
  withContext(step.text(), [&] { index = columnIndex(frame.columns(), name); });
  return index;
}

}  // namespace

DataFrame::DataFrame(Frame frame) : frame_(std::make_shared<const Frame>(std::move(frame))) {}

const Frame& DataFrame::frame() const {
  if (!frame_) fail("this DataFrame has no value yet: it was default-constructed or moved from");
  return *frame_;
}

const std::vector<std::string>& DataFrame::columns() const { return frame().names; }

DataFrame DataFrame::select(const Columns& columns, Site site) const {
  if (std::ranges::any_of(columns, hasAggregate)) return agg(columns, site);
  std::vector<Expr> expanded;
  for (const Expr& column : columns) {
    const bool isStar =
        column.term().kind == Expr::Kind::column && column.term().name == "*" && !findColumn(this->columns(), "*");
    expanded.append_range(isStar ? frame().everyColumn() : std::vector{column});
  }
  return DataFrame(selectColumns(frame(), {"select", site}, expanded));
}

DataFrame DataFrame::withColumn(const std::string& name, const Expr& value, Site site) const {
  return DataFrame(setColumn(frame(), {"withColumn", site}, name, value));
}

DataFrame DataFrame::withColumnRenamed(const std::string& from, const std::string& to, Site site) const {
  const Step step{"withColumnRenamed", site};
  std::vector<Expr> all = frame().everyColumn();
  Expr& renamed = all[indexIn(*this, from, step)];
  renamed = renamed.alias(to);
  return DataFrame(selectColumns(frame(), step, all));
}

DataFrame DataFrame::drop(const Names& columns, Site site) const {
  const Step step{"drop", site};
  std::vector<bool> isDropped(this->columns().size());
  withContext(step.text(), [&] {
    for (ColumnFinder finder(this->columns()); const std::string& name : columns)
      isDropped[finder.indexOf(name)] = true;
  });
  std::vector<Expr> kept;
  for (std::size_t i = 0; i < isDropped.size(); ++i) {
    if (!isDropped[i]) kept.push_back(col(this->columns()[i]));
  }
  return DataFrame(selectColumns(frame(), step, kept));
}

DataFrame DataFrame::filter(const Expr& condition, Site site) const {
  const auto* sql = std::get_if<std::string>(&condition.term().value);
  return DataFrame(filterRows(frame(), {"filter", site}, sql != nullptr ? expr(*sql) : condition));
}

DataFrame DataFrame::dropna(const Names& columns, Site site) const {
  std::vector<Expr> nulls;
  for (const std::string& name : columns.empty() ? this->columns() : columns) nulls.push_back(col(name).isNull());
  return DataFrame(filterRows(frame(), {"dropna", site}, !Expr::call("or", nulls)));
}

DataFrame DataFrame::fillna(const Expr& value, Site site) const {
  const Step step{"fillna", site};
  if (value.term().value.index() == 0) fail("{}: the value must be a constant that is not null", step.text());
  return DataFrame(fillNulls(frame(), step, value.term().value));
}

DataFrame DataFrame::cache(Site site) const { return DataFrame(cacheRows(frame(), {"cache", site})); }

DataFrame DataFrame::unpersist() const {
  Operator& op = frame().plan->op;
  if (const auto* scan = std::get_if<Scan>(&op)) scan->table->unpersist();
  if (std::holds_alternative<Cache>(op)) op = Project();
  return *this;
}

DataFrame DataFrame::sample(double fraction, std::uint64_t seed, Site site) const {
  return DataFrame(sampleRows(frame(), {"sample", site}, fraction, seed));
}

GroupedFrame DataFrame::groupBy(const Columns& keys, Site site) const {
  const Step step{"groupBy", site};
  for (Resolver resolver(frame(), step); const Expr& key : keys) resolver.resolve(key);
  return {*this, keys};
}

DataFrame GroupedFrame::agg(const std::vector<Expr>& aggregates, Site site) const {
  return DataFrame(aggregateRows(frame_.frame(), {"agg", site}, keys_, aggregates));
}

DataFrame DataFrame::agg(const std::vector<Expr>& aggregates, Site site) const {
  return groupBy({}, site).agg(aggregates, site);
}

DataFrame DataFrame::distinct(Site site) const { return DataFrame(dropDuplicateRows(frame(), {"distinct", site}, {})); }

DataFrame DataFrame::dropDuplicates(const Names& columns, Site site) const {
  return DataFrame(dropDuplicateRows(frame(), {"dropDuplicates", site}, columns));
}

DataFrame DataFrame::join(const DataFrame& other, const JoinOn& on, const std::string& how, Site site) const {
  const Step step{"join", site};
  if (on.names.empty() && !on.condition) fail("{}: give at least one column, or use crossJoin", step.text());
  return DataFrame(joinFrames(frame(), other.frame(), step, {.names = on.names, .condition = on.condition}, how));
}

DataFrame DataFrame::crossJoin(const DataFrame& other, Site site) const {
  return DataFrame(joinFrames(frame(), other.frame(), {"crossJoin", site}, {}, "inner"));
}

DataFrame DataFrame::orderBy(const Columns& keys, Site site) const {
  return DataFrame(sortRows(frame(), {"orderBy", site}, keys));
}

DataFrame DataFrame::limit(std::int64_t rows, Site site) const {
  return DataFrame(limitRows(frame(), {"limit", site}, rows));
}

DataFrame DataFrame::unionWith(const DataFrame& other, Site site) const {
  return DataFrame(unionByName(frame(), other.frame(), {"unionWith", site}));
}

DataFrame DataFrame::intersect(const DataFrame& other, Site site) const {
  return DataFrame(compareRows(frame(), other.frame(), {"intersect", site}, "semi"));
}

DataFrame DataFrame::subtract(const DataFrame& other, Site site) const {
  return DataFrame(compareRows(frame(), other.frame(), {"subtract", site}, "anti"));
}

DataFrame DataFrame::repartition(std::int64_t partitions, const Columns& keys, Site site) const {
  return DataFrame(
      repartitionRows(frame(), {"repartition", site}, keys, checkedPartitionCount(partitions, "repartition")));
}

DataFrame DataFrame::repartitionByRange(std::int64_t partitions, const Columns& keys, Site site) const {
  return DataFrame(sortRows(frame(), {"repartitionByRange", site}, keys,
                            {.partitions = checkedPartitionCount(partitions, "repartitionByRange")}));
}

DataFrame DataFrame::coalesce(std::int64_t partitions, Site site) const {
  return DataFrame(coalescePartitions(frame(), {"coalesce", site}, checkedPartitionCount(partitions, "coalesce")));
}

}  // namespace faro
