#include "faro/ops/sorts.hpp"
#include "faro/partition/partitioner.hpp"
#include "frame/plan/contenders.hpp"
#include "frame/plan/packed_rows.hpp"
#include "frame/plan/steps.hpp"

namespace faro::detail {
namespace {

KeyFormat formatFor(const std::vector<Bound>& keys, const std::vector<Expr>& written) {
  std::vector<KeyPart> parts;
  for (const Bound& key : keys) {
    const Expr::Term& term = written[parts.size()].term();
    parts.push_back({key, term.descending, !key.nullable || term.nullsFirst.value_or(!term.descending)});
  }
  return KeyFormat(std::move(parts));
}

template <class K, class V>
NodePtr arranged(const Step& step, NodePtr rows, Arrangement arrangement, int partitions,
                 std::optional<std::size_t> first) {
  using Packed = std::pair<K, V>;
  if (first) rows = contenders<Packed>(step, rows, *first);
  switch (arrangement) {
    case Arrangement::dealt: return repartitioned(step, rows, partitions);
    case Arrangement::hashed: return partitionedBy(step, rows, Partitioner<K>(partitions).placement());
    case Arrangement::sorted: return sortedByKey<Packed>(step, rows, true, partitions);
    default: return sortedWithin<Packed>(step, stored(step, rows), true);
  }
}

/// A key column comes back out of the key, unless it is a double, whose zero would lose its sign there.
struct CarriedColumns {
  CarriedColumns(const Stream& source, const Needs& needs, const std::vector<Bound>& keys) : slots(needs.size()) {
    for (const std::size_t index : indicesOf(needs)) {
      slots[index] = source.slots[index];
      const auto key = std::ranges::find(keys, std::optional(index), &Bound::column);
      if (key != keys.end() && key->type != Type::float64) {
        fromKeys.emplace_back(index, key - keys.begin());
      } else {
        values.push_back(boundColumn(index, *source.slots[index]));
      }
    }
  }

  Slots slots;
  std::vector<std::pair<std::size_t, std::size_t>> fromKeys;
  std::vector<Bound> values;
};

}  // namespace

PlanPtr arrangePlan(const PlanPtr& input, const Step& step, Arrangement arrangement, const std::vector<Expr>& keys,
                    std::optional<int> partitions) {
  if (keys.empty() && arrangement != Arrangement::dealt) fail("{}: give at least one column", step.text());
  needsOf(*input, step, keys);
  const std::string text = keys.empty() ? "" : "by " + textOf(keys);
  const auto build = [=](const Needs& needs, std::optional<std::size_t> first = {}) {
    const Stream source = input->open(needsOf(*input, step, keys, needs));
    const std::vector<Bound> bound = bindAll(*input, source, step, keys);
    if (arrangement == Arrangement::sorted) checkOrder(bound);
    const CarriedColumns columns(source, needs, bound);
    Packer packer(bound, formatFor(bound, keys), columns.values);
    const auto unpack = [=](Cells packedKeys, Cells packedValues) {
      Chunk chunk(packedKeys.count, std::vector<ColumnPtr>(columns.slots.size()));
      const std::vector<ColumnPtr> values = packer.valueFormat.unpack(packer.carrier, packedValues);
      for (std::size_t i = 0; i < values.size(); ++i) chunk.columns[*columns.values[i].column] = values[i];
      if (columns.fromKeys.empty()) return chunk;
      const std::vector<ColumnPtr> parts = packer.keyFormat.unpack(packedKeys);
      for (const auto& [column, part] : columns.fromKeys) chunk.columns[column] = parts[part];
      return chunk;
    };

    const std::optional<std::vector<std::size_t>> keyColumns = columnsOf(bound);
    const PlacementPtr inPlace = placementBy(source, bound, packer.keyFormat);
    const int count = partitions.value_or(source.node->heritage().shufflePartitions);
    return withKey(packer.keyFormat.carrier(), [&]<class K>(const K&) {
      return withValue<Carrier::sixteenWords>(packer.carrier, [&]<class V>(const V&) {
        const NodePtr rows =
            arranged<K, V>(step, packed<K, V>(step, source.node, packer, inPlace), arrangement, count, first);
        Stream stream{.node = unpacked<K, V>(step, rows, unpack, text), .slots = columns.slots};
        if (arrangement == Arrangement::sortedWithin) stream.label = source.label;
        if (rows->label() && keyColumns)
          stream.label = {.columns = *keyColumns, .format = packer.keyFormat, .placement = rows->label()};
        return stream;
      });
    });
  };
  const PlanPtr plan = Plan::after(input, step, text, input->names(), build);
  if (arrangement == Arrangement::sorted) plan->buildFirst = build;
  return plan;
}

}  // namespace faro::detail
