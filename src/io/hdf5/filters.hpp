#pragma once

namespace faro::detail::hdf5 {

/// Lets HDF5 read lzf, zstd and blosc, unless the program or a plugin already has.
void registerFilters();

}  // namespace faro::detail::hdf5
