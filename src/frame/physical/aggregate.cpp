#include <algorithm>
#include <iterator>
#include <ranges>

#include "faro/shuffle/buckets.hpp"
#include "frame/optimizer/bind_types.hpp"
#include "frame/physical/aggregator.hpp"
#include "frame/physical/chunk_shuffle.hpp"
#include "frame/physical/key_check.hpp"
#include "frame/physical/operators.hpp"
#include "frame/physical/quantiles.hpp"

// Hash aggregation in two phases:
//
//   rows ─► partial aggregation on each rank ─► shuffle by key ─► final aggregation of each bucket
//
// A distinct aggregate first groups by the keys and its own column, and those groups become the rows of a branch (see
// Aggregation). Each group's quantiles arrive through a branch too.

namespace faro::detail {
namespace {

using AggregationPtr = std::shared_ptr<const Aggregation>;

/// Input i of the node supplies the rows of `branches[i]`.
ChunkFeed partialAggregation(const AggregationPtr& aggregation, const std::vector<std::uint32_t>& branches,
                             double rows) {
  return [=](Node& node, PartitionRange partitions, ChunkSink sink) {
    const double share = static_cast<double>(partitions.end - partitions.first) / node.input().partitions();
    PartialAggregator partial(*aggregation, node, static_cast<std::uint64_t>(std::min(rows * share, 1e15)), sink);
    for (std::size_t i = 0; i < branches.size(); ++i) {
      Node& input = node.input(i);
      scanChunks(
          input, node.role() == Role::shuffle ? input.owned() : partitions, node.step(), [&](const Chunk& chunk) {
            partial.add(branches[i] == 0 ? chunk
                                         : Chunk{.rows = chunk.rows, .columns = chunk.columns, .tag = branches[i]});
          });
    }
    partial.drain();
  };
}

void aggregatePartition(const Task& task, const Aggregation& aggregation, const KeyRouting& routing) {
  const std::size_t limit = kernelBytes(task.node.runtime());
  HashAggregator aggregator(aggregation, GroupTable(limit / 4));
  runOnKeyBuckets(task, routing, [&](const Slice& bucket, bool mustFinish) {
    bool refused = false;
    const auto add = [&](const Chunk& chunk) {
      aggregator.add(chunk);
      refused |= !mustFinish && aggregator.groups() > 1 && aggregator.bytes() > limit;
    };
    readStored(task.comm(), bucket, routing.dictionaries, add, nullptr, refused);
    if (!refused) aggregator.emit([&](const Chunk& chunk) { passChunk(task.out, chunk); });
    aggregator.clear();
    return !refused;
  });
}

/// Builds both phases. Each input has the keys first. The result's chunks have the keys and then the states, though its
/// layout lists only the keys.
Stream grouped(const Step& step, const std::vector<Stream>& inputs, const std::vector<std::uint32_t>& branches,
               const AggregationPtr& aggregation, const std::string& arguments) {
  const Stream& first = inputs[0];
  const std::vector<ColumnId> keys(first.layout.ids().begin(), first.layout.ids().begin() + aggregation->keys());
  const bool isInPlace = std::ranges::all_of(inputs, [&](const Stream& input) {
    return input.isPartitionedWithin(keys) && input.partitioning->columns == first.partitioning->columns &&
           samePlacement(input.partitioning->placement, first.partitioning->placement) &&
           (!input.partitioning->wasSplit || input.partitioning->wasSplit == first.partitioning->wasSplit);
  });
  const auto [partitioning, routing] = routingByKeys(first, keys, isInPlace);
  std::vector<NodePtr> nodes(inputs.size());
  std::ranges::transform(inputs, nodes.begin(), &Stream::node);
  const int bits = keys.empty() ? 0
                                : chunkBucketBits(first.node->runtime(), routing.placement->partitions(),
                                                  first.layout.usualRowBytes());
  const double rows = first.estimate.isGuess ? 0 : first.estimate.rows;
  Recipe recipe = keyedShuffle(step, nodes, routing, bits, partialAggregation(aggregation, branches, rows));
  recipe.inHashOrder = true;
  const auto compute = [=](const Task& task) { aggregatePartition(task, *aggregation, routing); };
  return {.node = chunkNode(step, derive(std::move(recipe)), arguments, compute),
          .layout = first.layout.only(keys),
          .partitioning = keys.empty() ? std::nullopt : std::optional(partitioning),
          .estimate = first.estimate,
          .isWorthKeeping = true};
}

/// The rows of a branch: the keys, and then either each distinct non-null value of `column` or its quantiles.
Stream branchOf(const Step& step, Stream values, std::vector<ColumnId> keys, ColumnId column,
                const std::vector<double>& fractions, bool isCache) {
  if (!fractions.empty()) return quantilesOf(step, values, keys, column, fractions, isCache);
  const auto dropNulls = [position = values.layout.positionOf(column)](const Chunk& chunk) {
    return chunk.filtered(chunk.columns[position].present());
  };
  values.node = mapChunks(step, values.node, "", dropNulls);
  keys.push_back(column);
  return withColumns(grouped(step, {values}, {0}, std::make_shared<Aggregation>(values.layout.size()), ""), keys);
}

/// A stream for each list of columns in `parts`. A cache is rescanned for only a few parts, since each scan of a
/// spilled cache reads all its columns. Otherwise several parts are stored separately.
std::vector<Stream> partsOf(const Step& step, const Stream& input, bool isCache,
                            const std::vector<std::vector<ColumnId>>& parts) {
  constexpr std::size_t kMaxPassesOverCache = 4;
  if (parts.size() > (isCache ? kMaxPassesOverCache : 1)) return storedApart(step, input, parts);
  std::vector<Stream> streams(parts.size());
  std::ranges::transform(parts, streams.begin(), [&](const auto& ids) { return withColumns(input, ids); });
  return streams;
}

/// The columns that an aggregation reads. Those that only its distinct and quantile branches need come last, so that
/// branch 0 can leave them out without renumbering its own.
struct ColumnsRead {
  std::vector<ColumnId> all;
  std::vector<ColumnId> ofBranchZero;
};

ColumnsRead columnsReadBy(const Aggregate& aggregate) {
  std::vector<ColumnId> plain = idsOf(aggregate.keys);
  std::vector<ColumnId> others;
  for (const AggregateCall& call : aggregate.calls)
    (hasOwnBranch(call.function) ? others : plain).append_range(idsOf(call.arguments));
  const ColumnSet first = setOf(std::move(plain));
  ColumnsRead read{.all = first, .ofBranchZero = first};
  std::ranges::set_difference(setOf(std::move(others)), first, std::back_inserter(read.all));
  return read;
}

}  // namespace

Stream lower(const Aggregate& aggregate, const Lowering& at) {
  const std::vector<ColumnId> keys = idsOf(aggregate.keys);
  const auto aggregation = std::make_shared<Aggregation>(keys.size());
  const ColumnsRead read = columnsReadBy(aggregate);
  const Stream source = withColumns(at.input(), read.all);

  std::vector<NewColumn> results;
  results.reserve(keys.size() + aggregate.calls.size());
  std::vector<BoundExpr> checked;
  for (const ColumnId key : keys)
    results.push_back({.id = key, .formula = boundColumn(results.size(), checked.emplace_back(source.layout(key)))});
  std::vector<std::string> texts;
  for (const AggregateCall& call : aggregate.calls) {
    results.push_back({.id = call.id, .formula = bindAggregateCall(at.step, call, *aggregation, source.layout)});
    texts.push_back(call.text());
  }
  const std::vector<Aggregation::Branch>& all = aggregation->branches();
  const std::span others = std::span(all).subspan(1);
  for (const Aggregation::Branch& branch : others) {
    if (branch.fractions.empty()) checked.push_back(branch.column.value());
  }
  checkKeys(checked, at.step);

  // A distinct count has no row for a group whose values are all null, which would be lost without branch 0.
  const auto mayLackGroups = [](const Aggregation::Branch& branch) {
    return branch.fractions.empty() && branch.column.value().nullable;
  };
  const bool needsRows = std::ranges::contains(aggregation->states(), 0U, &Aggregation::State::branch) ||
                         others.empty() || (!keys.empty() && std::ranges::all_of(others, mayLackGroups));
  std::vector<std::uint32_t> branches;
  std::vector<std::vector<ColumnId>> parts;
  const auto columnOf = [&](std::uint32_t branch) {
    return source.layout.ids()[all[branch].column.value().column.value()];
  };
  for (std::uint32_t branch = needsRows ? 0 : 1; branch < all.size(); ++branch) {
    branches.push_back(branch);
    std::vector<ColumnId>& ids = parts.emplace_back(branch == 0 ? read.ofBranchZero : keys);
    if (branch > 0 && !std::ranges::contains(keys, columnOf(branch))) ids.push_back(columnOf(branch));
  }
  const bool isCache = at.input().isQuickToRead;
  std::vector<Stream> inputs = partsOf(at.step, source, isCache, parts);
  for (auto&& [input, branch] : std::views::zip(inputs, branches)) {
    if (branch > 0) input = branchOf(at.step, input, keys, columnOf(branch), all[branch].fractions, isCache);
    std::vector<NewColumn> rows;
    rows.reserve(keys.size() + all[branch].inputs.size());
    for (const ColumnId key : keys) rows.push_back({.id = key, .formula = input.layout(key)});
    for (const BoundExpr& formula : all[branch].inputs) rows.push_back({.id = newColumnId(), .formula = formula});
    input = evaluated(at.step, input, rows);
  }

  const std::string text =
      listOf(texts) + (keys.empty() ? "" : (texts.empty() ? "by " : " by ") + namesOf(aggregate.keys));
  return evaluated(at.step, grouped(at.step, inputs, branches, aggregation, text), results);
}

}  // namespace faro::detail
