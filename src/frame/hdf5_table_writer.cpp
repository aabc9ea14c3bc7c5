#include <limits>
#include <numeric>

#include "frame/files/folders.hpp"
#include "frame/hdf5_table.hpp"
#include "frame/physical/planner.hpp"
#include "io/hdf5/table_listing.hpp"
#include "io/hdf5_columns.hpp"
#include "io/saved/table_folder.hpp"

namespace faro::detail {
namespace {

using hdf5::TableColumn;

/// Of a column's numbers in the file: those that it was read from, if it is unchanged.
Shape storedShapeOf(const Slot& slot) {
  if (!slot.stored || slot.stored->bytes == 0) return shapeFor(slot.type);
  return {.form = slot.stored->number, .bytes = slot.stored->bytes};
}

/// How many columns from `first` on are all of an array that was read, in order and under their own names. Otherwise 0.
std::size_t wholeArrayAt(std::size_t first, const std::vector<std::string>& names, const Slots& slots,
                         ColumnFinder& finder) {
  const StoredForm* const form = slots[first].stored.get();
  if (form == nullptr || form->axes.empty() || slots[first].type == Type::string || finder.find(form->array)) return 0;
  const std::size_t width = std::reduce(form->axes.begin(), form->axes.end(), std::uint64_t{1}, std::multiplies());
  for (std::size_t i = 0; i < width; ++i) {
    if (first + i == slots.size() || names[first + i] != fmt::format("{}_{}", form->array, i)) return 0;
    const Slot& slot = slots[first + i];
    if (slot.nullable || !slot.stored || slot.type != slots[first].type) return 0;
    const StoredForm& own = *slot.stored;
    if (std::tie(own.array, own.element, own.number, own.bytes, own.attributes) !=
        std::tie(form->array, i, form->number, form->bytes, form->attributes))
      return 0;
  }
  return width;
}

/// The listing of a table's columns, and the datasets that hold them.
struct TableLayout {
  TableLayout(const std::vector<std::string>& names, const Slots& slots, const std::string& group) {
    const auto add = [&](const std::string& dataset, Shape shape, StoredAttributes attributes) {
      datasets.push_back(fmt::format("{}/{}", group, dataset));
      rows.shapes.push_back(std::move(shape));
      rows.attributes.push_back(std::move(attributes));
    };
    for (ColumnFinder finder(names); columns.size() < names.size();) {
      const Slot& slot = slots[columns.size()];
      const std::size_t width = wholeArrayAt(columns.size(), names, slots, finder);
      const std::string dataset = escapedName(width > 0 ? slot.stored->array : names[columns.size()]);
      const std::string nulls = slot.nullable ? "_nulls/" + dataset : "";
      Shape shape = storedShapeOf(slot);
      for (std::size_t axis = width > 0 ? slot.stored->axes.size() : 0; axis-- > 0;) {
        const std::size_t length = slot.stored->axes[axis];
        shape = {.form = Shape::Form::array, .bytes = shape.bytes * length, .length = length, .parts = {shape}};
      }
      add(dataset, shape, slot.stored ? slot.stored->attributes : StoredAttributes());
      if (slot.nullable) add(nulls, shapeOf<bool>(), {});
      for (std::size_t left = std::max<std::size_t>(1, width); left > 0; --left)
        columns.push_back(
            {.name = names[columns.size()], .type = nameOf(slot.type), .dataset = dataset, .nulls = nulls});
    }
  }

  std::vector<TableColumn> columns;
  Names datasets;
  FramedRows rows;
};

/// A null double is stored as NaN, so that a reader that ignores the marks does not take it for a number.
void encodeCell(const Column& column, std::size_t row, std::size_t narrowBytes, Bytes& out) {
  if (typeInHdf5(column.type()) != column.type()) {
    writeText(out, column.isNull(row) ? "" : toString(column.value(row)));
    return;
  }
  withCell(column.type(), [&]<class Cell>(Cell) {
    const Cell cell = column.get<Cell>(row);
    if constexpr (std::is_same_v<Cell, std::string_view>) {
      writeText(out, cell);
    } else if constexpr (std::is_same_v<Cell, double>) {
      const double value = column.isNull(row) ? std::numeric_limits<double>::quiet_NaN() : cell;
      narrowBytes > 0 ? encode(out, static_cast<float>(value)) : encode(out, value);
    } else if constexpr (std::is_same_v<Cell, std::int64_t>) {
      const std::uint64_t bits = column.type() == Type::uint64 && !column.isNull(row) ? unsignedIn(cell) : cell;
      storeRaw(out.extend(narrowBytes > 0 ? narrowBytes : sizeof bits), bits);  // any high bytes fall in the slack
    } else {
      encode(out, cell);
    }
  });
}

void encodeRow(const Chunk& chunk, std::size_t row, const Slots& slots, Bytes& out) {
  for (std::size_t index = 0; index < slots.size(); ++index) {
    const Column& column = *chunk.columns[index].flat();
    encodeCell(column, row, slots[index].stored ? slots[index].stored->bytes : 0, out);
    if (slots[index].nullable) encode(out, column.isNull(row));
  }
}

/// A step whose records are each the encoding of a row.
NodePtr encodedRows(const Frame& frame, const Step& step, const Stream& stream) {
  if (frame.names.empty()) fail("a frame with no columns cannot be written");
  checkNoLists(fieldsOf(frame, stream), "an HDF5 table");
  const auto compute = [slots = stream.layout.slots()](const Task& task) {
    Emitter<std::string> emit(task.comm(), task.out);
    Bytes bytes;
    readChunks(task, [&](const Chunk& chunk) {
      for (std::size_t row = 0; row < chunk.rows; ++row, bytes.clear()) {
        encodeRow(chunk, row, slots, bytes);
        emit(bytes.view());
      }
    });
    emit.flush();
  };
  return derive({.step = step, .type = &kRecordType<std::string>, .inputs = {stream.node}, .compute = compute});
}

TableManifest manifestOf(const Stream& stream) {
  TableManifest manifest{.rows = std::string(kFrameRows)};
  if (!stream.partitioning) return manifest;
  manifest.keys = stream.layout.positionsOf(stream.partitioning->columns);
  const auto* ranges = dynamic_cast<const RangeKeyPlacement*>(stream.partitioning->placement.get());
  manifest.label = ranges != nullptr ? StoredLabel{StoredLabel::Kind::ascending, ranges->saved()}
                                     : StoredLabel{StoredLabel::Kind::hash};
  return manifest;
}

}  // namespace

void writeHdf5Table(const Frame& frame, const Step& step, const std::string& file, const std::string& group,
                    const Hdf5SaveOptions& options) {
  if (!options.fields.empty() || !options.shape.empty())
    fail("{}: a table takes neither fields nor a shape", step.text());
  const Stream stream = planQuery(frame);
  const NodePtr encoded = encodedRows(frame, step, stream);
  TableLayout table(frame.names, stream.layout.slots(), group);
  table.rows.check = [&](hid_t opened) {
    if (!options.overwrite) hdf5::checkNoTable(opened, group);
  };
  table.rows.prepare = [&](hid_t opened) { hdf5::startTable(opened, group, table.columns); };
  saveFramedRows(encoded, step, file, table.datasets, options, table.rows);
}

void saveFrameTable(const Frame& frame, const Step& step, const std::string& folder, bool overwrite) {
  const Stream stream = planQuery(frame);
  const NodePtr encoded = encodedRows(frame, step, stream);
  TableLayout table(frame.names, stream.layout.slots(), "/");
  table.rows.prepare = [&](hid_t opened) { hdf5::startTable(opened, "/", table.columns); };
  saveTableFolder(encoded, step, folder, overwrite, {.datasets = table.datasets, .rows = table.rows, .isFramed = true},
                  [&] { return manifestOf(stream); });
}

}  // namespace faro::detail
