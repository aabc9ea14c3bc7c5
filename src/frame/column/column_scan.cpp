#include "frame/column/column_scan.hpp"

namespace faro::detail {

void ColumnScan::pass(std::size_t rows, FunctionRef<Vector(std::size_t)> read, ChunkSink sink) {
  if (rows == 0) return;
  Chunk chunk{.rows = rows, .columns = std::vector<Vector>(columns_.size())};
  if (anyPasses_ && backoff_.shouldTry()) {
    for (const std::size_t column : tested_) chunk.columns[column] = read(column);
    // The Filter above tests every row again, so while chunks keep passing, back off and test fewer of them here.
    const bool isWanted = anyPasses_(chunk);
    backoff_.noteTry(!isWanted);
    if (!isWanted) return;
  }
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    if (chunk.columns[column].size() == 0) chunk.columns[column] = read(column);
  }
  sink(chunk);
}

}  // namespace faro::detail
