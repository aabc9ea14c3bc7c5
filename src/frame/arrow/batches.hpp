#pragma once

#include <span>
#include <string>
#include <vector>

#include "frame/arrow/schemas.hpp"
#include "frame/column/builder.hpp"
#include "frame/column/column_scan.hpp"

// Between chunks and Arrow's record batches, which are many times larger.

namespace faro::detail {

/// How a batch holds these columns. None is a dictionary.
std::vector<ArrowForm> batchFormsOf(const Slots& slots);

/// Copies chunks end to end into a record batch.
class BatchBuilder {
 public:
  void append(Chunk chunk);
  std::size_t rows() const { return rows_.rows(); }
  std::size_t bytes() const { return rows_.bytes(); }
  /// It must have rows, and starts afresh.
  void finish(const std::vector<ArrowForm>& forms, ArrowArray& out);

 private:
  ChunkBuilder rows_;
};

/// Passes on the wanted columns of a record batch, in chunks that borrow from it.
void readBatch(const ArrowSchema& schema, const ArrowArray& batch, std::span<const ArrowColumn> columns,
               ColumnScan& wanted, ChunkSink sink);

}  // namespace faro::detail
