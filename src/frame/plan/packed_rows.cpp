#include "frame/plan/packed_rows.hpp"

namespace faro::detail {

Chunk Packer::evaluate(const Chunk& chunk) const {
  Chunk evaluated(chunk.rows, evaluateAll(keys, chunk));
  for (const Bound& value : values) evaluated.columns.push_back(value(chunk));
  return evaluated;
}

std::size_t Packer::pack(const Chunk& evaluated, std::size_t first, Cells packedKeys, Cells packedValues) const {
  keyFormat.pack(keysIn(evaluated), first, packedKeys);
  valueFormat.pack(valuesIn(evaluated), first, carrier, packedValues);
  return textBytesIn(std::span(evaluated.columns).first(keys.size() + values.size()), first, first + packedKeys.count);
}

KeyFormat keyFormatOf(const std::vector<Bound>& keys) {
  std::vector<KeyPart> parts;
  parts.reserve(keys.size());
  for (const Bound& key : keys) parts.push_back({key});
  return KeyFormat(std::move(parts));
}

std::optional<std::vector<std::size_t>> columnsOf(const std::vector<Bound>& keys) {
  std::vector<std::size_t> columns;
  for (const Bound& key : keys) {
    if (!key.column) return std::nullopt;
    columns.push_back(*key.column);
  }
  return columns;
}

PlacementPtr placementBy(const Stream& stream, const std::vector<Bound>& keys, const KeyFormat& format) {
  const std::optional<KeyLabel>& label = stream.label;
  return label && label->columns == columnsOf(keys) && label->format == format ? label->placement : nullptr;
}

}  // namespace faro::detail
