#include <bit>
#include <cmath>
#include <memory>
#include <utility>

#include "frame/column/row_set.hpp"
#include "frame/hdf5_table.hpp"
#include "frame/physical/file_scan.hpp"
#include "frame/text/dates.hpp"
#include "frame/text/value_text.hpp"
#include "io/hdf5/numbers.hpp"
#include "io/hdf5/table.hpp"
#include "io/hdf5_columns.hpp"
#include "io/saved/table_folder.hpp"

namespace faro::detail {
namespace {

using hdf5::TableColumn;

/// One column's cells in a run of rows.
struct Cells {
  const char* first;
  std::size_t stride;
  std::size_t count;

  const char* at(std::size_t index) const { return first + (index * stride); }
};

/// Where a column's cells are among the runs that are read.
struct Place {
  std::size_t column;
  std::size_t run;
  std::size_t offset;  ///< in bytes, within each row
};

/// The HDF5 reads that some columns need. The members of a compound share one read, as do the elements of an array. If
/// a dataset has null markers, they are the next read.
struct Reads {
  Reads(const std::vector<TableColumn>& columns, const std::vector<std::size_t>& chosen, bool nullsMayBeAbsent)
      : mayLackNulls(nullsMayBeAbsent) {
    std::map<std::pair<std::string, std::string>, Place> starts;  // where each member of each dataset starts
    std::size_t end = 0;                                          // the end of the last member within its row
    for (const std::size_t index : chosen) {
      const TableColumn& column = columns[index];
      const Type type = typeInHdf5(typeNamed(column.type));
      const std::size_t cellBytes = withCell(type, [](auto cell) { return sizeof cell; });
      const auto [entry, isNew] = starts.try_emplace({column.dataset, column.field});
      Place& start = entry->second;
      if (isNew) {
        const bool joins = column.rowIsCompound && !datasets.empty() && datasets.back().dataset == column.dataset;
        add(column, type, joins);
        start.run = datasets.size() - (column.nulls.empty() ? 1 : 2);
        start.offset = joins ? end : 0;
        end = start.offset + (cellBytes * std::max<std::size_t>(1, column.width));
      }
      places.push_back({.column = index, .run = start.run, .offset = start.offset + (column.element * cellBytes)});
    }
  }

  void add(const TableColumn& column, Type type, bool joins) {
    Shape shape = shapeFor(type);
    if (column.width > 0)
      shape = {
          .form = Shape::Form::array, .bytes = shape.bytes * column.width, .length = column.width, .parts = {shape}};
    if (!joins) {
      datasets.push_back({.dataset = column.dataset,
                          .fields = {},
                          .shape = column.rowIsCompound ? Shape{.form = Shape::Form::members} : shape,
                          .inTable = true,
                          .isFaros = column.isFaros});
    }
    if (!column.field.empty()) datasets.back().fields.push_back(column.field);
    if (column.rowIsCompound) datasets.back().shape.parts.push_back(shape);
    if (!column.nulls.empty())
      datasets.push_back({.dataset = column.nulls,
                          .fields = {},
                          .shape = shapeOf<std::int8_t>(),
                          .isFaros = true,
                          .zerosIfAbsent = mayLackNulls});
  }

  bool mayLackNulls;
  std::vector<Hdf5Column> datasets;
  std::vector<Place> places;
};

Positions readableIn(const std::vector<TableColumn>& columns) {
  Positions readable = firstPositions(columns.size());
  std::erase_if(readable, [&](std::size_t index) { return !columns[index].problem.empty(); });
  return readable;
}

Column pandasTimesFrom(const TableColumn& source, Type type, const Cells run) {
  constexpr std::int64_t kNotATime = std::numeric_limits<std::int64_t>::min();
  const std::int64_t unit = type == Type::nanoTimestamp ? 1 : kNanosPerMicro;
  Column column(type, run.count);
  for (std::size_t row = 0; row < run.count; ++row) {
    const auto ticks = loadRaw<std::int64_t>(run.at(row));
    std::int64_t cell = ticks / unit;
    if (ticks == kNotATime) {
      column.pushNull();
    } else if (source.nanosPerTick < unit ? ticks % unit != 0
                                          : __builtin_mul_overflow(ticks, source.nanosPerTick / unit, &cell)) {
      fail("the column {:?} has a time that cannot be held in whole microseconds", source.name);
    } else {
      column.push(cell);
    }
  }
  return column;
}

template <class Cell>
bool isMissing(Cell cell, Type type, bool nanIsNull) {
  if constexpr (std::is_same_v<Cell, double>) {
    return nanIsNull ? std::isnan(cell)
                     : std::bit_cast<std::uint64_t>(cell) == std::bit_cast<std::uint64_t>(hdf5::kMissingReal);
  } else {
    return std::cmp_equal(cell, type == Type::uint64 ? cellOfUnsigned(hdf5::kMissingUnsigned) : hdf5::kMissingLong);
  }
}

/// The column may borrow the run's cells.
Column columnFrom(const TableColumn& source, Type type, const Cells run, const char* nulls) {
  if (source.nanosPerTick != 0) return pandasTimesFrom(source, type, run);
  Column column(type);
  if (typeInHdf5(type) != type) {
    for (std::size_t row = 0; row < run.count; ++row) {
      const auto text = loadRaw<std::string_view>(run.at(row));
      const std::optional<Value> value = nulls != nullptr && nulls[row] != 0 ? Value() : readValue(type, text);
      if (!value) fail("the column {:?} has {:?}, which is not a {}", source.name, text, nameOf(type));
      column.pushValue(*value);
    }
    return column;
  }
  withCell(type, [&]<class Cell>(Cell) {
    const auto cellAt = [run](std::size_t row) { return loadRaw<Cell>(run.at(row)); };
    std::optional<RowSet> present;
    if (nulls != nullptr) present = RowSet::where(run.count, [nulls](std::size_t row) { return nulls[row] == 0; });
    if constexpr (!std::is_arithmetic_v<Cell> || std::is_same_v<Cell, bool>) {
      if (present) {
        column.fill<Cell>(run.count, [=](std::size_t row) { return nulls[row] == 0 ? cellAt(row) : Cell(); });
      } else {
        column.fill<Cell>(run.count, cellAt);
      }
    } else {
      if (type == Type::uint64) {
        column.fill<Cell>(run.count, [=](std::size_t row) {
          return static_cast<Cell>(cellOfUnsigned(static_cast<std::uint64_t>(cellAt(row))));
        });
      } else if (run.stride == sizeof(Cell)) {
        column.borrow<Cell>({reinterpret_cast<const Cell*>(run.first), run.count});
      } else {
        column.fill<Cell>(run.count, cellAt);
      }
      if (source.hasFills) {
        const RowSet valid =
            RowSet::where(run.count, [=, cells = column.cells<Cell>(), nanIsNull = source.nanIsNull](std::size_t row) {
              return !isMissing(cells[row], type, nanIsNull);
            });
        present = present ? *present & valid : valid;
        column.copyBorrowed();  // the reader may return these rows again, so their fill values must stay intact
      }
      if (present) (~*present).forEach([cells = column.cells<Cell>()](std::size_t row) { cells[row] = 0; });
    }
    if (present) present->markPresent(column);
  });
  return column;
}

/// Passes on the columns at some places of the runs, as chunks.
void passRuns(std::span<const Run> runs, const std::vector<TableColumn>& columns, std::span<const Place> places,
              ColumnScan& wanted, Comm& comm, Sink sink) {
  std::vector<Type> types;
  for (const Place& place : places) types.push_back(typeNamed(columns[place.column].type));
  for (std::size_t first = 0; first < runs[0].count; first += kChunkRows) {
    const std::size_t rows = std::min(kChunkRows, runs[0].count - first);
    const auto read = [&](std::size_t index) -> Vector {
      const auto [column, run, offset] = places[index];
      const std::size_t stride = runs[run].bytes.size() / runs[run].count;
      const Cells cells{.first = runs[run].bytes.data() + (first * stride) + offset, .stride = stride, .count = rows};
      const char* nulls = columns[column].nulls.empty() ? nullptr : runs[run + 1].bytes.data() + first;
      return share(columnFrom(columns[column], types[index], cells, nulls));
    };
    wanted.pass(rows, read, [&](const Chunk& chunk) { passChunk(sink, chunk); });
    comm.poll(Clock::now());
  }
}

class Hdf5Table final : public Table {
 public:
  Hdf5Table(std::shared_ptr<Runtime> runtime, const Step& step, Hdf5Survey survey, hdf5::Table table)
      : runtime_(std::move(runtime)), step_(step), survey_(std::move(survey)), table_(std::move(table)) {
    for (const TableColumn& column : table_.columns) names_.push_back(column.name);
  }

  const std::vector<std::string>& names() const { return names_; }

  /// Restores the partitioning of a saved frame, which has one part for each partition.
  void takePartitioner(const TableManifest& manifest) {
    if (manifest.keys.empty() || manifest.partitioning.kind == StoredPartitioning::Kind::none) return;
    std::vector<Type> types;
    types.reserve(manifest.keys.size());
    for (const std::size_t key : manifest.keys) types.push_back(typeNamed(table_.columns.at(key).type));
    partitioning_ = {.columns = manifest.keys,
                     .placement = std::make_shared<HashKeyPlacement>(survey_.plan.partitions)};
    if (manifest.partitioning.kind != StoredPartitioning::Kind::hash)
      partitioning_->placement =
          RangeKeyPlacement::loaded(survey_.plan.partitions, types, manifest.partitioning.bounds);
  }

  std::optional<PartitionedBy<std::size_t>> partitioning() const override { return partitioning_; }

  Slots slotsOf(const Positions& columns) override {
    Slots slots;
    for (const std::size_t index : columns) {
      const TableColumn& column = table_.columns[index];
      if (!column.problem.empty())
        fail("{}: the column {:?} {}, or select the other columns", step_.text(), column.name, column.problem);
      slots.push_back({.type = typeNamed(column.type),
                       .nullable = column.nullable(),
                       .stored = std::make_shared<StoredForm>(column.stored)});
    }
    return slots;
  }

  /// If no column is wanted, the first readable one is read to count the rows.
  NodePtr scan(const ScanRequest& request) override {
    const ColumnScan& wanted = request.wanted;
    const Positions& columns = wanted.columns();
    const Reads reads(table_.columns, columns.empty() ? Positions{readableIn(table_.columns)[0]} : columns, true);
    const auto decode = [wanted, all = table_.columns, places = reads.places](Comm& comm, NextColumns next, Sink sink) {
      ColumnScan own = wanted;
      for (std::span<const Run> runs = next(); !runs.empty(); runs = next())
        passRuns(runs, all, places, own, comm, sink);
    };
    return std::make_shared<Node>(
        runtime_, fileScanRecipe(step_, hdf5Source(survey_, reads.datasets, false, decode), names_, columns));
  }

  /// The row count is exact, but a compressed file's size does not bound the size of its text.
  Estimate estimate() const override {
    std::uint64_t rows = 0;
    for (const Split& split : survey_.plan.splits) rows += split.end - split.begin;
    const std::optional<std::uint64_t> bytes = table_.isContiguous ? sizeOfFiles(survey_.files) : std::nullopt;
    return Estimate::ofRows(rows, bytes ? static_cast<double>(*bytes) : Estimate::kUnbounded);
  }

 private:
  std::shared_ptr<Runtime> runtime_;
  Step step_;
  Hdf5Survey survey_;
  hdf5::Table table_;
  std::vector<std::string> names_;
  std::optional<PartitionedBy<std::size_t>> partitioning_;
};

/// Collective. Surveys the files, and finds one schema that fits them all.
std::pair<Hdf5Survey, hdf5::Table> surveyTable(Runtime& runtime, const Paths& paths, const std::string& name,
                                               const std::string& arguments, bool skipMissing) {
  const auto describe = [&](hdf5::OpenFile& file) {
    try {
      return hdf5::describeTable(file, name);
    } catch (const Error& error) {
      if (skipMissing || paths == Paths(file.path()) || !hdf5::lacksTable(file, name)) throw;
      fail("{}; {{.skipMissing = true}} leaves out the files that lack the table", error.what());
    }
  };
  hdf5::Table table;
  std::string source;  // the file in which the table was first found
  const auto widen = [&](const hdf5::Table& other, const std::string& path) {
    if (table.columns.empty()) std::tie(table, source) = std::pair(other, path);
    if (!other.columns.empty() && !widenColumns(table.columns, other.columns))
      fail("the table {:?} in {} has other columns or types than in {}", name, path, source);
    table.isContiguous &= other.isContiguous;
  };
  const auto datasetsIn = [&](hdf5::OpenFile& file, const std::string& firstPath) {
    if (table.columns.empty() && file.path() != firstPath && !skipMissing) {
      hdf5::OpenFile first(firstPath);
      widen(describe(first), firstPath);
    }
    if (skipMissing && hdf5::lacksTable(file, name)) return std::vector<Hdf5Column>();
    const hdf5::Table own = describe(file);
    widen(own, file.path());
    return Reads(own.columns, readableIn(own.columns), false).datasets;
  };
  Hdf5Survey survey = surveyHdf5(runtime, paths, arguments, datasetsIn, {});
  using Found = std::pair<hdf5::Table, std::string>;
  Found mine(std::move(table), source);
  std::tie(table, source) = fromRoot<Found>(runtime.comm(), [&] { return mine; });
  // A rank sends its columns only if they differ from the root's.
  if (survey.files.size() > 1) {
    if (equalKeys(mine.first.columns, table.columns)) mine = {};
    gatherEach(runtime.comm(), mine, [&](const Found& theirs) { widen(theirs.first, theirs.second); });
  }
  if (table.columns.empty()) fail("none of the {} file(s) has the table {:?}", survey.files.size(), name);
  return {std::move(survey), std::move(table)};
}

}  // namespace

Frame hdf5TableFrame(const std::shared_ptr<Runtime>& runtime, const Step& step, const Paths& paths,
                     const std::string& name, const Hdf5TableOptions& options) {
  const std::string arguments = fmt::format("with the table {:?}{}", name, options.skipMissing ? " where it is" : "");
  const auto found = lookTogether(*runtime, step, paths, arguments, 0,
                                  [&] { return surveyTable(*runtime, paths, name, arguments, options.skipMissing); });
  const auto table = std::make_shared<Hdf5Table>(runtime, step, found.first, found.second);
  return Frame::of(runtime, step, table, table->names(), {.inputs = digestOf(found.first.files)});
}

Frame savedTableFrame(const std::shared_ptr<Runtime>& runtime, const Step& step, const std::string& folder) {
  const auto [manifest, survey] = openTableFolder(*runtime, step, folder);
  const auto describe = [&] {
    const hdf5::Quiet quiet;
    hdf5::OpenFile first(survey.files[0].path);
    return hdf5::describeTable(first, manifest.rows == kFrameRows ? "/" : kSavedRecords);
  };
  const auto columns = lookTogether(*runtime, step, folder, "for its columns", 0,
                                    [&] { return fromRoot<hdf5::Table>(runtime->comm(), describe); });
  const auto table = std::make_shared<Hdf5Table>(runtime, step, Hdf5Survey{survey}, columns);
  table->takePartitioner(manifest);
  return Frame::of(runtime, step, table, table->names(), {.inputs = digestOf(survey.files)});
}

}  // namespace faro::detail
