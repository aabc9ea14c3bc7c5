#include <algorithm>
#include <array>

#include "faro/exec/gather.hpp"
#include "frame/optimizer/bind_types.hpp"
#include "frame/optimizer/rules.hpp"

// Cardinality estimation. A wrong estimate costs time, and never changes which rows a query returns.

namespace faro::detail {
namespace {

constexpr double kUsualSelectivity = 0.25;
constexpr double kMinSelectivity = 1e-15;  // so that no chain of filters reaches 0
constexpr double kUsualRowsPerGroup = 8;

/// For a table with no sample. A test for a value or a pattern usually keeps few rows, and its opposite keeps most.
double guessedSelectivity(const Expr& condition) {
  constexpr double kMatchSelectivity = 0.1;
  constexpr std::array kMatches = {"=", "<=>", "isnull", "like", "rlike", "contains", "startswith", "endswith"};
  const Expr::Term& test = condition.term();
  if (test.kind != Expr::Kind::call) return kUsualSelectivity;
  if (test.name == "not") return 1 - guessedSelectivity(test.arguments[0]);
  if (test.name == "!=") return 1 - kMatchSelectivity;
  return std::ranges::contains(kMatches, test.name) ? kMatchSelectivity : kUsualSelectivity;
}

/// Tests are seldom independent, so the product has a floor.
double guessedSelectivity(const Filter& filter) {
  constexpr double kLeastGuess = 0.02;
  double share = 1;
  for (const Predicate& predicate : filter.predicates) share *= guessedSelectivity(predicate.condition);
  return std::max(share, kLeastGuess);
}

/// Collective. The fraction of a table's sample that passes a filter.
double sampledSelectivity(Runtime& runtime, const Step& step, const Filter& filter, const Scan& scan,
                          const ColumnTypes& types) {
  std::vector<ColumnId> read;
  for (const Predicate& predicate : filter.predicates) addColumnsOf(predicate.condition, read);
  const Positions positions = neededPositions(scan, setOf(read));
  const auto column = [&](ColumnId id) {
    const auto found = std::ranges::find(positions, id, [&](std::size_t position) { return scan.columns[position]; });
    return boundColumn(found - positions.begin(), types.at(id));
  };
  std::vector<BoundExpr> tests;
  tests.reserve(filter.predicates.size());
  for (const Predicate& predicate : filter.predicates)
    tests.push_back(bindCondition(predicate.step, predicate.condition, column));
  std::erase_if(tests, [](const BoundExpr& test) { return test.canFail; });
  if (tests.empty()) return guessedSelectivity(filter);
  // Starting from half a row out of one keeps the selectivity above 0 when no sampled row passes.
  std::pair<double, double> total(0.5, 1);
  runtime.act(step, "a sample", [&] {
    std::pair<double, double> mine;
    scan.table->sample(positions, [&](const Chunk& chunk) {
      RowSet passed = RowSet::all(chunk.rows);
      for (const BoundExpr& test : tests) passed &= RowSet::trueIn(*test(chunk));
      mine.first += static_cast<double>(passed.count());
      mine.second += static_cast<double>(chunk.rows);
    });
    gatherEach(runtime.comm(), mine,
               [&](const auto& theirs) { total = {total.first + theirs.first, total.second + theirs.second}; });
  });
  return total.first / total.second;
}

Estimate thinned(Estimate estimate, double share, bool isMeasured) {
  estimate.rows *= share;
  estimate.selectivity = std::max(estimate.selectivity * share, kMinSelectivity);
  estimate.isReliable &= isMeasured;
  return estimate;
}

}  // namespace

// Assumes a foreign-key join: each row of the larger table has one match, unless a filter has removed that match.
Estimate estimateJoin(const Join& join, const Estimate& left, const Estimate& right) {
  if (!join.kind.matches) return thinned(left, join.kind.matchedLeft ? right.selectivity : 1, false);
  const bool leftIsLarger = left.rows / left.selectivity >= right.rows / right.selectivity;
  Estimate both{.rows = leftIsLarger ? left.rows * right.selectivity : right.rows * left.selectivity,
                .selectivity = std::max(left.selectivity * right.selectivity, kMinSelectivity),
                .isGuess = left.isGuess || right.isGuess};
  if (join.keys.empty()) both.rows = left.rows * right.rows;
  for (const int side : {0, 1}) {
    const Estimate& own = side == 0 ? left : right;
    if (!join.kind.keepsLone(side)) continue;
    both.rows = std::max(both.rows, own.rows);
    both.selectivity = std::max(both.selectivity, own.selectivity);
  }
  return both;
}

void estimateSizes(Runtime& runtime, const QueryPtr& root, const ColumnTypes& types) {
  const std::vector<QueryPtr> order = bottomUp(root);
  const bool hasJoin = std::ranges::any_of(order, [](const QueryPtr& node) { return node->as<Join>() != nullptr; });
  for (const QueryPtr& node : order) {
    const Estimate input = node->inputs.empty() ? Estimate() : node->inputs[0]->estimate;
    const Overloaded estimate{
        [&](const Scan& scan) { return scan.table->estimate(); },
        [&](const Filter& filter) {
          const auto* scan = node->inputs[0]->as<Scan>();
          if (!hasJoin || scan == nullptr || !scan->table->hasSample())
            return thinned(input, guessedSelectivity(filter), false);
          return thinned(input, sampledSelectivity(runtime, node->step, filter, *scan, types), false);
        },
        [&](const Aggregate& aggregate) {
          const bool isTotal = aggregate.keys.empty();
          return Estimate{.rows = isTotal ? 1 : input.rows / kUsualRowsPerGroup,
                          .isGuess = input.isGuess,
                          .maxRows = isTotal ? 1 : input.maxRows,
                          .maxTextBytes = input.maxTextBytes};
        },
        [&](const Explode&) { return Estimate{.rows = input.rows * kUsualRowsPerGroup, .isGuess = input.isGuess}; },
        [&](const Join& join) { return estimateJoin(join, input, node->inputs[1]->estimate); },
        [&](const Limit& limit) {
          const auto rows = static_cast<double>(limit.rows);
          Estimate first = thinned(input, std::min(1.0, (rows + 1) / (input.rows + 1)), true);
          first.maxRows = std::min(first.maxRows, rows);
          return first;
        },
        [&](const Sampling& sample) { return thinned(input, std::max(sample.fraction, 1e-9), true); },
        [&](const Union&) {
          const Estimate& second = node->inputs[1]->estimate;
          return Estimate{.rows = input.rows + second.rows,
                          .selectivity = std::max(input.selectivity, second.selectivity),
                          .isReliable = input.isReliable && second.isReliable,
                          .isGuess = input.isGuess || second.isGuess,
                          .maxRows = input.maxRows + second.maxRows,
                          .maxTextBytes = input.maxTextBytes + second.maxTextBytes};
        },
        [&](const auto&) { return input; }};
    node->estimate = std::visit(estimate, std::as_const(node->op));
  }
}

}  // namespace faro::detail
