#pragma once

#include "frame/netcdf/grid_columns.hpp"
#include "io/hdf5/handle.hpp"

// A netCDF-4 file is an HDF5 file whose dimensions are dimension scales. It is written as one, so that all ranks can
// write at once and a full disk is an ordinary error. See the netCDF User's Guide, "The NetCDF-4 Format".

namespace faro::detail::netcdf {

struct GridAxis {
  const GridColumn& column;
  Vector values;
};

/// Makes the file, with its coordinates and global attributes.
void createGridFile(const std::string& path, const std::vector<GridAxis>& axes, const Attributes& attributes);
/// Ties each variable to the coordinates.
void attachAxes(hid_t file, const Names& axes, const Names& variables);

}  // namespace faro::detail::netcdf
