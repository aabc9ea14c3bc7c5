#pragma once

#include <cstdint>
#include <limits>

#include "faro/frame/expr.hpp"

namespace faro {

/// Which rows a window function sees for each row: those of its partition, in some order, that lie in its frame.
///
/// Unless it is given, the frame is the whole partition or, if there is an order, the rows up to the last that ties
/// with the current one.
class Window {
 public:
  // NOLINTBEGIN(readability-identifier-naming): these are Spark's names.
  static constexpr std::int64_t unboundedPreceding = std::numeric_limits<std::int64_t>::min();
  static constexpr std::int64_t currentRow = 0;
  static constexpr std::int64_t unboundedFollowing = std::numeric_limits<std::int64_t>::max();
  // NOLINTEND(readability-identifier-naming)

  Window partitionBy(const Columns& keys) const;
  template <class... More>
  Window partitionBy(const ColumnExpr& first, const ColumnExpr& second, const More&... more) const {
    return partitionBy({first, second, more...});
  }
  Window orderBy(const Columns& keys) const;
  template <class... More>
  Window orderBy(const ColumnExpr& first, const ColumnExpr& second, const More&... more) const {
    return orderBy({first, second, more...});
  }

  /// Both ends are included, and count from the current row: -1 is the one before it.
  Window rowsBetween(std::int64_t start, std::int64_t end) const;
  /// The rows whose only order key is so far from the current row's. Each is a number or an Interval.
  Window rangeBetween(const Expr& start, const Expr& end) const;

 private:
  friend class Expr;

  Columns partitionKeys_;
  Columns orderKeys_;
  std::optional<Expr> frame_;
};

}  // namespace faro
