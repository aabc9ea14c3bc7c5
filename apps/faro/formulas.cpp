#include "formulas.hpp"

#include <regex>

#include "settings.hpp"

namespace {

using faro::DataFrame;
using faro::Expr;

/// A column's name, whatever is in it, or else SQL.
Expr columnOrFormula(const DataFrame& frame, const std::string& item) {
  if (hasColumn(frame, item)) return faro::col(item);
  try {
    // A bare constant, such as 2025, is meant as a name.
    if (const Expr formula = faro::expr(item);
        formula.term().kind != Expr::Kind::constant || !formula.term().alias.empty())
      return formula;
  } catch (const faro::Error&) {
    if (item.find_first_of("()<>=*+") != std::string::npos) throw;  // else it is more likely a misspelt name
  }
  return faro::col(item);
}

Expr aggregateIn(const DataFrame& frame, const std::string& item) {
  const std::string function = item.substr(0, item.find(':'));
  if (function.contains('(')) return faro::expr(item);
  if (item == "count") return faro::count();
  if (function == item) throw faro::Error(fmt::format("--agg takes count, or FUNCTION:COLUMN; not {:?}", item));
  const Expr column = columnOrFormula(frame, item.substr(function.size() + 1));
  if (function == "count") return faro::count(column);
  if (function == "countDistinct") return faro::countDistinct(column);
  return Expr::call(function == "avg" ? "mean" : function, {column});
}

}  // namespace

bool hasColumn(const DataFrame& frame, const std::string& name) {
  try {
    frame.select(name);
    return true;
  } catch (const faro::Error&) {
    return false;
  }
}

bool usesColumns(const Expr& formula) {
  return formula.term().kind == Expr::Kind::column || std::ranges::any_of(formula.term().arguments, usesColumns);
}

std::vector<Expr> columnsIn(const DataFrame& frame, const std::string& list) {
  static const std::regex direction(":(asc|desc)$", std::regex::icase);
  std::vector<Expr> columns;
  for (const std::string& item : splitList(list)) {
    std::smatch match;
    const bool directed = std::regex_search(item, match, direction);
    const Expr column = columnOrFormula(frame, directed ? match.prefix() : item);
    columns.push_back(directed && match.length(1) == 4 ? column.desc() : column);
  }
  return columns;
}

std::vector<Expr> aggregatesIn(const DataFrame& frame, const std::string& list) {
  std::vector<Expr> aggregates;
  for (const std::string& item : splitList(list)) aggregates.push_back(aggregateIn(frame, item));
  return aggregates;
}

faro::JoinOn joinKeysIn(const DataFrame& left, const DataFrame& right, const std::string& list) {
  const std::vector<std::string> keys = splitList(list);
  if (!list.contains('=')) return keys;
  std::vector<Expr> equalities;
  equalities.reserve(keys.size());
  for (const std::string& key : keys) {
    equalities.push_back(columnOrFormula(left, key.substr(0, key.find('='))) ==
                         columnOrFormula(right, key.substr(key.find('=') + 1)));
  }
  return Expr::call("and", equalities);
}
