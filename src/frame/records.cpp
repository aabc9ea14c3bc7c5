#include "faro/frame/data_frame.hpp"
#include "frame/plan/steps.hpp"

// Between frames and datasets.

namespace faro {
namespace {

using namespace detail;

/// Refuses to lose a null or a fraction.
Bound asCell(const Bound& column, CellType cell, const std::string& name) {
  const bool widens = column.isAlwaysNull() || (column.type == Type::int64 && cell.type == Type::float64) ||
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

}  // namespace

NodePtr DataFrame::chunksAs(const std::vector<CellType>& types, const Columns& columns, const Step& step) const {
  const std::vector<Expr> chosen = columns.empty() ? Columns(everyColumn(*plan())) : columns;
  if (chosen.size() != types.size())
    fail("{}: {} type(s) were given for {} column(s)", step.text(), types.size(), chosen.size());
  const Stream stream = plan()->open(needsOf(*plan(), step, chosen));
  std::vector<Bound> cells = bindAll(*plan(), stream, step, chosen);
  withContext(step.text(), [&] {
    for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = asCell(cells[i], types[i], chosen[i].name());
  });
  return evaluated(step, stream.node, textOf(chosen), cells);
}

DataFrame detail::frameOfRecords(const Step& step, const NodePtr& records, const Names& names,
                                 const std::vector<CellType>& types, void (*append)(Batch, Column*)) {
  if (names.size() != types.size())
    fail("{}: {} name(s) were given for records with {} member(s)", step.text(), names.size(), types.size());
  Stream stream;
  for (const CellType& cell : types) stream.slots.emplace_back(Slot{.type = cell.type, .nullable = cell.nullable});
  const auto compute = [=](const Task& task) {
    task.read([&](Batch batch) {
      std::vector<Column> columns;
      columns.reserve(types.size());
      for (const CellType& cell : types) columns.emplace_back(cell.type, batch.count);
      append(batch, columns.data());
      passChunk(task, Chunk(batch.count, shareAll(std::move(columns))));
    });
  };
  stream.node = localStep(step, records, kRecordType<Chunk>, {}, compute, textOf(Columns(names)));
  return DataFrame(std::make_shared<Plan>(records->sharedRuntime(), step, names,
                                          [stream](const Needs& /*needs*/) { return stream; }));
}

}  // namespace faro
