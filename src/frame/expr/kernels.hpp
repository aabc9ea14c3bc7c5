#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "faro/record/members.hpp"
#include "frame/expr/bind.hpp"

// What the families of functions share.

namespace faro::detail {

using Arguments = std::vector<Bound>;

struct Function {
  std::size_t leastArguments;
  std::size_t mostArguments;
  std::function<Bound(Arguments&)> bind;
};

inline constexpr std::size_t kAnyNumber = ~std::size_t{0};

using Functions = std::map<std::string, Function>;

/// Exact for every long and every double. Throws if the text is no number.
long double exactNumberIn(std::string_view text);

void addCasts(Functions& functions);
void addLogic(Functions& functions);
void addArithmetic(Functions& functions);
void addStringFunctions(Functions& functions);
void addDateFunctions(Functions& functions);

template <class Result>
void pushResult(Column& out, const Result& result) {
  if constexpr (kIsA<Result, std::optional>) {
    result ? pushResult(out, *result) : out.pushNull();
  } else {
    out.push<std::conditional_t<std::is_same_v<Result, std::string>, std::string_view, Result>>(result);
  }
}

/// Holds the address of the cells itself, since a loop could not know that its stores leave the column alone.
template <class Cell>
auto cellsOf(const Column& column) {
  if constexpr (std::is_same_v<Cell, bool>) {
    return [&column](std::size_t row) { return column.get<Cell>(row); };
  } else if constexpr (std::is_same_v<Cell, std::string_view>) {
    return [text = column.text().data(), offsets = column.offsets()](std::size_t row) {
      return Cell(text + offsets[row], text + offsets[row + 1]);
    };
  } else {
    return [cells = column.cells<Cell>()](std::size_t row) { return cells[row]; };
  }
}

template <class... Cells, class F, class... Inputs>
ColumnPtr applyToRows(Type type, const F& f, const Scope& scope, const Inputs&... inputs) {
  using Result = std::invoke_result_t<F, Cells...>;
  const std::size_t rows = scope.chunk.rows;
  Column out(type, rows);
  if constexpr (std::is_arithmetic_v<Result>) {
    if (scope.chosen == nullptr && !(inputs->hasNulls() || ...)) {
      out.fill<Result>(rows, [&f, ... cellAt = cellsOf<Cells>(*inputs)](std::size_t row) { return f(cellAt(row)...); });
      return share(std::move(out));
    }
  }
  for (std::size_t row = 0; row < rows; ++row) {
    if (!scope.wants(row) || (inputs->isNull(row) || ...)) {
      out.pushNull();
    } else {
      pushResult(out, f(inputs->template get<Cells>(row)...));
    }
  }
  return share(std::move(out));
}

/// A function of `Cells` that gives null where any of them is null, and where `f` gives an empty optional.
template <class... Cells, class F, class... Operands>
Bound strict(Type type, F f, const Operands&... operands) {
  const bool nullable = (operands.nullable || ...) || kIsA<std::invoke_result_t<F, Cells...>, std::optional>;
  return {{type, nullable}, [type, f, ... inputs = operands.evaluate](const Scope& scope) {
            return applyToRows<Cells...>(type, f, scope, inputs(scope)...);
          }};
}

}  // namespace faro::detail
