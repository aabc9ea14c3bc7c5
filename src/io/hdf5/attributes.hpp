#pragma once

#include <string>
#include <vector>

#include "faro/io/hdf5_info.hpp"
#include "io/hdf5/handle.hpp"
#include "io/hdf5/numbers.hpp"
#include "io/stored_form.hpp"

namespace faro::detail::hdf5 {

/// An attribute holds at most 64 KiB, with its name and type. A string takes 16 bytes of it.
inline constexpr std::size_t kMaxAttributeBytes = 64'000;
inline constexpr std::size_t kMaxAttributeLength = kMaxAttributeBytes / 16;

/// In order.
std::vector<std::string> attributeNames(hid_t object);
/// Those of the names that are numbers or strings.
Attributes readAttributes(hid_t object, const std::vector<std::string>& names);
/// Exact for every integer.
std::vector<long double> numbersIn(hid_t attribute);
void writeAttributes(hid_t object, const Attributes& attributes);

/// Those of the names that mean the same in another file, and that any file has room for.
StoredAttributes copyAttributes(hid_t object, const std::vector<std::string>& names);
/// One string is a scalar.
StoredAttribute storedTexts(std::vector<std::string> texts);
StoredAttribute storedNumbers(NumberType type, std::string bytes);
/// As netCDF can read it: a list of numbers or of strings, or one string of characters. Nothing if it has another type.
std::optional<StoredAttribute> forNetcdf(StoredAttribute attribute);
StoredAttributes storedForms(const Attributes& attributes);
/// It leaves out those that the object has already.
void pasteAttributes(hid_t object, const StoredAttributes& attributes);

}  // namespace faro::detail::hdf5
