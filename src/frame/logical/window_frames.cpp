#include <fmt/ranges.h>

#include <ranges>
#include <unordered_set>

#include "frame/expr/aggregation.hpp"
#include "frame/logical/operations.hpp"

// Plans window functions as operators. Functions with the same partition and order keys share a Windowing. An aggregate
// over a whole partition needs no sort, so it becomes a groupBy that is joined back to the rows.

namespace faro::detail {
namespace {

const Value kCurrentRow = std::int64_t{0};

WindowFrame checkedFrame(const WindowTerm& window) {
  WindowFrame frame = window.frame.value_or(WindowFrame{.isRange = true, .end = kCurrentRow});
  const auto isOffset = [](const Value& end) { return end.index() != 0 && end != kCurrentRow; };
  for (const Value& end : {frame.start, frame.end}) {
    if (!frame.isRange && isOffset(end)) wholeConstant(Expr(end), "a number of rows");
    if (frame.isRange && isOffset(end) && window.orderKeys.size() != 1)
      fail("a RANGE with a distance needs exactly one ORDER BY key");
  }
  if (frame.start.index() == frame.end.index() && frame.start > frame.end) fail("the frame ends before it starts");
  // With no ORDER BY all rows are peers, so a RANGE frame is the whole partition.
  return frame.isWhole() || (frame.isRange && window.orderKeys.empty()) ? WindowFrame() : frame;
}

class WindowPlanner {
 public:
  WindowPlanner(const Frame& frame, const Step& step) : step_(step), resolver_(frame, step) {}

  bool isEmpty() const { return windows_.empty(); }

  /// Returns an expression for a window function, over columns that `finish` will add.
  Expr add(const Expr& windowed) {
    window_ = WindowTerm::of(windowed).withOperands([&](const Expr& operand) { return resolver_.resolve(operand); });
    std::optional<Expr> formula;
    withContext(fmt::format("{}: {}{}", step_.text(), placeOf(window_->function), windowed.text()),
                [&] { formula = formulaFor(window_->function); });
    return formula.value();
  }

  Frame finish() {
    Frame frame = resolver_.finish();
    for (const Planned& window : windows_) {
      if (!window.isJoined) frame.apply(step_, window.op);
    }
    for (const Planned& window : windows_) {
      if (window.isJoined) joinTotals(frame, window.op);
    }
    return frame;
  }

 private:
  struct Planned {
    Windowing op;
    bool isJoined;
  };

  Expr formulaFor(const Expr& function) {
    const auto& [name, arguments] = std::tie(function.term().name, function.term().arguments);
    const WindowFrame frame = checkedFrame(window_.value());
    if (isAggregate(function)) return aggregate(function, frame);
    if (function.term().kind != Expr::Kind::call || !std::ranges::contains(kWindowFunctions, name))
      fail("it is neither an aggregate nor a window function that Faro has: {}", fmt::join(kWindowFunctions, ", "));
    const bool isShift = name == "lag" || name == "lead";
    if (isShift ? arguments.empty() || arguments.size() > 4 : arguments.size() != (name == "ntile" ? 1 : 0))
      fail("{} cannot take {} argument(s)", name, arguments.size());
    if (isShift) return shifted(arguments, name == "lag" ? -1 : 1);
    if (name == "ntile") return tile(wholeConstant(arguments[0], "the number of tiles"));
    if (name == "cume_dist") return rowsIn({.isRange = true, .end = kCurrentRow}) / rowsIn({});
    if (name != "percent_rank") return numbering(name);
    return Expr::call("if", {rowsIn({}) > 1, (numbering("rank") - 1) / (rowsIn({}) - 1), 0.0});
  }

  /// lag and lead. The arguments are the value, the offset, a default, and whether to ignore nulls.
  Expr shifted(const std::vector<Expr>& arguments, std::int64_t direction) {
    const std::int64_t offset = direction * (arguments.size() > 1 ? wholeConstant(arguments[1], "the distance") : 1);
    const Expr otherwise = arguments.size() > 2 ? arguments[2] : std::nullopt;
    const bool hasDefault = !sameFormula(otherwise, std::nullopt);
    if (arguments.size() > 3 && constantValue(arguments[3], "whether to ignore nulls") == Value(true) && offset != 0) {
      if (std::abs(offset) > 1) fail("IGNORE NULLS is supported only for a distance of 1");
      const Expr nearest = offset < 0 ? aggregate(Expr::call("last", {arguments[0], true}), {.end = offset})
                                      : aggregate(Expr::call("first", {arguments[0], true}), {.start = offset});
      return hasDefault ? Expr::call("coalesce", {nearest, otherwise}) : nearest;
    }
    const WindowFrame row{.start = offset, .end = offset};
    const Expr value = aggregate(Expr::call("first", {arguments[0]}), row);
    return hasDefault ? Expr::call("if", {rowsIn(row) > 0, value, otherwise}) : value;
  }

  /// ntile. If the rows do not divide evenly, the first tiles get one more: 10 rows in 3 tiles are 4, 3 and 3.
  Expr tile(std::int64_t tiles) {
    if (tiles < 1) fail("the number of tiles must be at least 1");
    const auto quotient = [](const Expr& a, const Expr& b) { return Expr::call("div", {a, b}); };
    const Expr row = numbering("row_number") - 1;
    const Expr size = quotient(rowsIn({}), tiles);
    const Expr larger = rowsIn({}) % tiles;
    return Expr::call("if", {row < larger * (size + 1), quotient(row, size + 1), quotient(row - larger, size)}) + 1;
  }

  Expr numbering(const std::string& function) {
    return columnOf({{.id = newColumnId(), .function = function}, {}}, false);
  }
  Expr rowsIn(const WindowFrame& frame) { return columnOf({{.id = newColumnId(), .function = "count"}, frame}, false); }

  Expr aggregate(const Expr& function, const WindowFrame& frame) {
    checkAggregateCall(function);
    Expr::Term call = function.term();
    const AggregateFunction& kind = *findAggregate(call.name);
    for (Expr& argument : call.arguments | std::views::take(kind.columns)) argument = columnFor(argument).expr();
    const bool needsAllRows = hasOwnBranch(call.name);
    if (needsAllRows && !frame.isWhole())
      fail("quantiles and DISTINCT are supported only over whole partitions: leave out the ORDER BY and the frame");
    const bool isJoined = frame.isWhole() && (needsAllRows || window_.value().orderKeys.empty());
    return columnOf({resolver_.callFor(Expr(std::move(call))), frame}, isJoined);
  }

  /// Equal expressions get the same column, so that windows over them are recognised as equal.
  ColumnRef columnFor(const Expr& formula) {
    if (formula.term().kind == Expr::Kind::column) return resolver_.columnForResolved(formula);
    const auto known =
        std::ranges::find_if(computed_, [&](const auto& entry) { return sameFormula(entry.first, formula); });
    return known != computed_.end() ? known->second
                                    : computed_.emplace_back(formula, resolver_.columnForResolved(formula)).second;
  }

  Windowing& operatorFor(bool isJoined) {
    const WindowTerm& window = window_.value();
    Windowing op;
    // A repeated partition key is dropped.
    std::unordered_set<ColumnId> seen;
    for (const Expr& key : window.partitionKeys) {
      if (const ColumnRef column = columnFor(key); seen.insert(column.id).second) op.partitionKeys.push_back(column);
    }
    if (!isJoined) {
      for (const Expr& key : window.orderKeys) op.orderKeys.push_back(columnFor(key));
      op.orders = window.orders;
    }
    const auto known = std::ranges::find_if(windows_, [&](const Planned& other) {
      return other.isJoined == isJoined && idsOf(other.op.partitionKeys) == idsOf(op.partitionKeys) &&
             idsOf(other.op.orderKeys) == idsOf(op.orderKeys) && other.op.orders == op.orders;
    });
    return known != windows_.end() ? known->op : windows_.emplace_back(std::move(op), isJoined).op;
  }

  Expr columnOf(const WindowCall& call, bool isJoined) {
    std::vector<WindowCall>& calls = operatorFor(isJoined).calls;
    const auto known = std::ranges::find_if(calls, [&](const WindowCall& other) {
      return other.function == call.function && idsOf(other.arguments) == idsOf(call.arguments) &&
             other.frame == call.frame && std::ranges::equal(other.constants, call.constants, sameFormula);
    });
    return ColumnRef{.id = (known != calls.end() ? *known : calls.emplace_back(call)).id, .name = call.text()}.expr();
  }

  void joinTotals(Frame& frame, const Windowing& window) const {
    Frame totals = frame;
    totals.apply(step_, Aggregate{.keys = window.partitionKeys, .calls = {window.calls.begin(), window.calls.end()}});
    Join join{.kind = kInnerJoin, .keys = {}, .condition = {}, .rightColumns = {}};
    Project copies;
    for (const ColumnRef& key : window.partitionKeys) {
      const ColumnId copy = copies.definitions.emplace_back(newColumnId(), key.expr(), step_).id;
      join.keys.push_back({.sides = {key, {.id = copy, .name = key.name}}, .nullsMatch = true});
      join.rightColumns.push_back(copy);
    }
    for (const WindowCall& call : window.calls) join.rightColumns.push_back(call.id);
    join.rightColumns = setOf(std::move(join.rightColumns));
    totals.apply(step_, std::move(copies));
    frame.apply(step_, std::move(join), &totals);
  }

  const Step& step_;
  Resolver resolver_;
  std::optional<WindowTerm> window_;  // the window that is being added
  std::vector<std::pair<Expr, ColumnRef>> computed_;
  std::vector<Planned> windows_;
};

}  // namespace

Frame withWindows(Frame frame, const Step& step, std::vector<Expr>& formulas) {
  WindowPlanner planner(frame, step);
  for (Expr& formula : formulas)
    formula = rewritten(
        formula, [&](const Expr& part) { return isWindowed(part) ? std::optional(planner.add(part)) : std::nullopt; });
  if (planner.isEmpty()) return frame;
  return planner.finish();
}

}  // namespace faro::detail
