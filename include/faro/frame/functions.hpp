#pragma once

#include <vector>

#include "faro/frame/expr.hpp"

// Functions of columns, with the meanings that they have in Spark.

namespace faro {

inline Expr when(const Expr& condition, const Expr& value) { return Expr::call("case", {condition, value}); }
inline Expr coalesce(std::vector<Expr> values) { return Expr::call("coalesce", std::move(values)); }
inline Expr nullIf(const ColumnExpr& x, const Expr& missing) { return Expr::call("nullif", {x, missing}); }
inline Expr asc(const ColumnExpr& x) { return x.asc(); }
inline Expr desc(const ColumnExpr& x) { return x.desc(); }

// Aggregates. They skip nulls, and name their columns as in mean_age.
inline Expr count() { return Expr::call("count", {}); }
inline Expr count(const ColumnExpr& x) {
  return x.term().name == "*" && x.term().arguments.empty() ? count() : Expr::call("count", {x});
}
inline Expr countDistinct(const ColumnExpr& x) { return Expr::call("count_distinct", {x}); }
inline Expr sum(const ColumnExpr& x) { return Expr::call("sum", {x}); }
inline Expr mean(const ColumnExpr& x) { return Expr::call("mean", {x}); }
inline Expr avg(const ColumnExpr& x) { return mean(x); }
inline Expr min(const ColumnExpr& x) { return Expr::call("min", {x}); }
inline Expr max(const ColumnExpr& x) { return Expr::call("max", {x}); }
inline Expr variance(const ColumnExpr& x) { return Expr::call("variance", {x}); }
inline Expr stddev(const ColumnExpr& x) { return Expr::call("stddev", {x}); }
inline Expr varPop(const ColumnExpr& x) { return Expr::call("var_pop", {x}); }
inline Expr stddevPop(const ColumnExpr& x) { return Expr::call("stddev_pop", {x}); }

// Numbers.
inline Expr abs(const ColumnExpr& x) { return Expr::call("abs", {x}); }
inline Expr round(const ColumnExpr& x, int digits = 0) { return Expr::call("round", {x, digits}); }
inline Expr floor(const ColumnExpr& x) { return Expr::call("floor", {x}); }
inline Expr ceil(const ColumnExpr& x) { return Expr::call("ceil", {x}); }
inline Expr sqrt(const ColumnExpr& x) { return Expr::call("sqrt", {x}); }
inline Expr exp(const ColumnExpr& x) { return Expr::call("exp", {x}); }
inline Expr log(const ColumnExpr& x) { return Expr::call("ln", {x}); }
inline Expr log10(const ColumnExpr& x) { return Expr::call("log10", {x}); }
inline Expr pow(const ColumnExpr& x, const Expr& power) { return Expr::call("pow", {x, power}); }
inline Expr sin(const ColumnExpr& x) { return Expr::call("sin", {x}); }
inline Expr cos(const ColumnExpr& x) { return Expr::call("cos", {x}); }
inline Expr tan(const ColumnExpr& x) { return Expr::call("tan", {x}); }
inline Expr atan2(const ColumnExpr& y, const ColumnExpr& x) { return Expr::call("atan2", {y, x}); }
inline Expr isnan(const ColumnExpr& x) { return Expr::call("isnan", {x}); }

// Strings.
inline Expr length(const ColumnExpr& x) { return Expr::call("length", {x}); }
inline Expr lower(const ColumnExpr& x) { return Expr::call("lower", {x}); }
inline Expr upper(const ColumnExpr& x) { return Expr::call("upper", {x}); }
inline Expr trim(const ColumnExpr& x) { return Expr::call("trim", {x}); }
inline Expr concat(std::vector<Expr> parts) { return Expr::call("concat", std::move(parts)); }
inline Expr substring(const ColumnExpr& x, const Expr& position, const Expr& count) {
  return Expr::call("substring", {x, position, count});
}
inline Expr replace(const ColumnExpr& x, const Expr& from, const Expr& to) {
  return Expr::call("replace", {x, from, to});
}
inline Expr splitPart(const ColumnExpr& x, const Expr& separator, const Expr& part) {
  return Expr::call("split_part", {x, separator, part});
}

// Dates and times.
inline Expr year(const ColumnExpr& x) { return Expr::call("year", {x}); }
inline Expr month(const ColumnExpr& x) { return Expr::call("month", {x}); }
inline Expr dayOfMonth(const ColumnExpr& x) { return Expr::call("dayofmonth", {x}); }
inline Expr dayOfWeek(const ColumnExpr& x) { return Expr::call("dayofweek", {x}); }
inline Expr dayOfYear(const ColumnExpr& x) { return Expr::call("dayofyear", {x}); }
inline Expr hour(const ColumnExpr& x) { return Expr::call("hour", {x}); }
inline Expr minute(const ColumnExpr& x) { return Expr::call("minute", {x}); }
inline Expr second(const ColumnExpr& x) { return Expr::call("second", {x}); }
inline Expr dateTrunc(const std::string& unit, const ColumnExpr& x) { return Expr::call("date_trunc", {unit, x}); }
inline Expr dateAdd(const ColumnExpr& x, const Expr& days) { return Expr::call("date_add", {x, days}); }
inline Expr dateDiff(const ColumnExpr& end, const ColumnExpr& start) { return Expr::call("datediff", {end, start}); }

}  // namespace faro
