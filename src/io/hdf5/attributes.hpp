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

/// Sorted by name.
std::vector<std::string> attributeNames(hid_t object);
/// Reads those of the named attributes that are numbers or strings.
Attributes readAttributes(hid_t object, const std::vector<std::string>& names);
/// The attribute's first string. Empty if it is absent, or holds no strings.
std::string textAttribute(hid_t object, const std::string& name);
/// An attribute's values, as long doubles so that every integer is exact.
std::vector<long double> numbersIn(hid_t attribute);
void writeAttributes(hid_t object, const Attributes& attributes);

/// Reads those of the named attributes that would mean the same in another file, and are small enough for any file.
StoredAttributes copyAttributes(hid_t object, const std::vector<std::string>& names);
/// A single string is stored as a scalar.
StoredAttribute storedTexts(std::vector<std::string> texts);
StoredAttribute storedNumbers(NumberType type, std::string bytes);
/// The attribute in a form that netCDF can read: a list of numbers or strings, or one string of characters. Nothing if
/// it has another type.
std::optional<StoredAttribute> forNetcdf(StoredAttribute attribute);
StoredAttributes storedForms(const Attributes& attributes);
/// Writes the attributes, except those that the object already has.
void pasteAttributes(hid_t object, const StoredAttributes& attributes);

}  // namespace faro::detail::hdf5
