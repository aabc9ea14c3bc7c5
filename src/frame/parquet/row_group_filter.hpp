#pragma once

#include <map>

#include "frame/expr/bind.hpp"

namespace faro::detail {

/// What is known of a column in each of some row groups.
struct ColumnBounds {
  /// They are null where they are not known, and leave NaN out.
  ColumnPtr min;
  ColumnPtr max;
  RowSet mayHaveValues;
  RowSet mayHaveNulls;
  /// Each group has just one value, as a folder's name gives it. That is its `min`.
  bool isConstant = false;
};

/// The groups in which some row may pass all the conditions. Nothing is assumed of a column that has no bounds.
RowSet groupsThatMayPass(const std::vector<Expr>& conditions, const std::map<ColumnId, ColumnBounds>& bounds,
                         std::size_t groups);

}  // namespace faro::detail
