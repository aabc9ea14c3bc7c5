#include <algorithm>

#include "frame/optimizer/rules.hpp"

// Top-N: tells a Sort that a Limit follows, so that it sorts only the rows that may come first.
//
//   Limit 10                Limit 10
//     Project        =>       Project
//       Sort by a               Sort by a, top 10
//
// It must not fire through a Filter, nor if another operator reads the whole Sort.

namespace faro::detail {
namespace {

void reuseTopRows(QueryNode& sort, std::uint64_t rows) {
  const std::shared_ptr<KeptResult> kept = sort.original->result.lock();
  if (!kept || !kept->top || kept->topN < rows || !std::ranges::includes(setOf(kept->top->columns), sort.needs)) return;
  sort.op = *kept->top;
  sort.inputs.clear();
}

}  // namespace

void limitSorts(const QueryPtr& root) {
  for (const QueryPtr& node : bottomUp(root)) {
    const auto* limit = node->as<Limit>();
    if (limit == nullptr) continue;
    std::vector<QueryNode*> below = {node->inputs[0].get()};
    while (!below.back()->isShared && below.back()->as<Project>() != nullptr)
      below.push_back(below.back()->inputs[0].get());
    auto* sort = below.back()->as<Sort>();
    if (sort == nullptr || below.back()->isShared || sort->isWithinPartitions) continue;
    sort->topN = limit->rows;
    for (QueryNode* project : std::span(below).first(below.size() - 1)) project->original.reset();
    reuseTopRows(*below.back(), limit->rows);
  }
}

}  // namespace faro::detail
