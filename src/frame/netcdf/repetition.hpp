#pragma once

#include "frame/column/vector.hpp"
#include "frame/netcdf/netcdf_file.hpp"

namespace faro::detail::netcdf {

/// Spreads an array over a block that has more axes, or has them in another order.
class Repetition {
 public:
  /// `axes` says which of the block's axes each of the array's is.
  Repetition(const Lengths& block, const std::vector<std::size_t>& axes);

  /// The array's cells for `count` of the block's, from `first` on. Codes stay codes.
  Vector operator()(const Vector& array, std::size_t first, std::size_t count) const;

 private:
  template <class Cell, class CellAt>
  void fill(std::size_t first, std::size_t count, Cell* to, CellAt cellAt) const;

  struct Axis {
    std::size_t length;
    std::size_t stride;  // in the array, and 0 if it lacks this axis
  };
  std::vector<Axis> axes_;  // the fastest first
};

}  // namespace faro::detail::netcdf
