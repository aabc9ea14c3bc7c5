#include <algorithm>
#include <map>

#include "faro/ops/local.hpp"
#include "frame/plan/key_check.hpp"
#include "frame/plan/merge_states.hpp"
#include "frame/plan/steps.hpp"

namespace faro::detail {
namespace {

struct Aggregate {
  std::string function;
  Bound input;
  std::string name;      // of the input, for messages
  std::string identity;  // of the input

  bool isDistinct() const { return function == "count_distinct"; }
};

/// The same only for the same formula. Its text is not, since a column may be called 1.
std::string identityOf(const Expr& formula) {
  const Expr::Term& term = formula.term();
  std::string identity =
      fmt::format("{} {:?} {} {:?}(", static_cast<int>(term.kind), term.name, term.value.index(), toString(term.value));
  for (const Expr& argument : term.arguments) identity += identityOf(argument);
  return identity + ")";
}

std::vector<Bound> columnsFrom(const Stream& stream, std::size_t first, std::size_t end) {
  std::vector<Bound> columns;
  for (; first < end; ++first) columns.push_back(boundColumn(first, *stream.slots[first]));
  return columns;
}

/// Each cell `copies` times in a row. If `only` names a copy, the others are null.
ColumnPtr withCopies(const Column& column, std::size_t copies, std::optional<std::size_t> only) {
  Column out(column.type(), column.size() * copies);
  withCell(column.type(), [&]<class Cell>(Cell) {
    for (std::size_t row = 0; row < column.size(); ++row) {
      for (std::size_t copy = 0; copy < copies; ++copy)
        column.isNull(row) || only.value_or(copy) != copy ? out.pushNull() : out.push(column.get<Cell>(row));
    }
  });
  return share(std::move(out));
}

/// Evaluates the keys and the inputs, into a stream of those alone. For several distinct counts each row is given
/// once for each, with the others' inputs null. The plain aggregates' inputs go with the first.
Stream inputsOf(const Step& step, const Stream& source, const std::vector<Bound>& keys,
                std::vector<Aggregate>& aggregates, const std::string& text) {
  const std::size_t copies = std::max<std::size_t>(1, std::ranges::count_if(aggregates, &Aggregate::isDistinct));
  std::vector<Bound> columns = keys;
  std::vector<std::size_t> copyOf;
  Stream stream{.node = nullptr, .slots = {keys.begin(), keys.end()}};
  std::map<std::string, Bound> known;  // so that sum(x) and max(x) evaluate x once
  for (std::size_t distinct = 0; Aggregate & aggregate : aggregates) {
    if (copies == 1 && known.contains(aggregate.identity)) {
      aggregate.input = known.at(aggregate.identity);
      continue;
    }
    Slot slot{.type = aggregate.input.type, .nullable = aggregate.input.nullable || copies > 1};
    slot.addOrigins(aggregate.input);
    copyOf.push_back(aggregate.isDistinct() ? distinct++ : 0);
    stream.slots.emplace_back(slot);
    columns.push_back(std::exchange(aggregate.input, boundColumn(columns.size(), slot)));
    known.emplace(aggregate.identity, aggregate.input);
  }
  const auto compute = [=, keyCount = keys.size()](const Task& task) {
    readChunks(task, [&](const Chunk& chunk) {
      Chunk out(chunk.rows * copies, evaluateAll(columns, chunk));
      for (std::size_t i = 0; copies > 1 && i < columns.size(); ++i) {
        const std::optional<std::size_t> only = i < keyCount ? std::nullopt : std::optional(copyOf[i - keyCount]);
        out.columns[i] = withCopies(*out.columns[i], copies, only);
      }
      passChunk(task, std::move(out));
    });
  };
  stream.node = derive({.step = step,
                        .type = &kRecordType<Chunk>,
                        .inputs = {source.node},
                        .arguments = text,
                        .compute = compute,
                        .spans = true});
  stream.label = carried(source.label, keys);
  return stream;
}

void checkInferredTypes(const Step& step, std::vector<Bound> keys, const std::vector<Aggregate>& aggregates) {
  std::vector<Bound> ordered;
  for (const Aggregate& aggregate : aggregates) {
    if (aggregate.isDistinct()) keys.push_back(aggregate.input);
    if (aggregate.function == "min" || aggregate.function == "max") ordered.push_back(aggregate.input);
  }
  checkOrder(ordered);
  checkKeys(keys, step);
}

/// The keys' columns, and then the aggregates'.
Stream aggregatedStream(const Step& step, const Stream& source, const std::vector<Bound>& keys,
                        std::vector<Aggregate> aggregates, const std::string& text) {
  checkInferredTypes(step, keys, aggregates);
  Stream stream = inputsOf(step, source, keys, aggregates, text);
  std::vector<Bound> groups = columnsFrom(stream, 0, keys.size());
  States states(keys.empty());
  std::vector<States::Result> results(aggregates.size());
  for (std::size_t i = 0; i < aggregates.size(); ++i) {
    Aggregate aggregate = aggregates[i];
    if (aggregate.isDistinct()) {
      groups.push_back(aggregate.input);
      // Its count is changed below, so no other aggregate may share it.
      aggregate = {.function = "count",
                   .input = boundColumn(*aggregate.input.column, {.type = aggregate.input.type}),
                   .name = aggregate.name,
                   .identity = fmt::format("distinct {}", i)};
    }
    withContext(fmt::format("{}: {}({})", step.text(), aggregate.function, aggregate.name),
                [&] { results[i] = states.add(aggregate.function, aggregate.input, aggregate.identity); });
  }
  const Chunk neutral = states.neutral();
  stream = mergeStates(step, stream, groups, states.columns(), states.merger(), neutral);

  if (groups.size() > keys.size()) {
    // Each distinct value now has one row, where it must count once. The rows then merge by the keys alone.
    std::vector<Bound> merged = columnsFrom(stream, groups.size(), stream.slots.size());
    for (std::size_t i = 0; i < aggregates.size(); ++i) {
      if (!aggregates[i].isDistinct()) continue;
      const Bound count = results[i](merged);
      merged[*count.column - groups.size()] =
          castTo(Type::int64, boundCall(">", {count, boundConstant(std::int64_t{0})}));
    }
    stream = mergeStates(step, stream, columnsFrom(stream, 0, keys.size()), merged, states.merger(), neutral);
  }

  std::vector<Bound> columns = columnsFrom(stream, 0, keys.size());
  for (const States::Result& result : results)
    columns.push_back(result(columnsFrom(stream, keys.size(), stream.slots.size())));
  stream.slots.assign(columns.begin(), columns.end());
  stream.node = evaluated(step, stream.node, "", columns);
  return stream;
}

/// Replaces each aggregate in a result by a column that will hold it.
Expr extractAggregates(const Expr& result, std::vector<Expr>& aggregates, std::vector<std::string>& names) {
  if (isAggregate(result)) {
    if (result.term().arguments.size() != 1 && result.text() != "count()")
      fail("{} takes one column", result.term().name);
    aggregates.push_back(result);
    return col(names.emplace_back(fmt::format("{} #{}", result.text(), aggregates.size())));
  }
  Expr::Term term = result.term();
  for (Expr& argument : term.arguments) argument = extractAggregates(argument, aggregates, names);
  return Expr(std::move(term));
}

}  // namespace

PlanPtr aggregatePlan(const PlanPtr& input, const Step& step, const std::vector<Expr>& keys,
                      const std::vector<Expr>& results) {
  std::vector<std::string> names;
  names.reserve(keys.size());
  for (const Expr& key : keys) names.push_back(key.name());
  std::vector<Expr> outputs = Columns(names);
  std::vector<Expr> calls;
  for (const Expr& result : results) {
    if (!hasAggregate(result)) fail("{}: {} is not an aggregate, such as sum or max", step.text(), result.text());
    outputs.push_back(extractAggregates(result, calls, names).alias(result.name()));
  }
  std::vector<Expr> operands;
  operands.reserve(calls.size());
  for (const Expr& call : calls) operands.push_back(call.term().arguments.empty() ? Expr(1) : call.term().arguments[0]);
  needsOf(*input, step, operands, needsOf(*input, step, keys));

  // All the aggregates are computed if any is, so that later actions can reuse the shuffle.
  const std::string text = textOf(calls) + " by " + textOf(keys);
  const PlanPtr grouped = Plan::after(input, step, text, names, [=](const Needs& /*needs*/) {
    const Stream source = input->open(needsOf(*input, step, operands, needsOf(*input, step, keys)));
    std::vector<Aggregate> aggregates;
    for (const Bound& operand : bindAll(*input, source, step, operands)) {
      aggregates.push_back({.function = calls[aggregates.size()].term().name,
                            .input = operand,
                            .name = operands[aggregates.size()].text(),
                            .identity = identityOf(operands[aggregates.size()])});
    }
    return aggregatedStream(step, source, bindAll(*input, source, step, keys), std::move(aggregates), text);
  });
  if (keys.empty()) grouped->bytes = 0;
  return selectPlan(grouped, step, outputs);
}

}  // namespace faro::detail
