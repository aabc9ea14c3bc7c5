#include <cmath>
#include <limits>

#include "frame/expr/kernels.hpp"

// Comparison of a numeric column with a constant, which is what most filters do. For integers it becomes a range test
// that runs directly on packed codes. A chunk whose codes are all inside or all outside the range is not read.

namespace faro::detail {
namespace {

/// Both ends are included. They are integers, since under Valgrind a long double has only a double's digits.
struct WholeRange {
  Int128 first;
  Int128 last;

  WholeRange within(Int128 least, Int128 most) const { return {std::max(first, least), std::min(last, most)}; }
  bool isEmpty() const { return first > last; }
};

template <class Cell>
RowSet cellsIn(const WholeRange wanted, const Cell* const cells, std::size_t rows) {
  using Bits = std::make_unsigned_t<Cell>;
  const WholeRange range = wanted.within(std::numeric_limits<Cell>::min(), std::numeric_limits<Cell>::max());
  if (range.isEmpty()) return RowSet::none(rows);
  const auto first = static_cast<Bits>(static_cast<Cell>(range.first));
  const auto span = static_cast<Bits>(range.last - range.first);
  return RowSet::where(rows, [=](std::size_t row) { return static_cast<Bits>(cells[row] - first) <= span; });
}

/// The rows whose values are in the range. The result may include null rows.
RowSet rowsIn(const WholeRange range, const Vector& operand) {
  const std::size_t rows = operand.size();
  if (operand.encoding() != Encoding::packed) {
    const Column& column = *operand.flat();
    return operand.type() == Type::date ? cellsIn(range, column.cells<std::int32_t>(), rows)
                                        : cellsIn(range, column.cells<std::int64_t>(), rows);
  }
  const Int128 base = Int128{operand.coding().least()} - 1;
  const std::uint32_t most = operand.coding().limit - 1;
  const WholeRange codes = WholeRange{range.first - base, range.last - base}.within(1, most);
  if (codes.first == 1 && codes.last == most) return RowSet::all(rows);
  RowSet found = RowSet::none(rows);
  if (!codes.isEmpty()) operand.codes().visit([&](const auto* cells) { found = cellsIn(codes, cells, rows); });
  return found;
}

}  // namespace

BoundExpr compareWholeWith(const BoundExpr& operand, long double constant, ComparisonMask accepts) {
  const auto [less, equal, greater] = accepts;
  if (less && greater) return boundCall("not", {compareWholeWith(operand, constant, {false, true, false})});
  constexpr long double kBeyondLongs = 0x1p65L;
  // NaN is greater than every number.
  constant = std::isnan(constant) ? kBeyondLongs : std::clamp(constant, -kBeyondLongs, kBeyondLongs);
  const long double above = equal ? std::ceil(constant) : std::floor(constant) + 1;
  const long double below = equal ? std::floor(constant) : std::ceil(constant) - 1;
  const auto bias = static_cast<Int128>(biasOf(operand.type));
  const WholeRange range{.first = static_cast<Int128>(less ? -kBeyondLongs : above) - bias,
                         .last = static_cast<Int128>(greater ? kBeyondLongs : below) - bias};
  const auto evaluate = [range, read = encodedReader(operand)](const Scope& scope) {
    const auto cells = read(scope);
    return truthOf(rowsIn(range, *cells), cells->present());
  };
  return {{Type::boolean, operand.nullable}, evaluate, {}, {}, operand.canFail};
}

BoundExpr compareRealWith(const BoundExpr& operand, double constant, ComparisonMask accepts) {
  const auto test = [&](const auto holds) { return strict<double>(Type::boolean, holds, operand); };
  const auto [less, equal, greater] = accepts;
  // NaN sorts above every number but fails C++ comparisons, so x > c is computed as !(x <= c).
  if (greater) return boundCall("not", {compareRealWith(operand, constant, {!less, !equal, false})});
  if (std::isnan(constant))
    return test([less = less, equal = equal](double x) noexcept { return std::isnan(x) ? equal : less; });
  if (!equal) return test([constant](double x) noexcept { return x < constant; });
  if (less) return test([constant](double x) noexcept { return x <= constant; });
  return test([constant](double x) noexcept { return x == constant; });
}

}  // namespace faro::detail
