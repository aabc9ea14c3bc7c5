#include "frame/sql/scope.hpp"

#include <ranges>

#include "frame/text/column_names.hpp"
#include "frame/text/strings.hpp"

namespace faro::detail {
namespace {

bool isOfTable(const NameScope::Entry& entry, const std::string& table) {
  return table.empty() ? !entry.needsTable : lowerCase(entry.table) == lowerCase(table);
}

Expr placedAs(const ColumnRef& column, const Expr& name) {
  Expr::Term term = column.expr().term();
  term.line = name.term().line;
  term.character = name.term().character;
  return Expr(std::move(term));
}

}  // namespace

NameScope::NameScope(const Frame& frame, const std::string& table) {
  for (std::size_t i = 0; i < frame.ids.size(); ++i) add({.table = table, .column = frame.column(i)});
}

void NameScope::add(Entry entry) {
  byLooseName_.emplace(looseName(entry.column.name), entries_.size());
  ids_.insert(entry.column.id);
  entries_.push_back(std::move(entry));
}

void NameScope::addAll(const NameScope& other) {
  for (const Entry& entry : other.entries_) add(entry);
}

std::optional<Expr> NameScope::find(const Expr& name) const {
  const Expr::Term& term = name.term();
  std::vector<const Entry*> fitting;
  for (auto [next, end] = byLooseName_.equal_range(looseName(term.name)); next != end; ++next) {
    if (isOfTable(entries_[next->second], term.table)) fitting.push_back(&entries_[next->second]);
  }
  if (fitting.empty()) {
    if (term.table.empty()) return std::nullopt;
    // The field of a struct is a column with a dot in its name.
    Expr::Term field = term;
    field.name = std::exchange(field.table, "") + "." + term.name;
    return find(Expr(std::move(field)));
  }
  // Exact spelling settles a choice only within one table.
  const auto isExact = [&](const Entry* entry) { return entry->column.name == term.name; };
  const auto sharesTable = [&](const Entry* entry) { return entry->table == fitting[0]->table; };
  if (std::ranges::all_of(fitting, sharesTable) && std::ranges::any_of(fitting, isExact))
    std::erase_if(fitting, std::not_fn(isExact));
  if (fitting.size() > 1)
    failAt(name, "{:?} could be any of {} columns: put its table's name before it, as in t.{}", term.name,
           fitting.size(), term.name);
  return placedAs(fitting[0]->column, name);
}

Expr NameScope::get(const Expr& name) const {
  if (std::optional<Expr> found = find(name)) return *found;
  std::vector<std::string> names;
  for (const Expr& column : expand(name)) names.push_back(column.term().name);
  failAt(name, "there is no column {:?}{}{}", name.term().name,
         names.empty() ? "" : "; the nearest names are: ", names.empty() ? "" : nearestNames(names, name.term().name));
}

std::vector<Expr> NameScope::expand(const Expr& star) const {
  std::vector<Expr> columns;
  for (const Entry& entry : entries_) {
    if (isOfTable(entry, star.term().table)) columns.push_back(placedAs(entry.column, star));
  }
  if (columns.empty() && !star.term().table.empty())
    failAt(star,
           "there is no table {:?} here; a subquery sees the outer query only in its WHERE, and after a GROUP BY only "
           "its keys",
           star.term().table);
  return columns;
}

bool readsFrom(const Expr& resolved, const NameScope& scope) {
  return hasPart(resolved, [&](const Expr& part) { return scope.has(part.term().columnId); });
}

}  // namespace faro::detail
