#include <cmath>
#include <cstring>

#include "frame/hdf5_table.hpp"
#include "io/hdf5/files.hpp"
#include "io/hdf5/table.hpp"
#include "io/hdf5_columns.hpp"

namespace faro::detail {
namespace {

using hdf5::TableColumn;

/// The elements of an array are columns side by side, and are read together.
bool sharesRead(const std::vector<TableColumn>& columns, const std::vector<std::size_t>& chosen, std::size_t at) {
  if (at == 0) return false;
  const TableColumn& column = columns[chosen[at]];
  return column.width > 1 && chosen[at] - chosen[at - 1] <= column.element;
}

/// The datasets behind some columns, each followed by its nulls if it has any.
std::vector<Hdf5Column> datasetsOf(const std::vector<TableColumn>& columns, const std::vector<std::size_t>& chosen) {
  std::vector<Hdf5Column> datasets;
  for (std::size_t at = 0; at < chosen.size(); ++at) {
    if (sharesRead(columns, chosen, at)) continue;
    const TableColumn& column = columns[chosen[at]];
    Shape shape = shapeFor(typeNamed(column.type));
    if (column.width > 0)
      shape = {
          .form = Shape::Form::array, .bytes = shape.bytes * column.width, .length = column.width, .parts = {shape}};
    datasets.push_back(
        {.dataset = column.dataset, .fields = column.field.empty() ? Names() : Names(column.field), .shape = shape});
    if (!column.nulls.empty()) datasets.push_back({.dataset = column.nulls, .fields = {}, .shape = shapeOf<bool>()});
  }
  return datasets;
}

ColumnPtr columnFrom(const TableColumn& source, Type type, const Run& run, const char* nulls) {
  Column column(type);
  const std::size_t width = std::max<std::size_t>(1, source.width);
  withCell(type, [&]<class Cell>(Cell) {
    const auto present = [nulls](std::size_t row) { return nulls == nullptr || nulls[row] == 0; };
    if constexpr (std::is_same_v<Cell, std::string_view>) {
      column.fillText(run.count, run.bytes.size(),
                      [=, in = Reader(run.bytes), chosen = source.element](std::size_t row, char* to) mutable {
                        for (std::size_t element = 0; element < chosen; ++element) in.text();
                        Cell text = in.text();
                        for (std::size_t element = chosen + 1; element < width; ++element) in.text();
                        if (!present(row)) text = {};
                        copyBytes(to, text);
                        return text.size();
                      });
    } else if (!std::is_same_v<Cell, bool> && width == 1 && nulls == nullptr) {
      std::memcpy(column.allocate<Cell>(run.count), run.bytes.data(), run.bytes.size());
    } else {
      const char* from = run.bytes.data() + (source.element * sizeof(Cell));
      column.fill<Cell>(run.count, [=](std::size_t row) {
        return present(row) ? loadRaw<Cell>(from + (row * width * sizeof(Cell))) : Cell();
      });
    }
  });
  for (std::size_t row = 0; nulls != nullptr && row < run.count; ++row) {
    if (nulls[row] != 0) column.setNull(row);
  }
  for (std::size_t row = 0; source.hasFills && row < run.count; ++row) {
    if (double& cell = column.cells<double>()[row]; std::isnan(cell)) {
      cell = 0;
      column.setNull(row);
    }
  }
  return share(std::move(column));
}

}  // namespace

PlanPtr hdf5TablePlan(const std::shared_ptr<Runtime>& runtime, const Step& step, const Paths& paths,
                      const std::string& name) {
  const auto look = [&](const std::vector<InputFile>& files) {
    const hdf5::Quiet quiet;
    const hdf5::Handle first = hdf5::openToRead(files.front().path);  // which makes opening it again cheap
    hdf5::Table table = hdf5::describeTable(files.front().path, name);
    // Whether a column has nulls may differ from file to file, so each must agree with the first.
    for (const InputFile& file : std::span(files).subspan(1)) {
      if (!equalKeys(hdf5::describeTable(file.path, name).columns, table.columns))
        fail("the table {:?} in {} has other columns, types or nulls than in {}", name, file.path, files.front().path);
    }
    const std::vector<Hdf5Column> datasets = datasetsOf(table.columns, indicesOf(Needs(table.columns.size(), true)));
    return std::pair(surveyHdf5(*runtime, files, datasets, {}), table);
  };
  const auto found = lookFromRoot(*runtime, step, paths, fmt::format("with the table {:?}", name), 0, look);
  std::vector<std::string> names;
  names.reserve(found.second.columns.size());
  for (const TableColumn& column : found.second.columns) names.push_back(column.name);

  auto plan = std::make_shared<Plan>(
      runtime, step, names, [=, survey = found.first, columns = found.second.columns](const Needs& needs) {
        std::vector<std::size_t> chosen = indicesOf(needs);
        if (chosen.empty()) chosen = {0};
        Stream stream{.node = nullptr, .slots = Slots(needs.size())};
        for (const std::size_t index : chosen)
          stream.slots[index] = {.type = typeNamed(columns[index].type), .nullable = columns[index].nullable()};
        const auto decode = [=, slots = stream.slots](Comm& comm, NextColumns next, Sink sink) {
          for (std::span<const Run> runs = next(); !runs.empty(); runs = next()) {
            Chunk chunk(runs[0].count, std::vector<ColumnPtr>(slots.size()));
            for (std::size_t at = 0, run = 0, next = 0; at < chosen.size(); ++at) {
              const TableColumn& column = columns[chosen[at]];
              const bool hasMarks = !column.nulls.empty();
              if (!sharesRead(columns, chosen, at)) run = std::exchange(next, next + (hasMarks ? 2 : 1));
              chunk.columns[chosen[at]] = columnFrom(column, slots[chosen[at]]->type, runs[run],
                                                     hasMarks ? runs[run + 1].bytes.data() : nullptr);
            }
            sink(Batch::of(std::span(&chunk, 1)));
            comm.poll(Clock::now());
          }
        };
        stream.node = std::make_shared<Node>(
            runtime,
            readerOf(step, kRecordType<Chunk>, hdf5Source(survey, datasetsOf(columns, chosen), false, decode)));
        return stream;
      });
  if (found.second.isContiguous) plan->bytes = sizeOfFiles(found.first.files);
  return plan;
}

}  // namespace faro::detail
