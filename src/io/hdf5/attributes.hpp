#pragma once

#include <optional>

#include "faro/io/hdf5_info.hpp"
#include "io/hdf5/handle.hpp"
#include "io/hdf5/numbers.hpp"

namespace faro::detail::hdf5 {

/// Those that are numbers or strings.
Attributes readAttributes(hid_t object);
void writeAttributes(hid_t object, const Attributes& attributes);

/// From netCDF's scale_factor, add_offset, _FillValue and missing_value, if the dataset has any of them.
std::optional<Packing> packingOf(hid_t dataset);

}  // namespace faro::detail::hdf5
