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
      merger.mergeWords(reinterpret_cast<char*>(&state),
                        {.first = reinterpret_cast<char*>(const_cast<V*>(&other)), .stride = 0, .count = 1});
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

/// With no keys there is nothing to look up, so each partition's rows go straight into one state.
template <class V>
NodePtr foldedWhole(const Step& step, const NodePtr& rows, const MergeRule<V>& rule, const V& neutral) {
  using Packed = std::pair<std::int64_t, V>;
  return localStep(step, rows, kRecordType<Packed>, {}, [=](const Task& task) {
    Packed total(0, neutral);
    task.read([&](Batch batch) {
      const std::span<Packed> others = batch.as<Packed>();
      if constexpr (std::is_same_v<V, std::string>) {
        for (const Packed& other : others) rule.add(total.second, other.second);
      } else {
        rule.merger.mergeWords(reinterpret_cast<char*>(&total.second), Cells::of(others, others[0].second));
      }
    });
    task.out(Batch::of(std::span(&total, 1)));
  });
}

}  // namespace

Stream mergeStates(const Step& step, const Stream& source, const std::vector<Bound>& keys,
                   const std::vector<Bound>& states, const StateMerger& merger, const std::optional<Chunk>& neutral) {
  const Packer packer(keys, keyFormatOf(keys), states);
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
  const auto merge = [&]<class K, class V>(const K&, V state) {
    const MergeRule<V> rule{merger};
    NodePtr rows = packed<K, V>(step, source.node, packer, inPlace);
    if (keys.empty()) {
      packer.valueFormat.pack(neutral->columns, 0, packer.carrier, Cells::of(std::span(&state, 1), state));
      rows = foldedWhole(step, rows, rule, state);
    }
    const PlacementPtr placement =
        inPlace ? inPlace : placementFor(keys.empty() ? Partitioner<K>(1) : Partitioner<K>(), {rows});
    stream.node = unpacked<K, V>(step, mergedByKey<K>(step, rows, placement, rule), unpack);
    if (inPlace || keys.empty()) return true;
    stream.label = {.columns = indicesOf(Needs(keys.size(), true)), .format = packer.keyFormat, .placement = placement};
    return true;
  };
  withKey(packer.keyFormat.carrier(), [&](const auto& key) {
    return packer.carrier == Carrier::eightWords
               ? merge(key, PackedWords<8>())
               : withValue(packer.carrier, [&](const auto& state) { return merge(key, state); });
  });
  return stream;
}

}  // namespace faro::detail
