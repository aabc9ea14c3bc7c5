#include "io/hdf5/tiling.hpp"

#include <algorithm>

namespace faro::detail::hdf5 {

Tiling::Tiling(const Dimensions& grid, std::uint64_t mostRecords)
    : grid_(grid), chunk_(grid.size(), 1), axis_(grid.size() - 1) {
  if (std::ranges::contains(grid, 0)) return;
  for (; axis_ > 0 && inner_ * grid[axis_] <= mostRecords; --axis_) inner_ *= chunk_[axis_] = grid[axis_];
  chunk_[axis_] = std::clamp<hsize_t>(mostRecords / inner_, 1, grid[axis_]);
  count_ = perLine_ = (grid[axis_] + chunk_[axis_] - 1) / chunk_[axis_];
  for (std::size_t axis = 0; axis < axis_; ++axis) count_ *= grid[axis];
}

std::uint64_t Tiling::firstRecord(std::uint64_t tile) const {
  return ((tile / perLine_ * grid_[axis_]) + (tile % perLine_ * chunk_[axis_])) * inner_;
}

Dimensions Tiling::start(std::uint64_t tile) const {
  Dimensions start(grid_.size());
  std::uint64_t record = firstRecord(tile);
  for (std::size_t axis = grid_.size(); axis-- > 0; record /= grid_[axis]) start[axis] = record % grid_[axis];
  return start;
}

Dimensions Tiling::box(std::uint64_t tile) const {
  Dimensions box = chunk_;
  box[axis_] = (firstRecord(tile + 1) - firstRecord(tile)) / inner_;
  return box;
}

}  // namespace faro::detail::hdf5
