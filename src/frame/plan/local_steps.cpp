#include "faro/core/index_sort.hpp"
#include "faro/ops/layout.hpp"
#include "faro/ops/local.hpp"
#include "frame/column_names.hpp"
#include "frame/plan/steps.hpp"

namespace faro::detail {
namespace {

/// A stream whose column `indices[i]` is `expressions[i]`.
Stream projected(const Step& step, const Stream& input, std::size_t width, const std::vector<std::size_t>& indices,
                 const std::vector<Bound>& expressions, std::string arguments = "") {
  Stream stream{.node = nullptr, .slots = Slots(width)};
  for (std::size_t i = 0; i < indices.size(); ++i) stream.slots[indices[i]] = expressions[i];
  stream.node = mapChunks(step, input.node, std::move(arguments), [=](const Chunk& chunk) {
    Chunk out(chunk.rows, std::vector<ColumnPtr>(width));
    for (std::size_t i = 0; i < indices.size(); ++i) out.columns[indices[i]] = expressions[i](chunk);
    return out;
  });
  return stream;
}

/// Drops the columns that are not needed, before a step that would copy them.
Stream narrowed(const Step& step, const Stream& input, const Needs& needs) {
  std::vector<Bound> columns;
  for (const std::size_t index : indicesOf(needs)) columns.push_back(boundColumn(index, *input.slots[index]));
  Stream stream = projected(step, input, needs.size(), indicesOf(needs), columns);
  stream.label = input.label;
  return stream;
}

NodePtr firstRows(const Step& step, const NodePtr& input, std::size_t rows, std::string arguments = "") {
  struct Enough : Interrupt {};
  const auto compute = [rows](const Task& task) {
    std::size_t left = rows;
    try {
      if (left == 0) return;
      readChunks(task, [&](const Chunk& chunk) {
        const std::size_t count = std::min(left, chunk.rows);
        passChunk(task, count == chunk.rows ? chunk : chunk.take(firstIndices(count)));
        left -= count;
        if (left == 0) throw Enough();
      });
    } catch (const Enough&) {
      if (left > 0) throw;  // it is from a later limit
    }
  };
  return localStep(step, input, kRecordType<Chunk>, {}, compute, std::move(arguments));
}

}  // namespace

std::vector<Expr> everyColumn(const Plan& plan) { return Columns(plan.names()); }

PlanPtr selectPlan(const PlanPtr& input, const Step& step, const std::vector<Expr>& columns) {
  needsOf(*input, step, columns);
  std::vector<std::string> names;
  std::vector<std::optional<std::size_t>> sources;
  for (const Expr& column : columns) {
    names.push_back(column.name());
    sources.push_back(column.term().kind == Expr::Kind::column ? findColumn(input->names(), column.term().name)
                                                               : std::nullopt);
  }
  const std::string text = textOf(columns);
  return Plan::after(input, step, text, names, [=](const Needs& needs) {
    std::vector<Expr> used;
    for (const std::size_t index : indicesOf(needs)) used.push_back(columns[index]);
    const Stream source = input->open(needsOf(*input, step, used));
    Stream stream = projected(step, source, needs.size(), indicesOf(needs), bindAll(*input, source, step, used), text);
    stream.label = carried(source.label, sources);
    return stream;
  });
}

PlanPtr filterPlan(const PlanPtr& input, const Step& step, const Expr& condition) {
  needsOf(*input, step, {condition});
  const std::string text = textOf({condition});
  return Plan::after(input, step, text, input->names(), [=](const Needs& needs) {
    Stream stream = input->open(needsOf(*input, step, {condition}, needs));
    Bound test = bindAll(*input, stream, step, {condition})[0];
    withContext(step.text(), [&] { test = asCondition(test); });
    for (std::size_t i = 0; i < needs.size(); ++i) stream.slots[i] = needs[i] ? stream.slots[i] : std::nullopt;
    stream.node = mapChunks(step, stream.node, text, [=](Chunk& chunk) {
      const ColumnPtr holds = test(chunk);
      const std::vector<std::uint32_t> kept = rowsWhere(*holds);
      for (std::size_t i = 0; i < needs.size(); ++i) chunk.columns[i] = needs[i] ? chunk.columns[i] : nullptr;
      return kept.size() == chunk.rows ? chunk : chunk.take(kept);
    });
    return stream;
  });
}

PlanPtr fillPlan(const PlanPtr& input, const Step& step, const Value& value) {
  const std::string text = textOf({Expr(value)});
  return Plan::after(input, step, text, input->names(), [=](const Needs& needs) {
    const Stream source = input->open(needs);
    const Bound filler = boundConstant(value);
    std::vector<Bound> columns;
    for (const std::size_t index : indicesOf(needs)) {
      const Bound column = boundColumn(index, *source.slots[index]);
      const bool suits = column.type == filler.type || (column.type == Type::float64 && filler.type == Type::int64);
      columns.push_back(suits ? boundCall("coalesce", {column, filler}) : column);
    }
    return projected(step, source, needs.size(), indicesOf(needs), columns, text);
  });
}

PlanPtr limitPlan(const PlanPtr& input, const Step& step, std::int64_t rows) {
  if (rows < 0) fail("{}: the number of rows cannot be negative, but is {}", step.text(), rows);
  const std::string text = fmt::format("the first {}", rows);
  return Plan::after(input, step, text, input->names(), [=](const Needs& needs) {
    const Stream source = narrowed(step, input->openFirst(needs, rows), needs);
    return Stream{.node = firstRows(step, coalesced(step, firstRows(step, source.node, rows), 1), rows, text),
                  .slots = source.slots};
  });
}

PlanPtr cachePlan(const PlanPtr& input, const Step& step) {
  return Plan::after(input, step, "", input->names(), [=](const Needs& /*needs*/) {
    Stream stream = input->open(input->all());
    stream.node = stored(step, stream.node);
    return stream;
  });
}

PlanPtr coalescePlan(const PlanPtr& input, const Step& step, int partitions) {
  return Plan::after(input, step, "", input->names(), [=](const Needs& needs) {
    Stream stream = narrowed(step, input->open(needs), needs);
    if (partitions < stream.node->partitions()) stream.label.reset();
    stream.node = coalesced(step, stream.node, partitions);
    return stream;
  });
}

PlanPtr unionPlan(const PlanPtr& first, const PlanPtr& second, const Step& step) {
  const std::vector<std::string>& names = first->names();
  checkSameWidth(*first, *second, step);
  const PlanPtr aligned = selectPlan(second, step, everyColumn(*first));
  const PlanPtr plan = Plan::after(first, aligned, step, "", names, [=](const Needs& needs) {
    const std::array sources = {first->open(needs), aligned->open(needs)};
    std::array<std::vector<Bound>, 2> columns;
    for (const std::size_t index : indicesOf(needs)) {
      Bound& a = columns[0].emplace_back(boundColumn(index, *sources[0].slots[index]));
      Bound& b = columns[1].emplace_back(boundColumn(index, *sources[1].slots[index]));
      // Text such as 007 would not survive as a number.
      const bool bothEmpty = a.isAlwaysNull() && b.isAlwaysNull();
      if ((a.type == Type::string && !a.isAlwaysNull()) || (b.type == Type::string && !b.isAlwaysNull()))
        std::tie(a, b) = std::pair(castTo(Type::string, a), castTo(Type::string, b));
      withContext(fmt::format("{}: the column {:?}", step.text(), first->names()[index]), [&] { unify({&a, &b}); });
      a.nullable |= b.nullable;
      a.addOrigins(b);
      a.onlyNulls = bothEmpty;
    }
    Stream stream = projected(step, sources[0], needs.size(), indicesOf(needs), columns[0]);
    stream.node =
        united(step, stream.node, projected(step, sources[1], needs.size(), indicesOf(needs), columns[1]).node);
    return stream;
  });
  plan->bytes = first->bytes && second->bytes ? std::optional(*first->bytes + *second->bytes) : std::nullopt;
  return plan;
}

}  // namespace faro::detail
