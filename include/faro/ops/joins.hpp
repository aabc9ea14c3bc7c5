#pragma once

#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "faro/ops/aggregations.hpp"
#include "faro/ops/layout.hpp"
#include "faro/shuffle/join.hpp"
#include "faro/shuffle/split_shuffle.hpp"

// Operations that match the keys of two inputs.

namespace faro::detail {

template <bool MayBeMissing, class V>
using JoinSide = std::conditional_t<MayBeMissing, std::optional<V>, V>;

template <JoinKind Kind, class K, class V, class W>
using Joined =
    std::pair<K,
              std::conditional_t<Kind.matches, std::pair<JoinSide<Kind.loneRight, V>, JoinSide<Kind.loneLeft, W>>, V>>;

template <bool MayBeMissing, class Side, class Pointer>
void setSide(Side& side, Pointer value) {
  if constexpr (std::is_null_pointer_v<Pointer>) {
    side.reset();
  } else if constexpr (MayBeMissing) {
    setSide<false>(side ? *side : side.emplace(), value);
  } else if constexpr (kIsA<Side, std::vector> && std::is_same_v<Pointer, Side*>) {
    side.swap(*value);  // so that both buffers are used again
  } else {
    side = *value;
  }
}

/// The `out` callback for a HashJoin, which emits each result as a record.
template <JoinKind Kind, class Out>
auto joinOutput(Emitter<Out>& emit) {
  return [&emit](const auto& key, auto left, auto right) {
    Out& out = emit.slot();
    assignValue(out.first, key);
    if constexpr (Kind.matches) {
      setSide<Kind.loneRight>(out.second.first, left);
      setSide<Kind.loneLeft>(out.second.second, right);
    } else {
      out.second = *left;
    }
    emit.commit();
  };
}

/// A node that reads two co-partitioned inputs, each bucketed by key hash.
template <class Out, class K, class V, class W>
NodePtr coPartitioned(const Step& step, const NodePtr& left, const NodePtr& right, const Partitioner<K>& partitioner,
                      std::function<void(const Task&)> compute) {
  const PlacementPtr placement = placementFor(partitioner, {left, right});
  return derive({.step = step,
                 .type = &kRecordType<Out>,
                 .inputs = {bucketedByHash(step, left, placement, kKeyedType<std::pair<K, V>>),
                            bucketedByHash(step, right, placement, kKeyedType<std::pair<K, W>>)},
                 .partitioning = placement,
                 .compute = std::move(compute),
                 .spans = true});
}

/// A join whose hot keys are split over the partitions.
template <JoinKind Kind, class K, class V, class W>
NodePtr splitJoined(const Step& step, const NodePtr& left, const NodePtr& right, const Partitioner<K>& partitioner) {
  using Out = Joined<Kind, K, V, W>;
  const auto keys = std::make_shared<SplitKeysOf<K>>();
  const auto compute = [keys](const Task& task) {
    Emitter<Out> emit(task.comm(), task.out);
    joinBuckets<Kind, K, V, W>(
        task, [&keys, give = joinOutput<Kind>(emit)]<class Ours, class Theirs>(const K& key, Ours ours, Theirs theirs) {
          // A hot key's copied row may have no match in this partition, but it has one in another.
          if constexpr (std::is_null_pointer_v<Ours> || std::is_null_pointer_v<Theirs>) {
            if (keys->sideOf(&key, hashOf(key)) == (std::is_null_pointer_v<Ours> ? 0 : 1)) return;
          }
          give(key, ours, theirs);
        });
    emit.flush();
  };
  return derive({.step = step,
                 .type = &kRecordType<Out>,
                 .inputs = bucketedWithSplitKeys(step, {left, right}, placementFor(partitioner, {left, right}),
                                                 hashKeys<K>, keys),
                 .compute = compute,
                 .spans = true});
}

template <JoinKind Kind, class K, class V, class W, bool Splits = false, bool RightIsUnique = false>
NodePtr joined(const Step& step, const NodePtr& left, const NodePtr& right, const Partitioner<K>& partitioner) {
  using Out = Joined<Kind, K, V, W>;
  if constexpr (!Kind.matches && !RightIsUnique) {
    // An anti join needs only the right side's distinct keys, and duplicates would be shuffled and stored for nothing.
    const Partitioner<K> shared(placementFor(partitioner, {left, right}));
    const NodePtr keys = mapped<std::pair<K, W>>(
        step, right, [](std::pair<K, W>& row) { return std::pair<K, Nothing>(std::move(row.first), {}); }, true);
    return joined<Kind, K, V, Nothing, Splits, true>(step, left, uniqueKeys<K>(step, keys, shared.placement()), shared);
  } else if constexpr (Splits) {
    return splitJoined<Kind, K, V, W>(step, left, right, partitioner);
  } else {
    return coPartitioned<Out, K, V, W>(step, left, right, partitioner, [](const Task& task) {
      Emitter<Out> emit(task.comm(), task.out);
      joinBuckets<Kind, K, V, W>(task, joinOutput<Kind>(emit));
      emit.flush();
    });
  }
}

/// A broadcast hash join. Every rank builds one table of the whole right side, and `probe(task, table)` streams a
/// task's left rows past it.
template <JoinKind Kind, class K, class V, class W, class Probe>
NodePtr withBroadcastTable(const Step& step, const RecordType& type, const NodePtr& left, const NodePtr& replica,
                           Probe probe) {
  const auto table = std::make_shared<HashJoin<Kind, K, V, W>>();
  const auto prepare = [table](Node& node) {
    *table = {};
    table->expect(wholeOf(node.input(1)).extent().rows);
    node.input(1).type().replay(node.runtime().comm(), wholeOf(node.input(1)),
                                [&](Batch batch) { table->build(batch.as<std::pair<K, W>>(), kNoLimit); });
    table->finishBuilding();
  };
  return derive({.step = step,
                 .type = &type,
                 .inputs = {left, replica},
                 .partitioning = left->partitioning(),
                 .compute = [table, probe](const Task& task) { probe(task, *table); },
                 .spans = true,
                 .prepare = prepare});
}

template <JoinKind Kind, class K, class V, class W>
NodePtr broadcastJoined(const Step& step, const NodePtr& left, const NodePtr& replica) {
  using Out = Joined<Kind, K, V, W>;
  return withBroadcastTable<Kind, K, V, W>(
      step, kRecordType<Out>, left, replica, [](const Task& task, HashJoin<Kind, K, V, W>& table) {
        Emitter<Out> emit(task.comm(), task.out);
        task.read([&](Batch batch) {
          table.probe(batch.as<std::pair<K, V>>(), std::logical_not<bool>(), joinOutput<Kind>(emit));
        });
        emit.flush();
      });
}

template <class K, class V, class W>
using Cogrouped = std::pair<K, std::pair<std::vector<V>, std::vector<W>>>;

template <class K, class V, class W>
NodePtr cogrouped(const Step& step, const NodePtr& left, const NodePtr& right, const Partitioner<K>& partitioner) {
  return coPartitioned<Cogrouped<K, V, W>, K, V, W>(step, left, right, partitioner,
                                                    groupBuckets<Cogrouped<K, V, W>, K, V, W>);
}

template <class T>
NodePtr subtracted(const Step& step, const NodePtr& left, const NodePtr& right, const Partitioner<T>& partitioner) {
  return keysOf<std::pair<T, Nothing>>(
      step, joined<kAntiJoin, T, Nothing, Nothing>(step, asKeys<T>(step, left), asKeys<T>(step, right), partitioner));
}

template <class T>
NodePtr intersected(const Step& step, const NodePtr& left, const NodePtr& right, const Partitioner<T>& partitioner) {
  const NodePtr ours = asKeys<T>(step, left);
  const NodePtr theirs = asKeys<T>(step, right);
  const PlacementPtr placement = placementFor(partitioner, {ours, theirs});
  return keysOf<Joined<kInnerJoin, T, Nothing, Nothing>>(
      step, joined<kInnerJoin, T, Nothing, Nothing>(step, uniqueKeys<T>(step, ours, placement),
                                                    uniqueKeys<T>(step, theirs, placement), {}));
}

}  // namespace faro::detail
