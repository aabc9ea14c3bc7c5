#include "frame/optimizer/bind_types.hpp"

#include "frame/optimizer/rules.hpp"

// Finds the type of every column that is needed. Only here are CSV files read for theirs.

namespace faro::detail {

Bound bindIn(const Step& step, const Expr& expression, BindColumn bindColumn) {
  try {
    return bindExpr(expression, bindColumn);
  } catch (const Error& error) {
    fail("{}: {}", step.text(), error.what());
  }
}

Bound bindCondition(const Step& step, const Expr& condition, BindColumn bindColumn) {
  Bound test = bindIn(step, condition, bindColumn);
  withContext(step.text(), [&] { test = asCondition(test); });
  return test;
}

Bound bindFilled(const Bound& column, const Value& value) {
  const Bound filler = boundConstant(value);
  const bool suits = column.type == filler.type || (isNumeric(column.type) && filler.type == Type::int64);
  return suits ? boundCall("coalesce", {column, filler}) : column;
}

Bound bindAggregateCall(const Step& step, const AggregateCall& call, Aggregation& aggregation, BindColumn bindColumn) {
  if (!call.argument) return aggregation.add(call.function, std::nullopt);
  Bound result;
  withContext(fmt::format("{}: {}({})", step.text(), call.function, call.argument->name),
              [&] { result = aggregation.add(call.function, bindColumn(call.argument->id)); });
  return result;
}

Slot bindUnionColumn(const Step& step, const UnionColumn& column, Bound& first, Bound& second) {
  Slot both;
  withContext(fmt::format("{}: the column {:?}", step.text(), column.result.name),
              [&] { both = unifyForUnion(first, second); });
  return both;
}

ColumnTypes bindTypes(const QueryPtr& root) {
  ColumnTypes types;
  const auto column = [&](ColumnId id) { return boundColumn(id, types.at(id)); };
  for (const QueryPtr& node : bottomUp(root)) {
    const Overloaded bind{[&](const Scan& scan) {
                            const Positions positions = neededPositions(scan, node->needs);
                            const Slots slots = scan.table->slotsOf(positions);
                            for (std::size_t i = 0; i < slots.size(); ++i) types[scan.columns[positions[i]]] = slots[i];
                          },
                          [&](const Project& project) {
                            for (const auto& [id, value, step] : project.definitions)
                              types[id] = bindIn(step, value, column);
                          },
                          [&](const FillNulls& fill) {
                            for (const auto& [filled, source] : fill.columns)
                              types[filled] = bindFilled(column(source), fill.value);
                          },
                          [&](const Aggregate& aggregate) {
                            Aggregation aggregation(aggregate.keys.size());
                            for (const AggregateCall& call : aggregate.calls)
                              types[call.id] = bindAggregateCall(node->step, call, aggregation, column);
                          },
                          [&](const Union& both) {
                            for (const UnionColumn& own : both.columns) {
                              std::array sides = {column(own.sides[0]), column(own.sides[1])};
                              types[own.result.id] = bindUnionColumn(node->step, own, sides[0], sides[1]);
                            }
                          },
                          [](const auto&) {}};
    std::visit(bind, std::as_const(node->op));
  }
  // An outer join may add nulls to any column, and the rules ask only about types.
  for (auto& [id, slot] : types) slot.nullable = true;
  return types;
}

}  // namespace faro::detail
