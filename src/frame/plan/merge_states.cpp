#include "frame/plan/merge_states.hpp"

#include "faro/ops/aggregations.hpp"
#include "frame/plan/column_combiner.hpp"

namespace faro::detail {
namespace {

template <class V>
struct MergeRule {
  static V create(const V& state) { return state; }
  [[gnu::always_inline]] void add(V& state, const V& other) const {
    if constexpr (std::is_same_v<V, std::string>) merger.mergeTexts(state, other);
    merger.mergeNumbers(numbersIn(state), numbersIn(other));
  }

  StateMerger merger;
};

void readEvaluated(Node& node, PartitionRange partitions, FunctionRef<void(const Chunk&)> visit) {
  node.input().scanAll(partitions, node.step(), [&](Batch batch) {
    for (const Chunk& chunk : batch.as<Chunk>()) visit(chunk);
  });
}

template <class K, class V>
NodePtr mergedByKey(const Step& step, const NodePtr& chunks, const PlacementPtr& placement, const Packer& packer,
                    const StateMerger& merger, const V& neutral) {
  const auto feed = [=](Node& node, PartitionRange partitions, Sink sink) {
    ColumnCombiner<K, V> combiner(node.runtime(), packer, merger, neutral, sink);
    readEvaluated(node, partitions, [&](const Chunk& chunk) { combiner.take(chunk); });
    combiner.finish();
  };
  if constexpr (std::is_same_v<V, std::int64_t>) {
    if (merger.isOneSum()) return mergedPartials<K, V>(step, chunks, placement, feed, SumRule());
  }
  return mergedPartials<K, V>(step, chunks, placement, feed, MergeRule<V>{merger});
}

/// With no keys there is nothing to look up, so a rank's columns go straight into one state.
template <class V>
NodePtr mergedWhole(const Step& step, const NodePtr& chunks, const StateMerger& merger, const V& neutral) {
  const auto feed = [=](Node& node, PartitionRange partitions, Sink sink) {
    std::pair<std::int64_t, V> total(0, neutral);
    readEvaluated(node, partitions, [&](const Chunk& chunk) {
      if constexpr (std::is_same_v<V, std::string>)
        merger.scatterTexts(std::vector(chunk.rows, &total.second), chunk.columns, 0);
      merger.foldNumbers(numbersIn(total.second), chunk.columns, chunk.rows);
    });
    sink(Batch::of(std::span(&total, 1)));
  };
  return mergedPartials<std::int64_t, V>(step, chunks, Partitioner<std::int64_t>(1).placement(), feed,
                                         MergeRule<V>{merger});
}

}  // namespace

Stream mergeStates(const Step& step, const Stream& source, const std::vector<Bound>& keys,
                   const std::vector<Bound>& states, const StateMerger& merger, const Chunk& neutral) {
  Packer packer(keys, keyFormatOf(keys), states);
  packer.carrier = upTo(Carrier::eightWords, packer.carrier);
  Stream stream;
  for (const auto* columns : {&keys, &states})
    stream.slots.insert(stream.slots.end(), columns->begin(), columns->end());
  // Rows that are placed by some of the keys are together already.
  stream.label = carried(source.label, keys);
  const PlacementPtr inPlace = stream.label ? stream.label->placement : nullptr;

  const auto unpack = [packer](Cells packedKeys, Cells packedStates) {
    Chunk chunk(packedKeys.count, packer.keyFormat.unpack(packedKeys));
    for (ColumnPtr& column : packer.valueFormat.unpack(packer.carrier, packedStates))
      chunk.columns.push_back(std::move(column));
    return chunk;
  };
  const auto evaluate = [packer](const Task& task) {
    readChunks(task, [&](const Chunk& chunk) { passChunk(task, packer.evaluate(chunk)); });
  };
  const NodePtr chunks = derive({.step = step,
                                 .type = &kRecordType<Chunk>,
                                 .inputs = {source.node},
                                 .label = inPlace,
                                 .compute = evaluate,
                                 .spans = true});
  const auto merge = [&]<class V>(V start) {
    packer.valueFormat.pack(neutral.columns, 0, packer.carrier, Cells::of(std::span(&start, 1), start));
    if (keys.empty()) return unpacked<std::int64_t, V>(step, mergedWhole(step, chunks, merger, start), unpack);
    return withKey(packer.keyFormat.carrier(), [&]<class K>(const K&) {
      const PlacementPtr placement = inPlace ? inPlace : placementFor(Partitioner<K>(), {chunks});
      if (!inPlace)
        stream.label = {
            .columns = indicesOf(Needs(keys.size(), true)), .format = packer.keyFormat, .placement = placement};
      return unpacked<K, V>(step, mergedByKey<K>(step, chunks, placement, packer, merger, start), unpack);
    });
  };
  stream.node = withValue<Carrier::eightWords>(packer.carrier, merge);
  return stream;
}

}  // namespace faro::detail
