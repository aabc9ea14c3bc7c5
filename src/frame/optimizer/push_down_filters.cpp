#include <algorithm>

#include "frame/logical/frame.hpp"
#include "frame/optimizer/bind_types.hpp"
#include "frame/optimizer/passing.hpp"
#include "frame/optimizer/rules.hpp"

// Filter pushdown: moves each predicate as far down as its columns allow, so that other operators get fewer rows.
//
//   Filter a > 1 AND b = 2          Join
//     Join                    =>      Filter a > 1 over Scan a
//       Scan a                        Filter b = 2 over Scan b
//       Scan b
//
// A Scan is told of the predicates that reach it. A predicate that rejects nulls turns an outer join into an inner one.
//
// It must not move a predicate that can fail, such as 1 / b > 2: further down, that would see rows that a join removes.
// No predicate moves past an explicit repartition, a Limit, a sample or a Cache.

namespace faro::detail {
namespace {

using Predicates = std::vector<Predicate>;

/// Moves the predicates that pass the test out of the list, in their order.
Predicates extractIf(Predicates& predicates, FunctionRef<bool(const Predicate&)> test) {
  Predicates passed;
  Predicates others;
  for (Predicate& predicate : predicates) (test(predicate) ? passed : others).push_back(std::move(predicate));
  predicates = std::move(others);
  return passed;
}

QueryPtr filteredBy(QueryPtr node, Predicates predicates) {
  if (predicates.empty()) return node;
  const Step step = predicates.back().step;
  return std::make_shared<QueryNode>(
      QueryNode{.step = step, .op = Filter{std::move(predicates)}, .inputs = {std::move(node)}});
}

class FilterPusher {
 public:
  explicit FilterPusher(const ColumnTypes& types) : types_(types) {}

  /// Returns a plan for the operator's rows that pass `predicates`, none of which may be able to fail.
  QueryPtr push(const QueryPtr& node, Predicates predicates) {
    if (!node->isShared) return pushInto(node, std::move(predicates));
    QueryPtr& done = shared_[node];
    if (!done) {
      done = pushInto(node, {});
      done->isShared = true;
    }
    return filteredBy(done, std::move(predicates));
  }

 private:
  QueryPtr pushInto(const QueryPtr& node, Predicates predicates) {
    if (node->as<Filter>() != nullptr) return pushIntoFilter(node, std::move(predicates));
    if (auto* scan = node->as<Scan>()) scan->predicates = predicates;
    std::array<Predicates, 2> below = extractPassing(*node, predicates);
    for (std::size_t i = 0; i < node->inputs.size(); ++i) {
      if (!below[i].empty()) node->original.reset();
      if (auto* join = node->as<Join>()) below[i].append_range(extractFromCondition(node->step, *join, i == 0 ? 0 : 1));
      node->inputs[i] = push(node->inputs[i], below[i]);
    }
    return filteredBy(node, std::move(predicates));
  }

  QueryPtr pushIntoFilter(const QueryPtr& node, Predicates later) {
    Predicates& staying = node->as<Filter>()->predicates;
    Predicates moving =
        extractIf(staying, [&](const Predicate& own) { return !columnsIn(own).empty() && !bind(own).canFail; });
    if (!later.empty()) node->original.reset();
    std::ranges::move(later, std::back_inserter(moving));
    const bool isReplaced = staying.empty() && !moving.empty();
    node->inputs[0] = push(node->inputs[0], std::move(moving));
    noteInScan(*node->inputs[0], staying);
    if (!isReplaced) return node;
    node->inputs[0]->original = node->original;
    return node->inputs[0];
  }

  static void noteInScan(QueryNode& input, const Predicates& fallible) {
    if (input.isShared) return;
    if (input.as<Filter>() != nullptr) noteInScan(*input.inputs[0], fallible);
    if (auto* scan = input.as<Scan>()) scan->fallible.append_range(fallible);
  }

  /// Removes the predicates that can move below the operator, and returns them for each of its inputs.
  std::array<Predicates, 2> extractPassing(QueryNode& node, Predicates& predicates) const {
    if (predicates.empty()) return {};
    if (const auto* project = node.as<Project>()) return {passProject(*project, predicates), {}};
    if (auto* join = node.as<Join>()) {
      std::array passing = {passJoin(node, *join, 0, predicates), passJoin(node, *join, 1, predicates)};
      const auto isKey = [&](const Predicate& one) { return join->kind == kInnerJoin && asKey(*join, one); };
      for (const Predicate& equality : extractIf(predicates, isKey)) {
        join->keys.push_back(asKey(*join, equality).value());
        node.original.reset();
      }
      return passing;
    }
    if (const auto* aggregate = node.as<Aggregate>()) {
      if (dependsOnOrder(*aggregate)) return {};
      return {passKeys(aggregate->keys, predicates), {}};
    }
    if (const auto* window = node.as<Windowing>())
      return {window->calls.empty() ? std::exchange(predicates, {}) : passKeys(window->partitionKeys, predicates), {}};
    if (const auto* explode = node.as<Explode>())
      return {extractIf(predicates, [&](const Predicate& one) { return !contains(columnsIn(one), explode->element); }),
              {}};
    const auto* sort = node.as<Sort>();
    if (sort != nullptr && !sort->partitions) return {std::exchange(predicates, {}), {}};
    return {};
  }

  /// Extracts the predicates that read only grouping keys. Doubles are excluded: grouping turns -0.0 into 0.0.
  Predicates passKeys(const std::vector<ColumnRef>& groupKeys, Predicates& predicates) const {
    ColumnSet keys = setOf(idsOf(groupKeys));
    std::erase_if(keys, [&](ColumnId key) { return types_.at(key).type == Type::float64; });
    return extractIf(predicates, [&](const Predicate& one) { return std::ranges::includes(keys, columnsIn(one)); });
  }

  /// Extracts the predicates that read only the Project's input columns, or plain copies of those.
  static Predicates passProject(const Project& project, Predicates& predicates) {
    const ProjectSources sources(project);
    Predicates passing = extractIf(predicates, [&](const Predicate& one) {
      return std::ranges::all_of(columnsIn(one), [&](ColumnId id) { return sources.of(id).has_value(); });
    });
    for (Predicate& predicate : passing) {
      predicate.condition = rewritten(predicate.condition, [&](const Expr& part) -> std::optional<Expr> {
        if (part.term().kind != Expr::Kind::column) return std::nullopt;
        return ColumnRef{.id = *sources.of(part.term().columnId), .name = part.term().name}.expr();
      });
    }
    return passing;
  }

  Predicates passJoin(QueryNode& node, Join& join, int side, Predicates& predicates) const {
    const auto isOfSide = [&](const Predicate& one) { return readsOnly(join, side, one); };
    bool& isPadded = side == 0 ? join.kind.loneRight : join.kind.loneLeft;
    const auto dropsPadding = [&](const Predicate& one) { return isOfSide(one) && rejectsNulls(one); };
    if (isPadded && std::ranges::any_of(predicates, dropsPadding)) {
      isPadded = false;
      node.original.reset();
    }
    return isPadded ? Predicates() : extractIf(predicates, isOfSide);
  }

  /// `a.x = b.y` as one more key of an inner join of a and b. That leaves no Filter to end a chain of joins.
  std::optional<JoinKey> asKey(const Join& join, const Predicate& predicate) const {
    const Expr::Term& term = predicate.condition.term();
    const auto isColumn = [](const Expr& operand) { return operand.term().kind == Expr::Kind::column; };
    if (term.kind != Expr::Kind::call || term.name != "=" || !std::ranges::all_of(term.arguments, isColumn))
      return std::nullopt;
    JoinKey key{};
    for (const Expr& operand : term.arguments)
      key.sides[join.sideOf(operand.term().columnId)] = {.id = operand.term().columnId, .name = operand.term().name};
    const auto& [left, right] = key.sides;
    if (left.id == 0 || right.id == 0 || types_.at(left.id).type != types_.at(right.id).type) return std::nullopt;
    // Other types may be refused as keys, or compare in another way.
    const Type type = types_.at(left.id).type;
    return type == Type::int64 || type == Type::date ? std::optional(key) : std::nullopt;
  }

  /// Takes out the parts of a join's own condition that read only one side, as `b.x > 0` in `a LEFT JOIN b ON a.k = b.k
  /// AND b.x > 0`. A row that fails them matches nothing, so it can go unless the join keeps unmatched rows of its
  /// side.
  Predicates extractFromCondition(const Step& step, Join& join, int side) const {
    if (!join.condition || join.kind.keepsLone(side)) return {};
    Predicates parts;
    for (Expr& part : conjunctsOf(*join.condition)) parts.push_back({.condition = std::move(part), .step = step});
    Predicates moving = extractIf(parts, [&](const Predicate& one) {
      return !columnsIn(one).empty() && readsOnly(join, side, one) && !bind(one).canFail;
    });
    if (moving.empty()) return {};
    join.condition.reset();
    for (const Predicate& part : parts)
      join.condition = join.condition ? *join.condition && part.condition : part.condition;
    return moving;
  }

  static bool readsOnly(const Join& join, int side, const Predicate& predicate) {
    return std::ranges::all_of(columnsIn(predicate), [&](ColumnId id) { return join.sideOf(id) == side; });
  }

  BoundExpr bind(const Predicate& predicate) const {
    const ColumnSet ids = columnsIn(predicate);
    return bindCondition(predicate.step, predicate.condition, [&](ColumnId id) {
      return boundColumn(std::ranges::lower_bound(ids, id) - ids.begin(), types_.at(id));
    });
  }

  bool rejectsNulls(const Predicate& predicate) const {
    Chunk nulls{.rows = 1};
    for (const ColumnId id : columnsIn(predicate)) nulls.columns.emplace_back(repeated(types_.at(id).type, {}, 1));
    return !bind(predicate)(nulls)->get<bool>(0);
  }

  const ColumnTypes& types_;
  std::unordered_map<QueryPtr, QueryPtr> shared_;
};

}  // namespace

QueryPtr pushDownFilters(const QueryPtr& root, const ColumnTypes& types) { return FilterPusher(types).push(root, {}); }

}  // namespace faro::detail
