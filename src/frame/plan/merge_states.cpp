#include "frame/plan/merge_states.hpp"

#include "faro/ops/aggregations.hpp"
#include "frame/plan/packed_rows.hpp"

namespace faro::detail {
namespace {

template <class V>
struct MergeRule {
  static constexpr bool kCreatesCopies = true;
  static V create(const V& state) { return state; }
  [[gnu::always_inline]] void add(V& state, const V& other) const {
    if constexpr (std::is_same_v<V, std::string>) {
      merger.mergeTexts(state, other);
    } else {
      merger.mergeOne(reinterpret_cast<char*>(&state), reinterpret_cast<const char*>(&other));
    }
  }

  StateMerger merger;
};

/// The commonest state needs no choice of a way for each row.
struct SumRule {
  static constexpr bool kCreatesCopies = true;
  static std::int64_t create(std::int64_t state) { return state; }
  static void add(std::int64_t& state, std::int64_t other) { state = StateMerger::sumOf(state, other); }
};

template <class K, class V>
NodePtr mergedByKey(const Step& step, const NodePtr& rows, const PlacementPtr& placement, const MergeRule<V>& rule) {
  if constexpr (std::is_same_v<V, std::int64_t>) {
    if (rule.merger.isOneSum()) return aggregated<K, V, V>(step, rows, placement, SumRule(), SumRule());
  }
  return aggregated<K, V, V>(step, rows, placement, rule, rule);
}

template <class V>
void foldColumns(const Packer& packer, const MergeRule<V>& rule, const Chunk& chunk, V& state) {
  const std::vector<ColumnPtr> columns = evaluateAll(packer.values, chunk);
  char* words = reinterpret_cast<char*>(&state);
  if constexpr (std::is_same_v<V, std::string>) {
    words = state.data();
    if (rule.merger.hasTexts()) {
      std::vector<std::string> rows(chunk.rows);
      packer.valueFormat.pack(columns, 0, packer.carrier, Cells::of(std::span(rows), rows[0]));
      for (const std::string& row : rows) rule.add(state, row);
      return;
    }
  }
  rule.merger.mergeWords(words, [&](std::size_t word) {
    return Cells{.first = columns[word]->cells<char>(), .stride = sizeof(std::int64_t), .count = chunk.rows};
  });
}

/// With no keys there is nothing to look up, so a rank's columns go straight into one state.
template <class V>
NodePtr mergedWhole(const Step& step, const NodePtr& chunks, const Packer& packer, const MergeRule<V>& rule,
                    const Chunk& neutral) {
  std::pair<std::int64_t, V> start{};
  packer.valueFormat.pack(neutral.columns, 0, packer.carrier, Cells::of(std::span(&start, 1), start.second));
  const auto feed = [=](Node& node, PartitionRange partitions, Sink sink) {
    auto total = start;
    node.input().scanAll(partitions, node.step(), [&](Batch batch) {
      for (const Chunk& chunk : batch.as<Chunk>()) foldColumns(packer, rule, chunk, total.second);
    });
    sink(Batch::of(std::span(&total, 1)));
  };
  return mergedPartials<std::int64_t, V>(step, chunks, Partitioner<std::int64_t>(1).placement(), feed, rule);
}

}  // namespace

Stream mergeStates(const Step& step, const Stream& source, const std::vector<Bound>& keys,
                   const std::vector<Bound>& states, const StateMerger& merger, const std::optional<Chunk>& neutral) {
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
  const auto merge = [&]<class V>(const V&) {
    const MergeRule<V> rule{merger};
    if (keys.empty())
      return unpacked<std::int64_t, V>(step, mergedWhole(step, source.node, packer, rule, *neutral), unpack);
    return withKey(packer.keyFormat.carrier(), [&]<class K>(const K&) {
      const NodePtr rows = packed<K, V>(step, source.node, packer, inPlace);
      const PlacementPtr placement = inPlace ? inPlace : placementFor(Partitioner<K>(), {rows});
      if (!inPlace)
        stream.label = {
            .columns = indicesOf(Needs(keys.size(), true)), .format = packer.keyFormat, .placement = placement};
      return unpacked<K, V>(step, mergedByKey<K>(step, rows, placement, rule), unpack);
    });
  };
  stream.node = withValue<Carrier::eightWords>(packer.carrier, merge);
  return stream;
}

}  // namespace faro::detail
