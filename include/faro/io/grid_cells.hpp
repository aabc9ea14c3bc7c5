#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "faro/exec/runtime.hpp"

namespace faro::detail {

/// The cells of a dense grid, numbered with the last axis fastest. As a partitioner, it cuts them into runs that each
/// fit in a rank's memory.
class GridCells {
 public:
  /// Throws unless the shape is that of a grid that can be written.
  GridCells(Runtime& runtime, std::vector<std::int64_t> shape, std::size_t cellBytes);

  int numPartitions() const { return partitions_; }
  int getPartition(std::int64_t cell) const { return static_cast<int>(cell / perPartition_); }
  bool operator==(const GridCells&) const = default;

  std::int64_t count() const { return count_; }
  std::int64_t firstOf(int partition) const { return std::min(count_, partition * perPartition_); }
  std::int64_t sizeOf(int partition) const { return firstOf(partition + 1) - firstOf(partition); }

  /// From a number for each axis, or from one that counts through the whole grid. Throws if it is outside.
  std::int64_t cellAt(std::span<const std::int64_t> index) const;
  std::vector<std::int64_t> indexOf(std::int64_t cell) const;
  [[noreturn]] void failGivenTwice(std::int64_t cell) const;

 private:
  std::vector<std::int64_t> shape_;
  std::int64_t count_ = 1;
  std::int64_t perPartition_;
  int partitions_;
};

}  // namespace faro::detail
