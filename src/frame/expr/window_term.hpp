#pragma once

#include <array>

#include "faro/frame/expr.hpp"
#include "frame/keys/sorting.hpp"

namespace faro::detail {

/// Those that are not also aggregates.
inline constexpr std::array kWindowFunctions = {"row_number", "rank",  "dense_rank", "percent_rank",
                                                "cume_dist",  "ntile", "lag",        "lead"};

/// Each end is how far it lies after the current row, or null if it is unbounded.
struct WindowFrame {
  bool isRange = false;
  Value start{};
  Value end{};

  bool isWhole() const { return start.index() == 0 && end.index() == 0; }
  bool operator==(const WindowFrame&) const = default;
};

/// A function over a window. As an Expr it is a call whose arguments hold these parts, so that all code that walks
/// expressions reaches them.
struct WindowTerm {
  Expr function;
  std::vector<Expr> partitionKeys{};
  std::vector<Expr> orderKeys{};
  SortOrders orders{};
  std::optional<WindowFrame> frame{};

  static WindowTerm of(const Expr& windowed);
  Expr expr() const;
  std::string text() const;
  /// The function's arguments, and the keys.
  std::vector<Expr> operands() const;
  WindowTerm withOperands(FunctionRef<Expr(const Expr&)> change) const;
};

bool isWindowed(const Expr& expression);
/// As `asc`, `desc`, `nullsFirst` and `nullsLast` have set it.
SortOrder orderOf(const Expr& key);
/// As in " desc nulls first", and empty for the usual order.
std::string textOf(SortOrder order);

}  // namespace faro::detail
