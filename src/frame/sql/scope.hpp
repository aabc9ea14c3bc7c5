#pragma once

#include <unordered_map>
#include <unordered_set>

#include "frame/logical/frame.hpp"

namespace faro::detail {

/// Throws an Error that says where in the query the expression is.
template <class... Args>
[[noreturn]] void failAt(const Expr& part, fmt::format_string<Args...> format, Args&&... args) {
  fail("{}{}", placeOf(part), fmt::format(format, std::forward<Args>(args)...));
}

/// The columns that a query's expressions may name.
class NameScope {
 public:
  struct Entry {
    std::string table;
    ColumnRef column;
    bool needsTable = false;  ///< as each side's key does after USING
  };

  NameScope() = default;
  /// All of a frame's columns.
  NameScope(const Frame& frame, const std::string& table);

  void add(Entry entry);
  void addAll(const NameScope& other);
  const std::vector<Entry>& entries() const { return entries_; }
  bool has(ColumnId id) const { return ids_.contains(id); }

  /// Names match as a frame's do. Throws if several columns fit.
  std::optional<Expr> find(const Expr& name) const;
  /// Throws, with the nearest names, if none fits.
  Expr get(const Expr& name) const;
  /// For `*` or `table.*`.
  std::vector<Expr> expand(const Expr& star) const;

 private:
  std::vector<Entry> entries_;
  std::unordered_multimap<std::string, std::size_t> byLooseName_;
  std::unordered_set<ColumnId> ids_;
};

/// Whether any of the expression's columns is in the scope.
bool readsFrom(const Expr& resolved, const NameScope& scope);

}  // namespace faro::detail
