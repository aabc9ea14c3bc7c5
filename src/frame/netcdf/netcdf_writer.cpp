#include <fmt/ranges.h>

#include <ranges>

#include "faro/exec/gather.hpp"
#include "faro/io/grid_cells.hpp"
#include "faro/ops/layout.hpp"
#include "frame/encoded_rows.hpp"
#include "frame/keys/group_table.hpp"
#include "frame/keys/sorting.hpp"
#include "frame/netcdf/grid_file.hpp"
#include "frame/netcdf/netcdf.hpp"
#include "frame/physical/chunk_shuffle.hpp"
#include "frame/physical/planner.hpp"
#include "io/hdf5/files.hpp"
#include "io/hdf5_rows.hpp"
#include "io/parts.hpp"
#include "io/save.hpp"

// Rows become a grid in three steps. They are stored, and the ranks agree on each axis's values. Each row then goes to
// the rank that owns its cell, with that cell's number in place of its coordinates. That rank lays the cells out.

namespace faro::detail {
namespace netcdf {
namespace {

/// Every rank holds the values of each axis.
constexpr std::size_t kMaxAxisLength = 1 << 24;
/// The maximum number of cells for each input row. In a sparser grid, some column is surely not a dimension.
constexpr double kMaxCellsPerRow = 1e4;
constexpr double kSmallGridCells = 1 << 28;

/// The values along one axis, in order.
class AxisIndex {
 public:
  void add(const Vector& cells, const std::string& name) {
    table_.insert({.rows = cells.size(), .columns = {cells}}, places_);
    if (table_.size() > kMaxAxisLength)
      fail("the dimension {:?} has more than {} values: write a table, as HDF5 or Parquet", name, kMaxAxisLength);
  }

  /// Collective.
  void finish(Comm& comm, const Slot& slot, const std::string& name) {
    Bytes encoded;
    if (table_.size() > 0) ChunkEncoder(table_.keys(), {}).appendTo(encoded);
    gatherEach(comm, std::string(encoded.view()), [&](const std::string& theirs) {
      decodeChunks(theirs, {}, [&](const Chunk& chunk) { add(chunk.columns[0], name); });
    });
    values_ = repeated(slot.type, {}, 0);
    if (table_.size() == 0) return;
    RowSorter sorter({{.descending = slot.stored && slot.stored->isDescending}});
    const RowSpan order = sorter.sort(table_.keys());
    values_ = takeRows(*table_.keys().columns[0].flat(), order);
    const auto isNan = [](double value) { return std::isnan(value); };
    if (!values_.present().isAll() ||
        (slot.type == Type::float64 &&
         std::ranges::any_of(std::span(values_.flat()->cells<double>(), values_.size()), isNan)))
      fail("the dimension {:?} has a null or a NaN: filter those rows out", name);
    placeOfGroup_.resize(order.size());
    for (std::uint32_t place = 0; const std::uint32_t group : order) placeOfGroup_[group] = place++;
  }

  const Vector& values() const { return values_; }

  /// Extends each row's row-major cell index by this axis.
  void number(const Vector& cells, std::int64_t* numbers) {
    table_.find({.rows = cells.size(), .columns = {cells}}, places_);
    const auto length = static_cast<std::int64_t>(values_.size());
    for (std::size_t row = 0; row < cells.size(); ++row)
      numbers[row] = (numbers[row] * length) + placeOfGroup_[places_[row]];
  }

 private:
  GroupTable table_{4 * kMiB};
  RowNumbers places_;
  RowNumbers placeOfGroup_;
  Vector values_;
};

class GridWriter {
 public:
  /// The first `rank` columns of `stream` are the axes.
  GridWriter(const Step& step, const Stream& stream, const std::vector<std::string>& names, std::size_t rank,
             const NetcdfSaveOptions& options)
      : step_(step), options_(options), stored_(storedAsIs(step, stream)), layout_(stream.layout), axes_(rank) {
    for (const std::string& name : names) {
      withContext(fmt::format("{}: the column {:?}", step.text(), name),
                  [&] { columns_.emplace_back(name, layout_.slots()[columns_.size()], options); });
    }
  }

  /// Collective.
  void write(const std::string& file, const std::string& arguments) {
    const auto stage = [&] {
      return refusingToReplace(std::make_unique<StagedOutput>(file), file, options_.overwrite);
    };
    Runtime& runtime = stored_->runtime();
    runtime.act(step_, arguments, [&] {
      if (runtime.comm().rank() == 0) stage();  // so that a refusal comes before any work
    });
    act(stored_, step_, [&] { survey(); });

    Hdf5SaveOptions options{.compression = options_.compression};
    std::vector<GridAxis> axes;
    Names axisNames;
    for (const AxisIndex& axis : axes_) {
      options.shape.push_back(std::ssize(axis.values()));
      axisNames.push_back(axes.emplace_back(columns_[axes.size()], axis.values()).column.name());
    }
    Names names;
    Slots slots;
    FramedRows rows;
    std::vector<hdf5::ColumnWriter> writers;
    for (const GridColumn& variable : variables()) {
      rows.shapes.push_back(storedShapeOf(slots.emplace_back(variable.stored())));
      writers.emplace_back(names.emplace_back(variable.name()), rows.shapes.back(), options, variable.attributes());
    }
    rows.finish = [&](hid_t file) { attachAxes(file, axisNames, names); };

    const GridCells grid(runtime, options.shape, sizeof(double) * (slots.size() + 2));
    NodePtr records =
        encodedRows(step_, chunkNode(step_, movedToCells(grid), "", [&](const Task& task) { layOut(task, grid); }),
                    slots, [&](Node& /*node*/, int partition) { return grid.sizeOf(partition); });
    // Numbers that are not compressed go straight into the file.
    if (!std::ranges::all_of(
            writers, [](const auto& writer) { return writer.writePath() == hdf5::ColumnWriter::WritePath::direct; }))
      records = stored(step_, records);
    save(records, step_, arguments, stage, [&](const std::string& path) {
      withContext("writing " + file, [&] {
        if (runtime.comm().rank() == 0) createGridFile(path, axes, options_.globalAttributes);
        writeRows(*records, step_, path, writers, rows.shapes, options, &rows);
      });
    });
  }

 private:
  std::span<const GridColumn> variables() const { return std::span(columns_).subspan(axes_.size()); }

  void readRows(ChunkSink sink) const {
    const auto read = [&](ChunkSink pieces) {
      readStored(stored_->runtime().comm(), stored_->slice(stored_->owned()), layout_.dictionaries(), pieces);
    };
    coalesceChunks(read, sink);
  }

  void survey() {
    Comm& comm = stored_->runtime().comm();
    std::vector<CellFindings> findings(columns_.size());
    std::uint64_t ownRows = 0;
    readRows([&](const Chunk& chunk) {
      ownRows += chunk.rows;
      for (std::size_t i = 0; i < columns_.size(); ++i)
        i < axes_.size() ? axes_[i].add(chunk.columns[i], columns_[i].name())
                         : columns_[i].lookAt(chunk.columns[i], findings[i]);
    });
    double cells = 1;
    std::vector<std::string> lengths;
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      axes_[i].finish(comm, layout_.slots()[i], columns_[i].name());
      columns_[i].lookAt(axes_[i].values(), findings[i]);
      cells *= static_cast<double>(axes_[i].values().size());
      lengths.push_back(fmt::format("{} {}", axes_[i].values().size(), columns_[i].name()));
    }
    double rows = 0;
    gatherEach(comm, std::pair(ownRows, findings), [&](const auto& theirs) {
      rows += static_cast<double>(theirs.first);
      for (std::size_t i = 0; i < findings.size(); ++i) findings[i] |= theirs.second[i];
    });
    if (cells > std::max(kSmallGridCells, kMaxCellsPerRow * rows))
      fail("{} rows would make a grid of {}, nearly all empty: round the coordinates first", rows,
           fmt::join(lengths, " x "));
    for (std::size_t i = 0; i < columns_.size(); ++i) columns_[i].decide(findings[i], i < axes_.size(), rows < cells);
  }

  /// Shuffles each row to its cell's owner, as the cell's index and then the variables in their stored form.
  NodePtr movedToCells(const GridCells& grid) {
    const auto numbered = [this](ChunkSink sink) {
      readRows([&](const Chunk& chunk) {
        Column numbers(Type::int64);
        std::fill_n(numbers.allocate<std::int64_t>(chunk.rows), chunk.rows, 0);
        for (std::size_t i = 0; i < axes_.size(); ++i) axes_[i].number(chunk.columns[i], numbers.cells<std::int64_t>());
        Chunk out{.rows = chunk.rows, .columns = {share(std::move(numbers))}};
        for (std::size_t i = axes_.size(); i < columns_.size(); ++i)
          out.columns.emplace_back(columns_[i].store(chunk.columns[i]));
        sink(out);
      });
    };
    const auto fill = [numbered, &grid](Node& node) {
      return scatterChunksToOwners(node, {}, numbered, [&](const Chunk& chunk, std::uint32_t* buckets) {
        std::ranges::transform(std::span(chunk.columns[0].flat()->cells<std::int64_t>(), chunk.rows), buckets,
                               [&](std::int64_t cell) { return grid.getPartition(cell); });
      });
    };
    return derive({.step = step_,
                   .type = &kChunkType,
                   .inputs = {stored_},
                   .partitions = grid.numPartitions(),
                   .role = Role::shuffle,
                   .fill = fill});
  }

  void layOut(const Task& task, const GridCells& grid) const {
    // A row of fill values comes first, and every cell takes that until it is given another.
    Chunk fills{.rows = 1};
    for (const GridColumn& variable : variables()) fills.columns.emplace_back(variable.fill());
    ChunkBuilder given;
    given.append(fills);
    RowNumbers rows(grid.sizeOf(task.partition));
    readStored(task.comm(), task.node.input().slice(task.partition), {}, [&](const Chunk& chunk) {
      auto next = static_cast<std::uint32_t>(given.rows());
      for (const std::int64_t cell : std::span(chunk.columns[0].flat()->cells<std::int64_t>(), chunk.rows)) {
        if (std::exchange(rows[cell - grid.firstOf(task.partition)], next++) != 0) failGivenTwice(grid.indexOf(cell));
      }
      given.append({.rows = chunk.rows, .columns = {chunk.columns.begin() + 1, chunk.columns.end()}});
    });
    forEachTaken(given.view(), rows, given.view().maxRowBytes(),
                 [&](const Chunk& chunk) { passChunk(task.out, chunk); });
  }

  [[noreturn]] void failGivenTwice(const std::vector<std::int64_t>& index) const {
    std::vector<std::string> place;
    place.reserve(axes_.size());
    for (std::size_t i = 0; i < axes_.size(); ++i)
      place.push_back(fmt::format("{} = {}", columns_[i].name(), toString(axes_[i].values().flat()->value(index[i]))));
    fail("the cell at {} is given twice: aggregate its rows, or name another dimension", fmt::join(place, ", "));
  }

  Step step_;
  const NetcdfSaveOptions& options_;
  NodePtr stored_;
  Layout layout_;
  std::vector<AxisIndex> axes_;
  std::vector<GridColumn> columns_;
};

/// The places of the frame's columns, with the dimensions first.
Positions axesFirst(const Frame& frame, const Names& dimensions) {
  if (dimensions.empty()) fail("name the columns that are the grid's dimensions");
  ColumnFinder finder(frame.names);
  Positions order;
  for (const std::string& name : dimensions) {
    const std::size_t column = finder.indexOf(name);
    if (std::ranges::contains(order, column)) fail("the dimension {:?} is named twice", name);
    order.push_back(column);
  }
  for (const std::size_t column : firstPositions(frame.names.size())) {
    if (!std::ranges::contains(std::span(order).first(dimensions.size()), column)) order.push_back(column);
  }
  if (order.size() == dimensions.size()) fail("every column is a dimension, so the grid would have no variable");
  return order;
}

}  // namespace
}  // namespace netcdf

void writeNetcdf(const Frame& frame, const Step& step, const std::string& file, const Names& dimensions,
                 const NetcdfSaveOptions& options) {
  frame.checkNames(step);
  std::vector<std::string> names;
  std::vector<ColumnId> ids;
  withContext(step.text(), [&] {
    if (options.compression != Compression::none && options.compression != Compression::gzip)
      fail("not every netCDF library can read zstd or snappy: compress with gzip");
    for (const std::size_t column : netcdf::axesFirst(frame, dimensions)) {
      names.push_back(frame.names[column]);
      ids.push_back(frame.ids[column]);
    }
    for (const std::string& name : options.attributes | std::views::keys) {
      if (!std::ranges::contains(names, name)) fail("attributes are given for {:?}, which is no column", name);
    }
  });
  const Stream stream = planQuery(frame, ids);
  const std::string arguments =
      fmt::format("the file {:?} with dimensions {} and options {:x}", file, hdf5::listNames(dimensions),
                  hashOf(std::tuple(options.compression, options.attributes, options.globalAttributes)));
  netcdf::GridWriter(step, stream, names, dimensions.size(), options).write(file, arguments);
}

}  // namespace faro::detail
