#pragma once

#include <cstddef>
#include <functional>

#include "frame/column/chunk.hpp"

namespace faro::detail {

/// What a query wants of a table: some columns, and perhaps only the rows that pass a filter. The filter's columns are
/// read first, and the others only if some row of the chunk passes. Rows that fail may still be given.
///
/// Each task needs its own copy.
class ColumnScan {
 public:
  using AnyPasses = std::function<bool(const Chunk&)>;

  explicit ColumnScan(Positions columns) : columns_(std::move(columns)) {}
  /// `tested` count among the `columns`. The filter gets chunks that have only those filled in.
  ColumnScan(Positions columns, Positions tested, AnyPasses anyPasses)
      : columns_(std::move(columns)), tested_(std::move(tested)), anyPasses_(std::move(anyPasses)) {}

  /// By their places in the table.
  const Positions& columns() const { return columns_; }
  /// Passes on a chunk unless no row of it is wanted. `read(i)` gives the column at `columns()[i]`.
  void pass(std::size_t rows, FunctionRef<Vector(std::size_t)> read, ChunkSink sink);

 private:
  Positions columns_;
  Positions tested_;
  AnyPasses anyPasses_;
  std::size_t pause_ = 0;
  std::size_t chunksToWait_ = 0;
};

}  // namespace faro::detail
