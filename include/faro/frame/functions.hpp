#pragma once

#include <vector>

#include "faro/frame/expr.hpp"
#include "faro/frame/window.hpp"

// Functions of columns, with the meanings that they have in Spark.

namespace faro {

inline Expr when(const Expr& condition, const Expr& value) { return Expr::call("case", {condition, value}); }
inline Expr coalesce(std::vector<Expr> values) { return Expr::call("coalesce", std::move(values)); }
inline Expr nullIf(const ColumnExpr& x, const Expr& missing) { return Expr::call("nullif", {x, missing}); }
inline Expr greatest(const Columns& values) { return Expr::call("greatest", values); }
inline Expr least(const Columns& values) { return Expr::call("least", values); }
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
inline Expr median(const ColumnExpr& x) { return Expr::call("median", {x}); }
/// Exact. Between two values, it interpolates.
inline Expr percentile(const ColumnExpr& x, const Expr& fraction) { return Expr::call("percentile", {x, fraction}); }
inline Expr corr(const ColumnExpr& x, const ColumnExpr& y) { return Expr::call("corr", {x, y}); }
inline Expr covarSamp(const ColumnExpr& x, const ColumnExpr& y) { return Expr::call("covar_samp", {x, y}); }
inline Expr covarPop(const ColumnExpr& x, const ColumnExpr& y) { return Expr::call("covar_pop", {x, y}); }
/// In the order of the input.
inline Expr first(const ColumnExpr& x, bool ignoreNulls = false) { return Expr::call("first", {x, ignoreNulls}); }
inline Expr last(const ColumnExpr& x, bool ignoreNulls = false) { return Expr::call("last", {x, ignoreNulls}); }
/// The value in the first row that has the least key.
inline Expr minBy(const ColumnExpr& x, const ColumnExpr& key) { return Expr::call("min_by", {x, key}); }
inline Expr maxBy(const ColumnExpr& x, const ColumnExpr& key) { return Expr::call("max_by", {x, key}); }
inline Expr countIf(const ColumnExpr& condition) { return Expr::call("count_if", {condition}); }
inline Expr collectList(const ColumnExpr& x) { return Expr::call("collect_list", {x}); }
inline Expr collectSet(const ColumnExpr& x) { return Expr::call("collect_list_distinct", {x}); }

// Window functions, for `.over(window)`. Aggregates take that too.
inline Expr rowNumber() { return Expr::call("row_number", {}); }
inline Expr rank() { return Expr::call("rank", {}); }
inline Expr denseRank() { return Expr::call("dense_rank", {}); }
inline Expr percentRank() { return Expr::call("percent_rank", {}); }
inline Expr cumeDist() { return Expr::call("cume_dist", {}); }
inline Expr ntile(const Expr& tiles) { return Expr::call("ntile", {tiles}); }
inline Expr lag(const ColumnExpr& x, const Expr& rows = 1, const Expr& otherwise = std::nullopt) {
  return Expr::call("lag", {x, rows, otherwise});
}
inline Expr lead(const ColumnExpr& x, const Expr& rows = 1, const Expr& otherwise = std::nullopt) {
  return Expr::call("lead", {x, rows, otherwise});
}
inline Expr firstValue(const ColumnExpr& x, bool ignoreNulls = false) { return Expr::call("first", {x, ignoreNulls}); }
inline Expr lastValue(const ColumnExpr& x, bool ignoreNulls = false) { return Expr::call("last", {x, ignoreNulls}); }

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
inline Expr asin(const ColumnExpr& x) { return Expr::call("asin", {x}); }
inline Expr acos(const ColumnExpr& x) { return Expr::call("acos", {x}); }
inline Expr atan(const ColumnExpr& x) { return Expr::call("atan", {x}); }
inline Expr sinh(const ColumnExpr& x) { return Expr::call("sinh", {x}); }
inline Expr cosh(const ColumnExpr& x) { return Expr::call("cosh", {x}); }
inline Expr tanh(const ColumnExpr& x) { return Expr::call("tanh", {x}); }
inline Expr asinh(const ColumnExpr& x) { return Expr::call("asinh", {x}); }
inline Expr acosh(const ColumnExpr& x) { return Expr::call("acosh", {x}); }
inline Expr atanh(const ColumnExpr& x) { return Expr::call("atanh", {x}); }
inline Expr degrees(const ColumnExpr& x) { return Expr::call("degrees", {x}); }
inline Expr radians(const ColumnExpr& x) { return Expr::call("radians", {x}); }
inline Expr atan2(const ColumnExpr& y, const ColumnExpr& x) { return Expr::call("atan2", {y, x}); }
inline Expr isnan(const ColumnExpr& x) { return Expr::call("isnan", {x}); }
inline Expr hypot(const ColumnExpr& x, const ColumnExpr& y) { return Expr::call("hypot", {x, y}); }
inline Expr signum(const ColumnExpr& x) { return Expr::call("signum", {x}); }
/// Which of so many equal buckets it falls in, from 1. It is 0 before them, and one more after them.
inline Expr widthBucket(const ColumnExpr& x, const Expr& start, const Expr& end, const Expr& buckets) {
  return Expr::call("width_bucket", {x, start, end, buckets});
}
inline Expr bitwiseNot(const ColumnExpr& x) { return Expr::call("~", {x}); }
inline Expr shiftLeft(const ColumnExpr& x, const Expr& bits) { return Expr::call("shiftleft", {x, bits}); }
inline Expr shiftRight(const ColumnExpr& x, const Expr& bits) { return Expr::call("shiftright", {x, bits}); }
inline Expr bitCount(const ColumnExpr& x) { return Expr::call("bit_count", {x}); }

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
inline Expr lpad(const ColumnExpr& x, const Expr& length, const Expr& padding = " ") {
  return Expr::call("lpad", {x, length, padding});
}
inline Expr rpad(const ColumnExpr& x, const Expr& length, const Expr& padding = " ") {
  return Expr::call("rpad", {x, length, padding});
}
inline Expr ltrim(const ColumnExpr& x) { return Expr::call("ltrim", {x}); }
inline Expr rtrim(const ColumnExpr& x) { return Expr::call("rtrim", {x}); }
/// It is empty where the pattern does not match.
inline Expr regexpExtract(const ColumnExpr& x, const Expr& pattern, const Expr& group = 1) {
  return Expr::call("regexp_extract", {x, pattern, group});
}
/// In the replacement, $1 stands for the first group.
inline Expr regexpReplace(const ColumnExpr& x, const Expr& pattern, const Expr& replacement) {
  return Expr::call("regexp_replace", {x, pattern, replacement});
}

// Lists.
inline Expr array(const Columns& elements) { return Expr::call("array", elements); }
/// At each match of a regular expression.
inline Expr split(const ColumnExpr& x, const Expr& pattern, const Expr& limit = -1) {
  return Expr::call("split", {x, pattern, limit});
}
inline Expr size(const ColumnExpr& list) { return Expr::call("size", {list}); }
/// From 1, or back from -1.
inline Expr elementAt(const ColumnExpr& list, const Expr& position) {
  return Expr::call("element_at", {list, position});
}
inline Expr arrayContains(const ColumnExpr& list, const Expr& value) {
  return Expr::call("array_contains", {list, value});
}
inline Expr arrayJoin(const ColumnExpr& list, const Expr& separator) {
  return Expr::call("array_join", {list, separator});
}
inline Expr sortArray(const ColumnExpr& list, bool ascending = true) {
  return Expr::call("sort_array", {list, ascending});
}
/// For select and withColumn: a row for each element.
inline Expr explode(const ColumnExpr& list) { return Expr::call("explode", {list}); }
/// As explode, but a list that is null or empty gives one row, with a null.
inline Expr explodeOuter(const ColumnExpr& list) { return Expr::call("explode_outer", {list}); }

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
inline Expr quarter(const ColumnExpr& x) { return Expr::call("quarter", {x}); }
inline Expr weekOfYear(const ColumnExpr& x) { return Expr::call("weekofyear", {x}); }
inline Expr addMonths(const ColumnExpr& x, const Expr& months) { return Expr::call("add_months", {x, months}); }
/// A format is as in "dd.MM.yyyy HH:mm".
inline Expr dateFormat(const ColumnExpr& x, const Expr& format) { return Expr::call("date_format", {x, format}); }
inline Expr toDate(const ColumnExpr& x, const Expr& format) { return Expr::call("to_date", {x, format}); }
inline Expr toTimestamp(const ColumnExpr& x, const Expr& format) { return Expr::call("to_timestamp", {x, format}); }
/// What a clock in a zone such as "Europe/Berlin" shows at that time.
inline Expr fromUtcTimestamp(const ColumnExpr& x, const Expr& zone) {
  return Expr::call("from_utc_timestamp", {x, zone});
}
inline Expr toUtcTimestamp(const ColumnExpr& x, const Expr& zone) { return Expr::call("to_utc_timestamp", {x, zone}); }

}  // namespace faro
