#include <cmath>

#include "frame/expr/aggregation.hpp"
#include "frame/expr/kernels.hpp"

// Each aggregate asks for the accumulators that it needs, and gives a formula over their states.

namespace faro::detail {
namespace {

Slot stateOf(Type type) { return {.type = type, .nullable = false}; }

Bound asSummand(const Bound& argument) {
  return asNumber(argument.type == Type::boolean ? castTo(Type::int64, argument) : argument);
}

/// Of longs, it is a long only if it `mustBeExact`.
Bound totalOf(Aggregation& group, const Bound& number, bool mustBeExact) {
  if (number.type == Type::float64) return group.accumulate(sumDoubles, number, {stateOf(number.type)})[0];
  const std::vector<Bound> halves = group.accumulate(sumLongs, number, Slots(2, stateOf(Type::int64)));
  const auto exact = [](std::int64_t low, std::int64_t high) {
    if (high != 0) fail("integer overflow: a sum does not fit in a long");
    return low;
  };
  const auto rounded = [](std::int64_t low, std::int64_t high) noexcept {
    return static_cast<double>(low) + (0x1p64 * static_cast<double>(high));
  };
  return mustBeExact ? strict<std::int64_t, std::int64_t>(Type::int64, exact, halves[0], halves[1])
                     : strict<std::int64_t, std::int64_t>(Type::float64, rounded, halves[0], halves[1]);
}

Bound sumOf(Aggregation& group, const Bound& argument) {
  const Bound number = asSummand(argument);
  return group.nullIfEmpty(number, totalOf(group, number, true));
}

Bound asRealSummand(const Bound& argument) {
  return asReal(argument.type == Type::uint64 ? argument : asSummand(argument));
}

Bound meanOf(Aggregation& group, const Bound& argument) {
  const Bound number = argument.type == Type::uint64 ? asReal(argument) : asSummand(argument);
  return group.nullIfEmpty(number, boundCall("/", {totalOf(group, number, false), group.valueCount(number)}));
}

template <MakeAccumulator Make>
Bound extremeOf(Aggregation& group, const Bound& argument) {
  checkOrder({argument});
  Slot state = stateOf(argument.type);
  state.addOrigins(argument);
  if (!hasBytes(argument.type)) return group.nullIfEmpty(argument, group.accumulate(Make, argument, {state})[0]);
  state.nullable = argument.nullable || group.keys() == 0;
  return group.accumulate(Make, argument, {state})[0];
}

/// A sample's variance loses one degree of freedom.
template <int Lost, bool TakesRoot>
Bound spreadOf(Aggregation& group, const Bound& argument) {
  const std::vector<Bound> state =
      group.accumulate(trackVariance, asRealSummand(argument), Slots(4, stateOf(Type::float64)));
  const auto spread = [](double count, double squares) -> std::optional<double> {
    if (count <= Lost) return std::nullopt;
    return TakesRoot ? std::sqrt(squares / (count - Lost)) : squares / (count - Lost);
  };
  return strict<double, double>(Type::float64, spread, state[0], state[3]);
}

}  // namespace

const std::map<std::string, AggregateFunction>& aggregateFunctions() {
  static const std::map<std::string, AggregateFunction> functions = {
      {"count", [](Aggregation& group, const Bound& x) { return group.valueCount(x); }},
      {"count_distinct", [](Aggregation& group, const Bound& x) { return group.distinctCount(x); }},
      {"sum", sumOf},
      {"mean", meanOf},
      {"min", extremeOf<findMin>},
      {"max", extremeOf<findMax>},
      {"variance", spreadOf<1, false>},
      {"stddev", spreadOf<1, true>},
      {"var_pop", spreadOf<0, false>},
      {"stddev_pop", spreadOf<0, true>},
      {kFirstRow, [](Aggregation& group, const Bound& x) { return group.accumulate(keepFirst, x, {x})[0]; }}};
  return functions;
}

}  // namespace faro::detail
