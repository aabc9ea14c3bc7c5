#pragma once

#include <optional>

#include "io/hdf5/layout.hpp"
#include "io/hdf5/numbers.hpp"

namespace faro::detail::hdf5 {

/// What netCDF and MATLAB mean by a dataset, where that differs from what it stores.
struct Conventions {
  /// In a table that Faro wrote, only the attributes that pack values or name missing ones apply.
  static Conventions of(hid_t dataset, bool isFaros = false);

  /// The dataset's shape, as rows. MATLAB stores a column vector as 1 x N, and an empty array as a list of its sizes.
  Dimensions rowsOf(Dimensions stored) const;

  std::optional<Packing> packing{};
  /// From `_Unsigned`: the stored integers' bits are those of this kind.
  std::optional<Shape::Form> integers{};
  /// Its values are real numbers, whatever type stores them.
  bool isReal = false;
  /// It names missing values of its own, and NaN counts as one too.
  bool namesFills = false;
  /// A netCDF dimension that has no variable. Its dataset holds no values.
  bool isBareDimension = false;
  bool isMatlab = false;
  bool isEmpty = false;
};

}  // namespace faro::detail::hdf5
