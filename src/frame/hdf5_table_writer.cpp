#include <limits>

#include "frame/csv/folders.hpp"
#include "frame/hdf5_table.hpp"
#include "frame/physical/planner.hpp"
#include "io/hdf5/table_listing.hpp"
#include "io/hdf5_columns.hpp"

namespace faro::detail {
namespace {

using hdf5::TableColumn;

/// A null double is stored as NaN, so that a reader that ignores the marks does not take it for a number.
void encodeRow(const Chunk& chunk, std::size_t row, const Slots& slots, Bytes& out) {
  for (std::size_t index = 0; index < slots.size(); ++index) {
    const Column& column = *chunk.columns[index].flat();
    withCell(column.type(), [&]<class Cell>(Cell) {
      if constexpr (std::is_same_v<Cell, std::string_view>) {
        writeText(out, column.get<Cell>(row));
      } else {
        encode(out, std::is_same_v<Cell, double> && column.isNull(row) ? std::numeric_limits<Cell>::quiet_NaN()
                                                                       : column.get<Cell>(row));
      }
    });
    if (slots[index].nullable) encode(out, column.isNull(row));
  }
}

}  // namespace

void writeHdf5Table(const Frame& frame, const Step& step, const std::string& file, const std::string& group,
                    const Hdf5SaveOptions& options) {
  if (!options.fields.empty() || !options.shape.empty())
    fail("{}: a table takes neither fields nor a shape", step.text());
  if (frame.names.empty()) fail("a frame with no columns cannot be written");
  const Stream stream = planQuery(frame);
  std::vector<TableColumn> columns;
  Names datasets;
  FramedRows rows;
  for (const Field& field : fieldsOf(frame, stream)) {
    const std::string dataset = escapedName(field.name);
    const bool nullable = stream.layout.slots()[columns.size()].nullable;
    const TableColumn& column = columns.emplace_back(TableColumn{.name = field.name,
                                                                 .type = nameOf(field.type),
                                                                 .dataset = dataset,
                                                                 .nulls = nullable ? "_nulls/" + dataset : ""});
    datasets.push_back(fmt::format("{}/{}", group, dataset));
    rows.shapes.push_back(shapeFor(field.type));
    if (!nullable) continue;
    datasets.push_back(group + "/" + column.nulls);
    rows.shapes.push_back(shapeOf<bool>());
  }
  rows.check = [&](hid_t opened) {
    if (!options.overwrite) hdf5::checkNoTable(opened, group);
  };
  rows.prepare = [&](hid_t opened) { hdf5::startTable(opened, group, columns); };
  const NodePtr encoded = derive({.step = step,
                                  .type = &kRecordType<std::string>,
                                  .inputs = {stream.node},
                                  .compute = [slots = stream.layout.slots()](const Task& task) {
                                    Emitter<std::string> emit(task.comm(), task.out);
                                    Bytes bytes;
                                    readChunks(task, [&](const Chunk& chunk) {
                                      for (std::size_t row = 0; row < chunk.rows; ++row, bytes.clear()) {
                                        encodeRow(chunk, row, slots, bytes);
                                        emit(bytes.view());
                                      }
                                    });
                                    emit.flush();
                                  }});
  saveFramedRows(encoded, step, file, datasets, options, rows);
}

}  // namespace faro::detail
