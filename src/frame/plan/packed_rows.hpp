#pragma once

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "faro/ops/local.hpp"
#include "frame/plan/plan.hpp"

// The steps between chunks and packed rows.

namespace faro::detail {

/// How chunks become pairs of a key and a value.
struct Packer {
  std::vector<Bound> keys;
  KeyFormat keyFormat;
  std::vector<Bound> values;
  ValueFormat valueFormat;
  Carrier carrier;
  /// May change the packed keys of some rows of a chunk, which start at `first`. It is told the rows' number so far.
  std::function<void(const Task&, std::span<const ColumnPtr> keys, std::size_t first, Cells packed,
                     std::uint64_t before)>
      adjust{};

  Packer(std::vector<Bound> keyColumns, KeyFormat format, std::vector<Bound> valueColumns)
      : keys(std::move(keyColumns)),
        keyFormat(std::move(format)),
        values(std::move(valueColumns)),
        valueFormat({values.begin(), values.end()}),
        carrier(valueFormat.carrier()) {}

  /// The keys' columns, and then the values'.
  Chunk evaluate(const Chunk& chunk) const;
  std::span<const ColumnPtr> keysIn(const Chunk& evaluated) const {
    return std::span(evaluated.columns).first(keys.size());
  }
  std::span<const ColumnPtr> valuesIn(const Chunk& evaluated) const {
    return std::span(evaluated.columns).subspan(keys.size(), values.size());
  }
  /// Packs rows from `first` on, and gives the bytes of their strings.
  std::size_t pack(const Chunk& evaluated, std::size_t first, Cells packedKeys, Cells packedValues) const;
};

/// A batch of packed rows, whose strings keep their storage from one fill to the next.
template <class K, class V>
class PackedBatch {
 public:
  using Packed = std::pair<K, V>;
  static constexpr std::size_t kMostRows = std::min(kMostBatchRecords, 16 * kKiB / sizeof(Packed));

  /// Packs as many of the rows [first, end) as fit.
  std::span<Packed> fill(const Packer& packer, const Chunk& evaluated, std::size_t first, std::size_t end) {
    if (textBytes_ > kKeptBytes) {
      rows_.clear();
      textBytes_ = 0;
    }
    const std::size_t count = std::min(end - first, kMostRows);
    if (rows_.size() < count) rows_.resize(count);
    const std::span some(rows_.data(), count);
    textBytes_ += packer.pack(evaluated, first, Cells::of(some, some[0].first), Cells::of(some, some[0].second));
    return some;
  }

 private:
  static constexpr std::size_t kKeptBytes = 4 * kMiB;

  std::vector<Packed> rows_;
  std::size_t textBytes_ = 0;
};

/// The step has `label`, which must be true of its rows.
template <class K, class V>
NodePtr packed(const Step& step, const NodePtr& input, const Packer& packer, const PlacementPtr& label = nullptr) {
  using Packed = std::pair<K, V>;
  const auto compute = [packer](const Task& task) {
    PackedBatch<K, V> batch;
    std::uint64_t before = 0;
    readChunks(task, [&](const Chunk& chunk) {
      const Chunk columns = packer.evaluate(chunk);
      for (std::size_t first = 0; first < chunk.rows;) {
        const std::span<Packed> rows = batch.fill(packer, columns, first, chunk.rows);
        if (packer.adjust)
          packer.adjust(task, packer.keysIn(columns), first, Cells::of(rows, rows[0].first), before + first);
        first += rows.size();
        task.out(Batch::of(rows));
      }
      before += chunk.rows;
    });
  };
  return derive({.step = step,
                 .type = &kRecordType<Packed>,
                 .inputs = {input},
                 .label = label,
                 .compute = compute,
                 .spans = !packer.adjust});
}

using Unpack = std::function<Chunk(Cells keys, Cells values)>;

template <class K, class V>
NodePtr unpacked(const Step& step, const NodePtr& input, Unpack unpack, std::string arguments = "") {
  const auto compute = [unpack = std::move(unpack)](const Task& task) {
    task.read([&](Batch batch) {
      const auto rows = batch.as<std::pair<K, V>>();
      passChunk(task, unpack(Cells::of(rows, rows[0].first), Cells::of(rows, rows[0].second)));
    });
  };
  return localStep(step, input, kRecordType<Chunk>, {.spans = true}, compute, std::move(arguments));
}

/// The bytes of the strings in the rows [first, end).
inline std::size_t textBytesIn(std::span<const ColumnPtr> columns, std::size_t first, std::size_t end) {
  std::size_t bytes = 0;
  for (const ColumnPtr& column : columns) {
    if (column->type() == Type::string) bytes += column->offsets()[end] - column->offsets()[first];
  }
  return bytes;
}

/// Parts that sort ascending, with nulls first.
KeyFormat keyFormatOf(const std::vector<Bound>& keys);
/// The stream's columns that the keys are, or nothing if any is computed.
std::optional<std::vector<std::size_t>> columnsOf(const std::vector<Bound>& keys);
/// Null unless the stream's rows are placed by just these keys, packed in this format.
PlacementPtr placementBy(const Stream& stream, const std::vector<Bound>& keys, const KeyFormat& format);

}  // namespace faro::detail
