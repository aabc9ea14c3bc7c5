#include "frame/arrow/batches.hpp"

#include "frame/arrow/export_arrays.hpp"
#include "frame/arrow/import_arrays.hpp"

namespace faro::detail {

std::vector<ArrowForm> batchFormsOf(const Slots& slots) {
  std::vector<ArrowForm> forms;
  for (const Slot& slot : slots) forms.emplace_back(arrowFormOf(slot)).indexFormat.clear();
  return forms;
}

void BatchBuilder::append(Chunk chunk) {
  for (Vector& column : chunk.columns) column = column.flat();
  rows_.append(chunk);
}

void BatchBuilder::finish(const std::vector<ArrowForm>& forms, ArrowArray& out) {
  exportBatch(rows_.view(), forms, out);
  rows_ = {};  // the batch keeps the columns
}

void readBatch(const ArrowSchema& schema, const ArrowArray& batch, std::span<const ArrowColumn> columns,
               ColumnScan& wanted, ChunkSink sink) {
  for (std::size_t first = 0; std::cmp_less(first, batch.length); first += kChunkRows) {
    const std::size_t rows = std::min<std::size_t>(kChunkRows, batch.length - first);
    const auto cellsOf = [&](std::size_t index) {
      const ArrowColumn& column = columns[wanted.columns()[index]];
      try {
        ColumnPtr cells = importCells(schema, batch, column.path, first, rows);
        if (column.form.isRequired && cells->hasNulls()) fail("it has a null, though its schema says that it cannot");
        return Vector(std::move(cells));
      } catch (const Error& error) {
        fail("the column {:?}: {}", column.name, error.what());
      }
    };
    wanted.pass(rows, cellsOf,
                [&](const Chunk& chunk) { forEachSlice(chunk, chunk.rows * chunk.maxRowBytes(), sink); });
  }
}

}  // namespace faro::detail
