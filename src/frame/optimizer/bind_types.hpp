#pragma once

#include "frame/expr/aggregation.hpp"
#include "frame/logical/plan.hpp"

// Operators' formulas, bound to their input's columns. Errors name the user's call.

namespace faro::detail {

Bound bindIn(const Step& step, const Expr& expression, BindColumn bindColumn);
Bound bindCondition(const Step& step, const Expr& condition, BindColumn bindColumn);
Bound bindFilled(const Bound& column, const Value& value);
Bound bindAggregateCall(const Step& step, const AggregateCall& call, Aggregation& aggregation, BindColumn bindColumn);
Slot bindElement(const Step& step, const Explode& explode, const Slot& list);
/// Casts the two sides, and gives the result's slot.
Slot bindUnionColumn(const Step& step, const UnionColumn& column, Bound& first, Bound& second);

}  // namespace faro::detail
