#include <algorithm>

#include "frame/optimizer/passing.hpp"
#include "frame/optimizer/rules.hpp"

// Passes the keys of a join's small side sideways, to below an aggregate or a window on its other side. Groups that the
// join would throw away are then never made. Most subqueries have this shape:
//
//   Join on product                        Join on product
//     Filter brand = 7 (small)       =>      Filter brand = 7, stored ─────────┐
//     Aggregate by product                   Aggregate by product              │ its keys
//       Scan items                             Runtime filter on product  ◄────┘
//                                                Scan items
//
// It does not fire if the join keeps the aggregate's unmatched rows, or if no filter has thinned the small side, which
// then probably has every key.

namespace faro::detail {
namespace {

constexpr double kMaxSelectivity = 0.25;
/// Fewer rows than this are quicker to aggregate than to filter first.
constexpr double kMinRowsToFilter = 50'000;
constexpr double kMinRowsPerKey = 2;

/// Follows a join's keys down one of its inputs. In `keys`, side 0 is that input's column and side 1 the other's.
class KeyDescent {
 public:
  KeyDescent(const ColumnTypes& types, std::vector<JoinKey> keys) : types_(types), keys_(std::move(keys)) {}

  /// Whether dropping rows of the node's first input by the keys drops just the same keys from its result. If so, the
  /// keys now name that input's columns. Those that cannot are given up.
  bool passes(QueryNode& node) {
    if (node.isShared) return false;
    if (node.as<Filter>() != nullptr) return true;
    if (const auto* project = node.as<Project>()) return passProject(*project);
    if (const auto* window = node.as<Windowing>()) return window->calls.empty() || keepOnly(window->partitionKeys);
    const auto* aggregate = node.as<Aggregate>();
    return aggregate != nullptr && !dependsOnOrder(*aggregate) && keepOnly(aggregate->keys);
  }

  const std::vector<JoinKey>& keys() const { return keys_; }

 private:
  bool passProject(const Project& project) {
    const ProjectSources sources(project);
    std::erase_if(keys_, [&](const JoinKey& key) { return !sources.of(key.sides[0].id); });
    for (JoinKey& key : keys_) key.sides[0].id = sources.of(key.sides[0].id).value();
    return !keys_.empty();
  }

  bool keepOnly(const std::vector<ColumnRef>& groupKeys) {
    std::erase_if(keys_, [&](const JoinKey& key) {
      const auto& [own, other] = key.sides;
      return !std::ranges::contains(groupKeys, own.id, &ColumnRef::id) ||
             types_.at(own.id).type != types_.at(other.id).type;
    });
    return !keys_.empty();
  }

  const ColumnTypes& types_;
  std::vector<JoinKey> keys_;
};

void filterSide(QueryNode& node, int side, const ColumnTypes& types) {
  const Join& join = *node.as<Join>();
  const QueryPtr& small = node.inputs[1 - side];
  if (join.kind.keepsLone(side)) return;
  std::vector<JoinKey> keys = join.keys;
  for (JoinKey& key : keys) key.sides = {key.sides[side], key.sides[1 - side]};

  // The filter goes below the lowest aggregate or window that the keys reach.
  KeyDescent descent(types, keys);
  std::vector<QueryNode*> path;
  std::size_t depth = 0;
  for (QueryNode* at = node.inputs[side].get(); descent.passes(*at); at = at->inputs[0].get()) {
    path.push_back(at);
    if (at->as<Filter>() != nullptr || at->as<Project>() != nullptr) continue;
    depth = path.size();
    keys = descent.keys();
  }
  if (depth == 0 || keys.empty()) return;
  path.resize(depth);
  QueryPtr& large = path.back()->inputs[0];
  if (!paysToFilter(*large, *small)) return;
  large = withRuntimeFilter(node.step, large, small, keys);
  for (QueryNode* changed : path) {
    changed->original.reset();
    changed->estimate.rows *= small->estimate.selectivity;
    changed->estimate.isReliable = false;
  }
}

}  // namespace

bool paysToFilter(const QueryNode& large, const QueryNode& small) {
  return !small.estimate.isGuess && small.estimate.selectivity <= kMaxSelectivity &&
         large.estimate.rows >= std::max(kMinRowsToFilter, kMinRowsPerKey * small.estimate.rows);
}

QueryPtr withRuntimeFilter(const Step& step, const QueryPtr& large, const QueryPtr& small, std::vector<JoinKey> keys) {
  // Every output column is the large side's, even one whose id the small side has too, as in a self-join.
  Join filter{.kind = kSemiJoin, .keys = std::move(keys), .condition = {}, .rightColumns = {}, .isRuntimeFilter = true};
  const Estimate estimate = estimateJoin(filter, large->estimate, small->estimate);
  small->isShared = small->isStored = true;
  return std::make_shared<QueryNode>(
      QueryNode{.step = step, .op = std::move(filter), .inputs = {large, small}, .estimate = estimate});
}

void addRuntimeFilters(const QueryPtr& root, const ColumnTypes& types) {
  for (const QueryPtr& node : bottomUp(root)) {
    // A side that has become the source of a filter is shared, so no filter goes into it in return.
    for (const int side : {1, 0}) {
      if (node->as<Join>() != nullptr) filterSide(*node, side, types);
    }
  }
}

}  // namespace faro::detail
