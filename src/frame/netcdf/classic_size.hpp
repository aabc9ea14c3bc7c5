#pragma once

#include <cstdint>

namespace faro::detail::netcdf {

/// The least size that an open file of the classic formats can have, and 0 for any other file. netCDF's library reads
/// zeros past the end of such a file, and so never notices that one was cut short.
std::uint64_t leastClassicSize(int file);

}  // namespace faro::detail::netcdf
