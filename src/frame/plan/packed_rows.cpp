#include "frame/plan/packed_rows.hpp"

namespace faro::detail {

void packChunks(const Task& task, const Packer& packer, FunctionRef<PackedCells(std::size_t)> room,
                FunctionRef<void(std::size_t)> pass, FunctionRef<void()> renew) {
  constexpr std::size_t kKeptBytes = 4 * kMiB;
  std::uint64_t before = 0;
  std::size_t textBytes = 0;
  readChunks(task, [&](const Chunk& chunk) {
    const std::vector<ColumnPtr> keyColumns = evaluateAll(packer.keys, chunk);
    const std::vector<ColumnPtr> valueColumns = evaluateAll(packer.values, chunk);
    for (std::size_t first = 0; first < chunk.rows;) {
      const auto [keys, values] = room(chunk.rows - first);
      packer.keyFormat.pack(keyColumns, first, keys);
      packer.valueFormat.pack(valueColumns, first, packer.carrier, values);
      if (packer.adjust) packer.adjust(task, keyColumns, first, keys, before + first);
      pass(keys.count);
      first += keys.count;
    }
    before += chunk.rows;
    for (const auto* columns : {&keyColumns, &valueColumns}) {
      for (const ColumnPtr& column : *columns) textBytes += column->text().size();
    }
    if (textBytes < kKeptBytes) return;
    renew();
    textBytes = 0;
  });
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
