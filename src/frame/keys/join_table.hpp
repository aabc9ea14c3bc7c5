#pragma once

#include <cstddef>
#include <cstdint>

#include "frame/keys/group_table.hpp"

namespace faro::detail {

/// The rows that have no null in any of these columns.
RowSet rowsWithoutNulls(const Chunk& chunk, const Positions& columns);

/// The build side of a hash join: its rows, and for each key the numbers of those that have it.
class JoinTable {
 public:
  /// What it needs for each row, besides the row itself.
  static constexpr std::size_t kBytesPerRow = 48;

  /// `strictKeys` count among the keys. A row matches nothing if it has a null in any of them.
  JoinTable(Positions keys, Positions strictKeys, std::size_t maxArrayBytes, std::uint64_t expectedProbes = 0);

  /// For a single long whose rows are all of one hash partition among `count`. That has one key from each block of
  /// `count` integers, so the blocks' numbers can stand in for the keys, and are dense where those are.
  void expectOnePartitionOf(int count) { partitions_ = count; }
  void add(const Chunk& chunk) { builder_.append(chunk); }
  std::size_t size() const { return size_; }
  std::size_t rowsAdded() const { return builder_.rows(); }
  std::size_t bytes() const { return (3 * builder_.bytes() / 2) + (kBytesPerRow * builder_.rows()); }
  /// Ends the adding. `padding` has the right columns, and is a row of nulls or no rows. It goes after the others.
  void finish(const Chunk& padding);
  void clear();

  const Chunk& rows() const { return rows_; }
  std::size_t maxRowBytes() const { return maxRowBytes_; }
  /// Whether no key repeats. A group's number is then that of its row.
  bool isUnique() const { return starts_.empty(); }
  /// The group of keys that match nothing.
  std::uint32_t noGroup() const { return groups_.size(); }
  void find(const Chunk& probeKeys, RowNumbers& groups);
  /// Unless it is unique.
  RowSpan rowsOf(std::uint32_t group) const {
    return {order_.data() + starts_[group], order_.data() + starts_[group + 1]};
  }

 private:
  Chunk lookedUp(const Chunk& keys) const;

  std::uint64_t partitions_ = 1;
  Positions keys_;
  Positions strictKeys_;
  ChunkBuilder builder_;
  Chunk rows_;
  std::size_t size_ = 0;
  std::size_t maxRowBytes_ = 0;
  bool hasNullKeys_ = false;
  GroupTable groups_;
  RowNumbers starts_;
  RowNumbers order_;
};

}  // namespace faro::detail
