#include <algorithm>
#include <numeric>

#include "core/file.hpp"
#include "faro/frame/data_frame.hpp"
#include "faro/report/describe.hpp"
#include "frame/expr/kernels.hpp"
#include "frame/plan/steps.hpp"
#include "frame/sources.hpp"
#include "frame/text/strings.hpp"

namespace faro {
namespace {

using namespace detail;

std::vector<Row> rowsOf(const PlanPtr& plan, const Step& step) {
  std::vector<Row> rows;
  collectInto(
      plan->open(plan->all()).node, step, kAllRecords, [](std::uint64_t /*chunks*/) {},
      [&](Batch batch) {
        for (const Chunk& chunk : batch.as<Chunk>()) {
          for (std::size_t row = 0; row < chunk.rows; ++row) {
            Row& values = rows.emplace_back();
            for (const ColumnPtr& column : chunk.columns) values.push_back(column->value(row));
          }
        }
      });
  return rows;
}

std::vector<std::int64_t> sizesOf(const PlanPtr& plan, const Step& step) {
  return collected<std::int64_t>(
      localStep(step, plan->open(plan->none()).node, kRecordType<std::int64_t>, {},
                [](const Task& task) {
                  std::int64_t rows = 0;
                  readChunks(task, [&](const Chunk& chunk) { rows += static_cast<std::int64_t>(chunk.rows); });
                  task.out(Batch::of(std::span(&rows, 1)));
                }),
      step);
}

std::string shortened(const std::string& text, std::size_t width) {
  constexpr std::string_view kDots = "...";
  if (width == 0 || lengthOf(text) <= width) return text;
  return width <= kDots.size() ? text.substr(0, bytesOfFirst(text, width))
                               : text.substr(0, bytesOfFirst(text, width - kDots.size())).append(kDots);
}

/// The first line is the header.
std::string gridOf(const std::vector<std::vector<std::string>>& lines, bool alignsRight) {
  std::vector<std::size_t> widths(lines[0].size(), 3);
  for (const auto& line : lines)
    std::ranges::transform(widths, line, widths.begin(),
                           [](std::size_t width, const std::string& cell) { return std::max(width, widthOf(cell)); });
  std::string rule = "+";
  for (const std::size_t width : widths) rule.append(width, '-').append("+");
  std::string text = rule += '\n';
  for (const auto& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      const std::string padding(widths[i] - widthOf(line[i]), ' ');
      text += "|" + (alignsRight ? padding + line[i] : line[i] + padding);
    }
    text += "|\n" + (&line == lines.data() ? rule : "");
  }
  return text + rule;
}

/// Refuses to lose a null or a fraction.
Bound asCell(const Bound& column, CellType cell, const std::string& name) {
  const bool widens = column.isNull() || (column.type == Type::int64 && cell.type == Type::float64) ||
                      (column.type == Type::date && cell.type == Type::timestamp);
  if (column.type != cell.type && !widens)
    fail("{:?} is a {}, not a {}: cast it, or ask for its own type", name, nameOf(column.type), nameOf(cell.type));
  Bound cast = castTo(cell.type, column);
  if (cell.nullable) return cast;
  return {cast, [=](const Scope& scope) {
            ColumnPtr values = cast.evaluate(scope);
            if (values->hasNulls()) fail("{:?} has a null: read it as a std::optional, or filter the nulls out", name);
            return values;
          }};
}

void printOnRoot(const Plan& plan, const std::string& text) {
  if (plan.runtime()->comm().rank() == 0) writeToStandardOutput(text);
}

}  // namespace

std::vector<Field> DataFrame::schema(Site /*site*/) const { return fieldsOf(*plan(), plan()->open(plan()->all())); }

std::int64_t DataFrame::count(Site site) const {
  const std::vector<std::int64_t> sizes = sizesOf(plan(), {"count", site});
  return std::reduce(sizes.begin(), sizes.end());
}

std::vector<Row> DataFrame::collect(Site site) const { return rowsOf(plan(), {"collect", site}); }

int DataFrame::getNumPartitions(Site /*site*/) const { return plan()->open(plan()->none()).node->partitions(); }

std::vector<std::int64_t> DataFrame::partitionSizes(Site site) const {
  return sizesOf(plan(), {"partitionSizes", site});
}

std::string DataFrame::showString(std::int64_t rows, Truncate truncate, Site site) const {
  const Step step{"show", site};
  const std::int64_t shown = std::clamp<std::int64_t>(rows, 0, std::numeric_limits<std::int64_t>::max() - 1);
  const std::vector<Row> found = rowsOf(limitPlan(plan(), step, shown + 1), step);
  const std::size_t width = std::max(0, truncate.width);
  std::vector<std::vector<std::string>> lines(1);
  for (const std::string& name : columns()) lines[0].push_back(printable(name));
  for (const Row& row : std::span(found).first(std::min<std::size_t>(found.size(), shown))) {
    lines.emplace_back();
    for (const Value& value : row) lines.back().push_back(shortened(printable(toString(value)), width));
  }
  return gridOf(lines, width > 0) +
         (std::ssize(found) > shown ? fmt::format("only showing top {} row{}\n", shown, shown == 1 ? "" : "s") : "\n");
}

std::string DataFrame::schemaString(Site site) const {
  std::string text = "root\n";
  for (const Field& field : schema(site))
    text += fmt::format(" |-- {}: {} (nullable = true)\n", printable(field.name), nameOf(field.type));
  return text + "\n";
}

void DataFrame::show(std::int64_t rows, Truncate truncate, Site site) const {
  printOnRoot(*plan(), showString(rows, truncate, site));
}

void DataFrame::printSchema(Site site) const { printOnRoot(*plan(), schemaString(site)); }

std::string DataFrame::explain(Site /*site*/) const { return explainPlan(plan()->open(plan()->all()).node); }

std::string DataFrame::describePartitions(Site site) const {
  return describeSizes(*plan()->runtime(), sizesOf(plan(), {"describePartitions", site}));
}

void DataFrame::writeCsv(const std::string& path, const CsvSaveOptions& options, Site site) const {
  detail::writeCsv(plan(), {"writeCsv", site}, path, options);
}

void DataFrame::printCsv(const CsvSaveOptions& options, Site site) const {
  detail::printCsv(plan(), {"printCsv", site}, options);
}

void DataFrame::writeHdf5(const std::string& file, const std::string& group, const Hdf5SaveOptions& options,
                          Site site) const {
  writeHdf5Table(plan(), {"writeHdf5", site}, file, group.empty() ? "/" : group, options);
}

NodePtr DataFrame::chunksAs(const std::vector<CellType>& types, const Columns& columns, const Step& step) const {
  const std::vector<Expr> chosen = columns.empty() ? Columns(everyColumn(*plan())) : columns;
  if (chosen.size() != types.size())
    fail("{}: {} type(s) were given for {} column(s)", step.text(), types.size(), chosen.size());
  const Stream stream = plan()->open(needsOf(*plan(), step, chosen));
  std::vector<Bound> cells = bindAll(*plan(), stream, step, chosen);
  withContext(step.text(), [&] {
    for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = asCell(cells[i], types[i], chosen[i].name());
  });
  return mapChunks(step, stream.node, textOf(chosen),
                   [cells](const Chunk& chunk) { return Chunk(chunk.rows, evaluateAll(cells, chunk)); });
}

DataFrame detail::frameOfRecords(const Step& step, const NodePtr& records, const Names& names,
                                 const std::vector<CellType>& types, void (*append)(Batch, Column*)) {
  if (names.size() != types.size())
    fail("{}: {} name(s) were given for records with {} member(s)", step.text(), names.size(), types.size());
  Stream stream;
  for (const CellType& cell : types) stream.slots.emplace_back(Slot{.type = cell.type, .nullable = cell.nullable});
  stream.node = localStep(step, records, kRecordType<Chunk>, {}, [=](const Task& task) {
    task.read([&](Batch batch) {
      std::vector<Column> columns;
      columns.reserve(types.size());
      for (const CellType& cell : types) columns.emplace_back(cell.type, batch.count);
      append(batch, columns.data());
      passChunk(task, Chunk(batch.count, shareAll(std::move(columns))));
    });
  });
  return DataFrame(std::make_shared<Plan>(records->sharedRuntime(), step, names,
                                          [stream](const Needs& /*needs*/) { return stream; }));
}

}  // namespace faro
