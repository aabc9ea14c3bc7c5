#pragma once

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "frame/expr/aggregation.hpp"
#include "frame/logical/plan.hpp"

// What the rules that move filters down need to know of the operators on the way.

namespace faro::detail {

/// Traces a Project's output columns back to its input.
class ProjectSources {
 public:
  explicit ProjectSources(const Project& project) {
    for (const Definition& definition : project.definitions) {
      const Expr::Term& term = definition.value.term();
      sources_[definition.id] = term.kind == Expr::Kind::column ? of(term.columnId) : std::nullopt;
    }
  }

  /// The input column that `id` is, or is a plain copy of. Nothing if it is computed.
  std::optional<ColumnId> of(ColumnId id) const { return sources_.contains(id) ? sources_.at(id) : id; }

 private:
  std::unordered_map<ColumnId, std::optional<ColumnId>> sources_;
};

/// Such an aggregate must see the same input in every action, so no filter moves below it.
inline bool dependsOnOrder(const Aggregate& aggregate) {
  return std::ranges::any_of(aggregate.calls,
                             [](const AggregateCall& call) { return findAggregate(call.function)->dependsOnOrder; });
}

}  // namespace faro::detail
