#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "faro/io/shape.hpp"

// Converts numbers, and refuses to change one. HDF5's own conversions clamp and truncate in silence.

namespace faro::detail::hdf5 {

/// Values at equal steps in two buffers.
struct Strided {
  const char* from;
  std::size_t fromStep;
  char* to;
  std::size_t toStep;
  std::size_t count;
};

/// Copies values of so many bytes.
void copyEach(Strided values, std::size_t bytes);

/// How netCDF packs a variable.
struct Packing {
  double scale = 1;
  double offset = 0;
  std::vector<long double> fills;  ///< stored values that mean a missing one

  bool changesValues() const {
    return scale != 1 || offset != 0 || std::ranges::any_of(fills, [](long double fill) { return !std::isnan(fill); });
  }
};

struct NumberType {
  Shape::Form form;
  std::size_t bytes;

  bool operator==(const NumberType&) const = default;
};

/// The packing, which may be null, applies only to a floating-point result.
using ConvertNumbers = void (*)(const Strided& values, const Packing* packing);

ConvertNumbers numberConversion(NumberType from, NumberType to);

}  // namespace faro::detail::hdf5
