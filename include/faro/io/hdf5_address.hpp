#pragma once

#include <optional>
#include <string>

namespace faro::detail {

/// FILE.h5, and what follows its colon.
struct Hdf5Address {
  std::string file;
  std::optional<std::string> object;
  bool isNetcdf = false;  ///< as its ending says
};

/// Nothing unless the name has one of the endings of HDF5 or netCDF files.
std::optional<Hdf5Address> hdf5AddressOf(const std::string& text);

}  // namespace faro::detail
