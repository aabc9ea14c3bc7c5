#include <algorithm>
#include <ranges>

#include "frame/optimizer/passing.hpp"
#include "frame/optimizer/rules.hpp"

// Reads a table once for a query and its subquery, if the keys of one small table bound the rows that each can use.
// The rows that pass a runtime filter of those keys are stored, and both read them from there:
//
//   Join on product                              Join on product
//     Scan items                                   ◄─────────────────────────────┐
//     Join on product                      =>      Join on product               │
//       Filter brand = 7 (small)                     Filter brand = 7 (small)    ├─ Runtime filter on product, stored
//       Aggregate by product                         Aggregate by product        │    Scan items
//         Runtime filter on product                    Runtime filter  ◄─────────┘
//           Scan items
//
// It does not fire if a scan has predicates of its own, with which it might skip most of the table.

namespace faro::detail {
namespace {

/// One output column of an operator.
struct NodeColumn {
  QueryPtr node;
  ColumnId id;

  bool operator==(const NodeColumn&) const = default;
};

/// Whether the join drops the rows of `side` unless this key equals one of the other side's, with no cast.
bool isBounded(const Join& join, const JoinKey& key, int side, const ColumnTypes& types) {
  return !join.kind.keepsLone(side) && !key.nullsMatch &&
         types.at(key.sides[0].id).type == types.at(key.sides[1].id).type;
}

/// The column, and then the columns further down that have every non-null value that it has.
std::vector<NodeColumn> supersetsOf(NodeColumn column, const ColumnTypes& types) {
  constexpr std::size_t kMaxSupersets = 64;
  std::vector<NodeColumn> found = {std::move(column)};
  for (std::size_t next = 0; next < std::min(found.size(), kMaxSupersets); ++next) {
    const auto [node, id] = found[next];
    if (node->as<Filter>() != nullptr) found.push_back({node->inputs[0], id});
    if (const auto* project = node->as<Project>()) {
      if (const std::optional<ColumnId> source = ProjectSources(*project).of(id))
        found.push_back({node->inputs[0], *source});
    }
    if (const auto* join = node->as<Join>()) {
      const int side = join->sideOf(id);
      found.push_back({node->inputs[side], id});
      for (const JoinKey& key : join->keys) {
        if (key.sides[side].id == id && !join->isRuntimeFilter && isBounded(*join, key, side, types))
          found.push_back({node->inputs[1 - side], key.sides[1 - side].id});
      }
    }
  }
  return found;
}

/// A scan whose rows are of use only if their `key` is in each of the `bounds`.
struct BoundedScan {
  QueryPtr* place;               ///< where the plan points to the scan
  std::vector<QueryNode*> path;  ///< the operators between the join and the scan
  JoinKey key;                   ///< side 0 is the scan's column
  std::vector<NodeColumn> bounds;

  const Scan& scan() const { return *(*place)->as<Scan>(); }
  bool readsSameAs(const BoundedScan& other) const {
    return *place != *other.place && scan().table == other.scan().table && scan().columns == other.scan().columns &&
           key.sides[0].id == other.key.sides[0].id;
  }
};

std::optional<BoundedScan> scanBelow(QueryNode& join, int side, const JoinKey& key, const ColumnTypes& types) {
  BoundedScan found{
      .place = &join.inputs[side], .path = {}, .key = {.sides = {key.sides[side], key.sides[1 - side]}}, .bounds = {}};
  ColumnId& id = found.key.sides[0].id;
  for (QueryNode* node = found.place->get(); !node->isShared; node = found.place->get()) {
    if (const auto* scan = node->as<Scan>()) {
      // A table in memory is as quick to read again as stored rows are.
      if (!scan->predicates.empty() || !scan->fallible.empty() || scan->table->hasSample()) break;
      found.bounds = supersetsOf({join.inputs[1 - side], key.sides[1 - side].id}, types);
      return found;
    }
    const auto* project = node->as<Project>();
    const std::optional<ColumnId> source = project != nullptr ? ProjectSources(*project).of(id) : std::nullopt;
    if (!source) break;
    id = *source;
    found.path.push_back(node);
    found.place = node->inputs.data();
  }
  return std::nullopt;
}

void shareScan(const Step& step, BoundedScan& first, BoundedScan& second) {
  if ((*first.place)->isShared || (*second.place)->isShared || !first.readsSameAs(second)) return;
  const auto bound = std::ranges::find_first_of(first.bounds, second.bounds);
  // The bound is thinned by a filter and much smaller than the table, so it is not one of these two scans.
  if (bound == first.bounds.end() || !paysToFilter(**first.place, *bound->node)) return;
  first.key.sides[1].id = bound->id;
  const QueryPtr shared = withRuntimeFilter(step, *first.place, bound->node, {first.key});
  shared->isShared = shared->isStored = true;
  for (BoundedScan* reader : {&first, &second}) {
    *reader->place = shared;
    for (QueryNode* changed : reader->path) changed->original.reset();
  }
}

}  // namespace

void shareScans(const QueryPtr& root, const ColumnTypes& types) {
  const std::vector<QueryPtr> order = bottomUp(root);
  std::unordered_map<const Table*, std::vector<BoundedScan>> byTable;
  for (const QueryPtr& node : order) {
    const auto* join = node->as<Join>();
    for (std::size_t i = 0; join != nullptr && i < 2 * join->keys.size(); ++i) {
      const JoinKey& key = join->keys[i / 2];
      const int side = static_cast<int>(i % 2);
      if (!isBounded(*join, key, side, types) || (join->isRuntimeFilter && side == 1)) continue;
      std::optional<BoundedScan> found = scanBelow(*node, side, key, types);
      if (!found) continue;
      std::vector<BoundedScan>& others = byTable[found->scan().table.get()];
      constexpr int kMaxPartners = 8;
      for (BoundedScan& other : others | std::views::reverse | std::views::take(kMaxPartners))
        shareScan(node->step, other, *found);
      others.push_back(std::move(*found));
    }
  }
}

}  // namespace faro::detail
