#pragma once

#include "frame/column/builder.hpp"

namespace faro::detail {

/// Finds where runs of equal keys start, in chunks that follow each other. Nulls equal each other.
class ChangeFinder {
 public:
  /// The rows that differ from the one before them, and the very first. The chunk must have rows.
  RowSet startsIn(const Chunk& keys);

 private:
  ChunkBuilder last_;
};

}  // namespace faro::detail
