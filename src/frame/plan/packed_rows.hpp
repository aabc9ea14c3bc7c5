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
};

struct PackedCells {
  Cells keys;
  Cells values;
};

/// Packs the task's input a batch at a time, and calls `pass` with each batch's size. `room` gives cells for up to
/// so many rows. `renew` is called when those may hold much memory.
void packChunks(const Task& task, const Packer& packer, FunctionRef<PackedCells(std::size_t)> room,
                FunctionRef<void(std::size_t)> pass, FunctionRef<void()> renew);

/// The step has `label`, which must be true of its rows.
template <class K, class V>
NodePtr packed(const Step& step, const NodePtr& input, const Packer& packer, const PlacementPtr& label = nullptr) {
  using Packed = std::pair<K, V>;
  const auto compute = [packer](const Task& task) {
    std::vector<Packed> rows;
    const auto room = [&](std::size_t wanted) {
      const std::size_t count = std::min({wanted, kMostBatchRecords, 16 * kKiB / sizeof(Packed)});
      if (rows.size() < count) rows.resize(count);
      const std::span some(rows.data(), count);
      return PackedCells{.keys = Cells::of(some, rows[0].first), .values = Cells::of(some, rows[0].second)};
    };
    packChunks(
        task, packer, room, [&](std::size_t count) { task.out(Batch::of(std::span(rows).first(count))); },
        [&] { rows.clear(); });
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
NodePtr unpacked(const Step& step, const NodePtr& input, Unpack unpack) {
  return localStep(step, input, kRecordType<Chunk>, {.spans = true}, [unpack = std::move(unpack)](const Task& task) {
    task.read([&](Batch batch) {
      const auto rows = batch.as<std::pair<K, V>>();
      passChunk(task, unpack(Cells::of(rows, rows[0].first), Cells::of(rows, rows[0].second)));
    });
  });
}

/// Parts that sort ascending, with nulls first.
KeyFormat keyFormatOf(const std::vector<Bound>& keys);
/// The stream's columns that the keys are, or nothing if any is computed.
std::optional<std::vector<std::size_t>> columnsOf(const std::vector<Bound>& keys);
/// Null unless the stream's rows are placed by just these keys, packed in this format.
PlacementPtr placementBy(const Stream& stream, const std::vector<Bound>& keys, const KeyFormat& format);

}  // namespace faro::detail
