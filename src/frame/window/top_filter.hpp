#pragma once

#include "frame/column/cell_words.hpp"
#include "frame/window/window_sorter.hpp"

namespace faro::detail {

/// Drops rows that cannot be among the first of their partition. Those that tie keep their order.
///
/// It holds rows, and now and then selects in each partition the bar that a row's first key must reach. Only if too
/// many rows tie at their bars does it sort them.
class TopFilter {
 public:
  /// It keeps the rows whose `numbering` is at most `count`, and holds about `limit` bytes. If nearly all rows are
  /// among the first, it passes them on as they come. `expectedRows` may be 0.
  TopFilter(const WindowSpec& spec, WindowResult::Kind numbering, std::uint64_t count, std::size_t limit,
            double expectedRows, ChunkSink sink);

  void add(const Chunk& chunk);
  void drain();

 private:
  /// They rise along the window, though different keys may share one.
  CellWords leadWords(const Chunk& chunk) const;
  std::size_t bytes() const;
  double wantedRows() const { return static_cast<double>(table_.size()) * static_cast<double>(count_); }
  void prune();
  void pruneByBars();
  void pruneBySorting();
  void keepOnly(RowNumbers rows);

  const WindowSpec& spec_;
  WindowResult::Kind numbering_;
  std::uint64_t count_;
  std::size_t limit_;
  double expectedRows_;
  ChunkSink sink_;
  GroupTable table_;
  RowSorter sorter_;
  CellWords bars_;
  ChunkBuilder held_;
  RowNumbers groups_;  // of the held rows
  RowNumbers found_;
  std::size_t prunedRows_ = 0;
  std::uint64_t rowsSeen_ = 0;  // since the last drain
  bool isFutile_ = false;
};

}  // namespace faro::detail
