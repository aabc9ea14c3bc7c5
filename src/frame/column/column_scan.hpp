#pragma once

#include <cstddef>
#include <functional>

#include "frame/column/backoff.hpp"
#include "frame/column/chunk.hpp"

namespace faro::detail {

/// Projection and filter pushdown for a scan: the columns that a query wants, and optionally a filter. The filter's
/// columns are read first, and the others only if some row of the chunk passes. Only whole chunks are skipped, so the
/// filter must still be applied afterwards.
///
/// Each task needs its own copy.
class ColumnScan {
 public:
  using AnyPasses = std::function<bool(const Chunk&)>;

  explicit ColumnScan(Positions columns) : columns_(std::move(columns)) {}
  /// `tested` are indices into `columns`. `anyPasses` gets chunks in which only those columns are filled in.
  ColumnScan(Positions columns, Positions tested, AnyPasses anyPasses)
      : columns_(std::move(columns)), tested_(std::move(tested)), anyPasses_(std::move(anyPasses)) {}

  /// The wanted columns' positions in the table.
  const Positions& columns() const { return columns_; }
  /// Reads a chunk and passes it to `sink`, unless the filter rejects it. `read(i)` reads the column `columns()[i]`.
  void pass(std::size_t rows, FunctionRef<Vector(std::size_t)> read, ChunkSink sink);

 private:
  Positions columns_;
  Positions tested_;
  AnyPasses anyPasses_;
  Backoff backoff_{31};
};

}  // namespace faro::detail
