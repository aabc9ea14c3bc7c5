#pragma once

#include <string>
#include <vector>

#include "faro/io/hdf5_info.hpp"
#include "io/hdf5/handle.hpp"

namespace faro::detail::hdf5 {

/// In order.
std::vector<std::string> attributeNames(hid_t object);
/// Those of the names that are numbers or strings.
Attributes readAttributes(hid_t object, const std::vector<std::string>& names);
/// Exact for every integer.
std::vector<long double> numbersIn(hid_t attribute);
void writeAttributes(hid_t object, const Attributes& attributes);

}  // namespace faro::detail::hdf5
