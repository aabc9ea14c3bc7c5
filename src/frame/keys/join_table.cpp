#include "frame/keys/join_table.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace faro::detail {

RowSet rowsWithoutNulls(const Chunk& chunk, const Positions& columns) {
  RowSet rows = RowSet::all(chunk.rows);
  for (const std::size_t column : columns) {
    if (chunk.columns[column].mayHaveNulls()) rows &= chunk.columns[column].present();
  }
  return rows;
}

JoinTable::JoinTable(Positions keys, Positions nullRejectingKeys, std::size_t maxArrayBytes,
                     std::uint64_t expectedProbes)
    : keys_(std::move(keys)),
      nullRejectingKeys_(std::move(nullRejectingKeys)),
      expectedProbes_(expectedProbes),
      groups_(maxArrayBytes) {}

Chunk JoinTable::lookedUp(const Chunk& keys) const {
  if (partitions_ == 1) return keys;
  const Column& given = *keys.columns[0].flat();
  Column blocks(Type::int64);
  vectorised([from = given.cells<std::uint64_t>(), to = blocks.allocate<std::uint64_t>(keys.rows), rows = keys.rows,
              count = partitions_] {
    if (std::has_single_bit(count)) {
      for (std::size_t row = 0; row < rows; ++row) to[row] = from[row] >> std::countr_zero(count);
    } else {
      for (std::size_t row = 0; row < rows; ++row) to[row] = from[row] / count;
    }
  });
  if (given.hasNulls()) RowSet::presentIn(given).markPresent(blocks);
  return {.rows = keys.rows, .columns = {share(std::move(blocks))}};
}

void JoinTable::finish(const Chunk& padding) {
  size_ = builder_.rows();
  builder_.append(padding);
  rows_ = builder_.view().narrowed();
  maxRowBytes_ = rows_.maxRowBytes();
  const Chunk keys = rows_.only(keys_).slice(0, size_);
  hasNullKeys_ = !rowsWithoutNulls(keys, nullRejectingKeys_).isAll();
  RowNumbers groups;
  groups_.expectGroups(size_);
  // If the keys are sparser than this, a filter will probably drop most probes first, so they do not count in advance.
  constexpr std::uint64_t kSparseCellsPerRow = 16;
  groups_.allowCellsInAdvance(std::min(2 * expectedProbes_, kSparseCellsPerRow * size_));
  groups_.insert(lookedUp(keys), groups);
  if (std::ranges::equal(groups, std::views::iota(std::size_t{0}, size_))) return;

  starts_.assign(groups_.size() + 3, 0);
  for (const std::uint32_t group : groups) ++starts_[group + 2];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  order_.resize(size_);
  for (std::uint32_t row = 0; const std::uint32_t group : groups) order_[starts_[group + 1]++] = row++;
}

void JoinTable::clear() {
  rows_ = {};
  size_ = 0;
  builder_.clear();
  groups_.clear();
  starts_.clear();
}

void JoinTable::find(const Chunk& probeKeys, RowNumbers& groups) {
  groups_.find(lookedUp(probeKeys), groups);
  if (hasNullKeys_)
    (~rowsWithoutNulls(probeKeys, nullRejectingKeys_)).forEach([&](std::size_t row) { groups[row] = noGroup(); });
}

}  // namespace faro::detail
