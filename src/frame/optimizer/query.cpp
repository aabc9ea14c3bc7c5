#include "frame/optimizer/query.hpp"

#include <algorithm>
#include <unordered_set>

#include "frame/optimizer/rules.hpp"

namespace faro::detail {
namespace {

/// Copies a plan for one action. Each reader of a Scan gets its own copy to prune, and adjacent Projects are merged.
class PlanCopier {
 public:
  explicit PlanCopier(const PlanPtr& root) {
    for (std::vector<const Plan*> open = {root.get()}; !open.empty();) {
      const Plan* const plan = open.back();
      open.pop_back();
      for (const PlanPtr& input : plan->inputs) {
        if (++readers_[input.get()] == 1) open.push_back(input.get());
      }
    }
  }

  QueryPtr copy(const PlanPtr& plan) {
    if (const auto known = copies_.find(plan.get()); known != copies_.end()) return known->second;
    auto node = std::make_shared<QueryNode>(QueryNode{.step = plan->step, .op = plan->op, .original = plan});
    if (node->as<Scan>() != nullptr) return node;
    node->isShared = readers_[plan.get()] > 1;
    const Plan* lowest = plan.get();
    if (auto* project = node->as<Project>()) {
      std::ranges::reverse(project->definitions);
      while (joinsProjectAbove(*lowest->inputs[0])) {
        lowest = lowest->inputs[0].get();
        const std::vector<Definition>& earlier = std::get<Project>(lowest->op).definitions;
        project->definitions.insert(project->definitions.end(), earlier.rbegin(), earlier.rend());
      }
      std::ranges::reverse(project->definitions);
    }
    for (const PlanPtr& input : lowest->inputs) node->inputs.push_back(copy(input));
    return copies_[plan.get()] = node;
  }

 private:
  bool joinsProjectAbove(const Plan& plan) {
    const std::shared_ptr<KeptResult> kept = plan.result.lock();
    return std::holds_alternative<Project>(plan.op) && readers_[&plan] == 1 && !(kept && kept->scan);
  }

  std::unordered_map<const Plan*, int> readers_;
  std::unordered_map<const Plan*, QueryPtr> copies_;
};

}  // namespace

std::vector<QueryPtr> bottomUp(const QueryPtr& root) {
  std::vector<QueryPtr> order;
  std::unordered_set<const QueryNode*> seen;
  for (std::vector<std::pair<QueryPtr, std::size_t>> path = {{root, 0}}; !path.empty();) {
    auto& [node, next] = path.back();
    if (next == node->inputs.size()) {
      order.push_back(std::move(node));
      path.pop_back();
    } else if (const QueryPtr& input = node->inputs[next++]; seen.insert(input.get()).second) {
      path.emplace_back(input, 0);
    }
  }
  return order;
}

Positions neededPositions(const Scan& scan, const ColumnSet& needs) {
  Positions positions;
  for (std::size_t i = 0; i < scan.columns.size(); ++i) {
    if (contains(needs, scan.columns[i])) positions.push_back(i);
  }
  return positions;
}

QueryPtr optimize(Runtime& runtime, const PlanPtr& plan, const ColumnSet& columns) {
  QueryPtr root = PlanCopier(plan).copy(plan);
  pruneColumns(root, columns, true);
  limitSorts(root);
  const ColumnTypes types = bindTypes(root);
  foldConstants(root);
  root = pushDownFilters(root, types);
  limitWindows(root);
  findContradictions(root, types);
  estimateSizes(runtime, root, types);
  orderJoins(root, types);
  addRuntimeFilters(root, types);
  shareScans(root, types);
  shareExpressions(root);
  pruneColumns(root, columns, false);
  return root;
}

}  // namespace faro::detail
