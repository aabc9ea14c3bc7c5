#pragma once

#include "frame/keys/group_table.hpp"
#include "frame/window/window_spec.hpp"

namespace faro::detail {

/// Puts rows that are in memory into a window's order. The partitions themselves come in any order.
class WindowSorter {
 public:
  WindowSorter(const WindowSpec& spec, std::size_t maxArrayBytes);

  /// What it needs for each row.
  std::size_t bytesPerRow() const { return sorter_.bytesPerRow() + (3 * sizeof(std::uint64_t)); }
  /// Valid until the next call.
  RowSpan sort(const Chunk& rows);
  /// One column for the rows that were last sorted, which is equal just where their partition keys are.
  const Chunk& partitions() const { return partitions_; }

 private:
  const WindowSpec& spec_;
  GroupTable table_;
  RowSorter sorter_;
  RowNumbers groups_;
  Chunk partitions_;
};

/// Group numbers, which are below `count`, as a column that sorts quickly.
Vector vectorOfGroups(RowSpan groups, std::size_t count);
/// The orders of such a column and then the window's keys.
SortOrders ordersAfterGroups(const WindowSpec& spec);

}  // namespace faro::detail
