#pragma once

#include "core/variance.hpp"
#include "frame/expr/accumulators.hpp"

// A monoid says how an accumulator's states combine, and is all that a FrameFold needs. It has:
//
//   State                       which starts as that of no rows
//   lift(inputs, visit)         calls visit(row, state) for each row that counts
//   append(state, later)
//   addColumns(states, columns) as AccumulatorKind describes them

namespace faro::detail {

template <class Cell, class State, class Part>
Vector columnOfParts(Type type, std::span<const State> states, const Part& part) {
  Column column(type);
  column.fill<Cell>(states.size(), [&part, all = states.data()](std::size_t i) { return std::invoke(part, all[i]); });
  return share(std::move(column));
}

struct VarianceMonoid {
  using State = VarianceState;

  static void lift(Vectors inputs, const auto& visit) {
    inputs[0].present().forEach([&, cells = inputs[0].flat()->cells<double>()](std::size_t row) {
      visit(row, State{.count = 1, .origin = cells[row], .squares = cells[row] * 0});  // NaN unless it is finite
    });
  }
  static void append(State& state, const State& later) { state.merge(later); }
  static void addColumns(std::span<const State> states, std::vector<Vector>& columns) {
    for (const auto part : {&State::count, &State::origin, &State::shift, &State::squares})
      columns.push_back(columnOfParts<double>(Type::float64, states, part));
  }
};

// For the kinds whose groups have kernels of their own.

std::unique_ptr<FrameFold> foldRowCounts(const InputTypes& types);
std::unique_ptr<FrameFold> foldNullCounts(const InputTypes& types);
std::unique_ptr<FrameFold> foldLongSums(const InputTypes& types);
std::unique_ptr<FrameFold> foldDoubleSums(const InputTypes& types);
std::unique_ptr<FrameFold> foldMinima(const InputTypes& types);
std::unique_ptr<FrameFold> foldMaxima(const InputTypes& types);
std::unique_ptr<FrameFold> foldVariances(const InputTypes& types);

}  // namespace faro::detail
