#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "frame/optimizer/rules.hpp"

// Reorders a chain of joins, so that those which drop most rows come first, and of equal ones the smallest.
//
//   Join with c, which a filter has thinned          Join with b
//     Join with b                               =>     Join with c
//       Scan a                                           Scan a
//
// A join whose key comes from another's right side stays after that one. A join that keeps its right side's unmatched
// rows, or that could fail on a row, ends the chain.

namespace faro::detail {
namespace {

bool isMovable(QueryNode& node, const ColumnTypes& types) {
  const auto* join = node.as<Join>();
  const auto needsNoCast = [&](const JoinKey& key) {
    return types.at(key.sides[0].id).type == types.at(key.sides[1].id).type;
  };
  return join != nullptr && !join->kind.loneRight && !join->condition && !join->keys.empty() &&
         std::ranges::all_of(join->keys, needsNoCast);
}

struct ChainLink {
  Step step;
  Join join;
  QueryPtr right;

  /// The least goes first.
  std::pair<double, double> rank() const {
    return {join.kind.loneLeft ? 2 : right->estimate.selectivity, right->estimate.rows};
  }
  bool dependsOn(const ChainLink& other) const {
    return std::ranges::any_of(join.keys, [&](const JoinKey& key) { return other.join.sideOf(key.sides[0].id) == 1; });
  }
};

/// The nodes go from the bottom up.
void reorder(const std::vector<QueryNode*>& chain) {
  std::vector<ChainLink> waiting;
  waiting.reserve(chain.size());
  for (QueryNode* node : chain)
    waiting.push_back({.step = node->step, .join = *node->as<Join>(), .right = node->inputs[1]});
  bool hasMoved = false;
  for (QueryNode* node : chain) {
    auto best = waiting.begin();
    for (auto link = best + 1; link != waiting.end(); ++link) {
      const auto isNeededFirst = [&](const ChainLink& earlier) { return link->dependsOn(earlier); };
      if (link->rank() < best->rank() && std::none_of(waiting.begin(), link, isNeededFirst)) best = link;
    }
    hasMoved |= best != waiting.begin();
    if (hasMoved && node != chain.back()) node->original.reset();
    node->step = best->step;
    node->inputs[1] = best->right;
    node->estimate = estimateJoin(best->join, node->inputs[0]->estimate, best->right->estimate);
    node->op = std::move(best->join);
    waiting.erase(best);
  }
}

}  // namespace

void orderJoins(const QueryPtr& root, const ColumnTypes& types) {
  constexpr std::size_t kMaxChain = 64;
  const std::vector<QueryPtr> order = bottomUp(root);
  std::unordered_set<const QueryNode*> done;
  for (const QueryPtr& top : std::views::reverse(order)) {
    std::vector<QueryNode*> chain;
    for (QueryNode* node = top.get(); isMovable(*node, types) && chain.size() < kMaxChain;
         node = node->inputs[0].get()) {
      if ((node->isShared && node != top.get()) || !done.insert(node).second) break;
      chain.insert(chain.begin(), node);
    }
    if (chain.size() > 1) reorder(chain);
  }
}

}  // namespace faro::detail
