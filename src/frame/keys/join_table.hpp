#pragma once

#include <cstddef>
#include <cstdint>

#include "frame/keys/group_table.hpp"

namespace faro::detail {

/// The rows that have no null in any of these columns.
RowSet rowsWithoutNulls(const Chunk& chunk, const Positions& columns);

/// The build side of a hash join: its rows, and an index from each key to the rows that have it.
///
///   probe key ─► GroupTable ─► group g ─► order_[starts_[g] .. starts_[g + 1]) ─► row numbers in rows()
///
/// If no key repeats, the group number is the row number, and `starts_` and `order_` are not used.
class JoinTable {
 public:
  /// The index's memory for each row, besides the row itself.
  static constexpr std::size_t kBytesPerRow = 48;

  /// `nullRejectingKeys` are indices into `keys`, for those compared by = and not <=>. A null in one matches nothing.
  JoinTable(Positions keys, Positions nullRejectingKeys, std::size_t maxArrayBytes, std::uint64_t expectedProbes = 0);

  /// Declares that the key is one long, and that all rows come from one of `count` hash partitions. Such a partition
  /// has one key from each block of `count` integers, so `key / count` can replace the key, and keeps dense keys dense.
  void expectOnePartitionOf(int count) { partitions_ = count; }
  void add(const Chunk& chunk) { builder_.append(chunk); }
  std::size_t size() const { return size_; }
  std::size_t rowsAdded() const { return builder_.rows(); }
  std::size_t bytes() const { return (3 * builder_.bytes() / 2) + (kBytesPerRow * builder_.rows()); }
  /// Builds the index. `padding` is appended after the rows: either one row of nulls for an outer join, or no rows.
  void finish(const Chunk& padding);
  void clear();

  const Chunk& rows() const { return rows_; }
  std::size_t maxRowBytes() const { return maxRowBytes_; }
  /// Whether no key repeats. A group number is then also a row number.
  bool isUnique() const { return starts_.empty(); }
  /// The group that `find` gives a probe row with no match.
  std::uint32_t noGroup() const { return groups_.size(); }
  void find(const Chunk& probeKeys, RowNumbers& groups);
  /// The build rows that have the group's key. Precondition: `!isUnique()`.
  RowSpan rowsOf(std::uint32_t group) const {
    return {order_.data() + starts_[group], order_.data() + starts_[group + 1]};
  }

 private:
  Chunk lookedUp(const Chunk& keys) const;

  std::uint64_t partitions_ = 1;
  Positions keys_;
  Positions nullRejectingKeys_;
  std::uint64_t expectedProbes_;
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
