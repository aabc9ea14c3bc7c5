#pragma once

#include <string>
#include <vector>

#include "faro/io/hdf5_info.hpp"
#include "io/hdf5/handle.hpp"

namespace faro::detail::hdf5 {

/// An attribute holds at most 64 KiB, and a string takes 16 bytes of it.
inline constexpr std::size_t kMaxAttributeLength = 4000;

/// In order.
std::vector<std::string> attributeNames(hid_t object);
/// Those of the names that are numbers or strings.
Attributes readAttributes(hid_t object, const std::vector<std::string>& names);
/// Exact for every integer.
std::vector<long double> numbersIn(hid_t attribute);
void writeAttributes(hid_t object, const Attributes& attributes);

}  // namespace faro::detail::hdf5
