#include "io/hdf5/conventions.hpp"

#include <strings.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <vector>

#include "faro/core/error.hpp"
#include "io/hdf5/attributes.hpp"

// The rules are those of the netCDF User's Guide, appendix A.

namespace faro::detail::hdf5 {
namespace {

using Numbers = std::vector<long double>;

bool isNumeric(hid_t type) { return H5Tget_class(type) == H5T_INTEGER || H5Tget_class(type) == H5T_FLOAT; }

class Variable final : public VariableAttributes {
 public:
  explicit Variable(hid_t dataset) : dataset_(dataset), names_(attributeNames(dataset)) {}

  bool has(const char* name) const override { return std::ranges::contains(names_, name); }

  std::string text(const char* name) const override { return has(name) ? textAttribute(dataset_, name) : ""; }

  Numbers numbers(const char* name) const override {
    return has(name) && isNumeric(typeOf(name)) ? numbersIn(open(name)) : Numbers();
  }

  std::optional<long double> number(const char* name) const override {
    if (!has(name)) return std::nullopt;
    Numbers all;
    withContext(fmt::format("its attribute {} ({{.raw = true}} ignores it)", name), [&] {
      all = numbersIn(open(name));
      if (all.size() != 1) fail("it holds {} numbers, not one", all.size());
    });
    return all.front();
  }

  bool isFloating(const char* name) const override { return H5Tget_class(typeOf(name)) == H5T_FLOAT; }

  /// Files from before netCDF 4.4.1 have no marker attribute, but their variables have netCDF's default fill value.
  bool isNetcdf(long double defaultFill) const override {
    if (has("_Netcdf4Dimid") || has("_Netcdf4Coordinates") ||
        H5Aexists_by_name(dataset_, "/", "_NCProperties", H5P_DEFAULT) > 0)
      return true;
    long double fill = 0;
    return has("DIMENSION_LIST") &&
           H5Pget_fill_value(Handle(H5Dget_create_plist(dataset_)), H5T_NATIVE_LDOUBLE, &fill) >= 0 &&
           fill == defaultFill;
  }

 private:
  Handle typeOf(const char* name) const { return Handle(H5Aget_type(open(name))); }
  Handle open(const char* name) const { return Handle(H5Aopen(dataset_, name, H5P_DEFAULT)); }

  hid_t dataset_;
  std::vector<std::string> names_;
};

bool isFraction(long double number) { return number != std::round(number); }

void addValidRange(const VariableAttributes& variable, NumberType stored, Packing& packing) {
  const Numbers range = variable.numbers("valid_range");
  const bool hasRange = range.size() == 2;
  const Numbers least = hasRange ? Numbers{range[0]} : variable.numbers("valid_min");
  const Numbers most = hasRange ? Numbers{range[1]} : variable.numbers("valid_max");
  if (least.size() == 1) packing.validMin = least[0];
  if (most.size() == 1) packing.validMax = most[0];
  if (least.empty() && most.empty()) return;
  // Limits should be in stored units, but for packed integers they are often given in unpacked units.
  const bool isFloating = variable.isFloating(hasRange ? "valid_range" : (least.empty() ? "valid_max" : "valid_min"));
  if (stored.form == Shape::Form::floating || !isFloating || !packing.scales()) return;
  const auto packed = [&](long double limit) { return std::round((limit - packing.offset) / packing.scale); };
  const long double values = std::ldexp(1.0L, static_cast<int>(8 * stored.bytes));
  const long double lowest = stored.form == Shape::Form::signedInteger ? -values / 2 : 0;
  const auto canOnlyBeStored = [&](long double limit) {
    return !isFraction(limit) && limit >= lowest && limit < lowest + values &&
           (packed(limit) < lowest || packed(limit) >= lowest + values);
  };
  if (std::ranges::any_of(most, canOnlyBeStored) && std::ranges::none_of(least, isFraction)) return;
  std::tie(packing.validMin, packing.validMax) = std::minmax({packed(packing.validMin), packed(packing.validMax)});
}

/// Under `_Unsigned`, attributes have the same wrong sign as the values.
void changeSigns(Packing& packing, Shape::Form integers, std::size_t bytes) {
  const long double values = std::ldexp(1.0L, static_cast<int>(8 * bytes));
  const auto change = [&](long double& number) {
    if (integers == Shape::Form::unsignedInteger && number < 0) number += values;
    if (integers == Shape::Form::signedInteger && number >= values / 2) number -= values;
  };
  std::ranges::for_each(packing.fills, change);
  change(packing.validMin);
  change(packing.validMax);
}

}  // namespace

std::optional<long double> defaultFillOf(NumberType stored) {
  if (stored.form == Shape::Form::floating) return 9.9692099683868690e+36;
  if (stored.bytes == 1) return std::nullopt;
  const long double values = std::ldexp(1.0L, static_cast<int>(8 * stored.bytes));
  const int fromTheEnd = stored.bytes == 8 ? 2 : 1;
  return stored.form == Shape::Form::signedInteger ? fromTheEnd - (values / 2) : values - fromTheEnd;
}

bool isAboutStorage(const std::string& attribute) {
  static const std::set<std::string_view> names = {
      "scale_factor",  "add_offset",    "missing_value", "valid_min",   "valid_max",     "valid_range",
      "actual_range",  "coordinates",   "bounds",        "climatology", "grid_mapping",  "ancillary_variables",
      "cell_measures", "formula_terms", "CLASS",         "NAME",        "VERSION",       "FLAVOR",
      "EXTDIM",        "_FillValue",    "_Unsigned",     "_Encoding",   "REFERENCE_LIST"};
  return names.contains(attribute) || attribute.starts_with("_Netcdf4") || attribute.starts_with("MATLAB_") ||
         attribute.starts_with("DIMENSION_");
}

Conventions Conventions::ofNumbers(const VariableAttributes& variable, NumberType stored, bool isFaros) {
  Conventions conventions;
  const std::optional<long double> scale = variable.number("scale_factor");
  const std::optional<long double> offset = variable.number("add_offset");
  Packing packing{.scale = static_cast<double>(scale.value_or(1)),
                  .offset = static_cast<double>(offset.value_or(0)),
                  .fills = variable.numbers("missing_value")};
  if (const std::optional<long double> fill = variable.number("_FillValue")) packing.fills.push_back(*fill);
  conventions.namesFills = !packing.fills.empty();
  conventions.isReal = scale || offset;
  if (!isFaros) {
    const std::string isUnsigned = variable.text("_Unsigned");
    if (stored.form == Shape::Form::signedInteger && strcasecmp(isUnsigned.c_str(), "true") == 0)
      conventions.integers = Shape::Form::unsignedInteger;
    if (stored.form == Shape::Form::unsignedInteger && strcasecmp(isUnsigned.c_str(), "false") == 0)
      conventions.integers = Shape::Form::signedInteger;
    addValidRange(variable, stored, packing);
    // The older way to say that bytes are unsigned.
    if (stored.bytes == 1 && stored.form == Shape::Form::signedInteger && packing.validMin >= 0 &&
        packing.validMax > 127 && packing.validMax <= 255)
      conventions.integers = Shape::Form::unsignedInteger;
    const std::optional<long double> fill = defaultFillOf(stored);
    // Under `_Unsigned`, the default is a value from the middle of the range.
    if (fill && !conventions.integers && !variable.has("_FillValue") && variable.isNetcdf(*fill))
      packing.fills.push_back(*fill);
  }
  if (conventions.integers) changeSigns(packing, *conventions.integers, stored.bytes);
  if (packing.validMin > packing.validMax) {
    fail("its valid range runs from {} down to {}, so no value is valid ({{.raw = true}} ignores it)", packing.validMin,
         packing.validMax);
  }
  if (packing.scales() || packing.hasMissing()) conventions.packing = packing;
  return conventions;
}

Conventions Conventions::of(hid_t dataset, bool isFaros) {
  const Variable variable(dataset);
  Conventions conventions;
  if (const Handle type(H5Dget_type(dataset)); isNumeric(type)) {
    const Layout stored = layoutOf(type);
    conventions = ofNumbers(variable, {.form = stored.number, .bytes = stored.bytes}, isFaros);
  }
  conventions.isBareDimension =
      variable.text("NAME").starts_with("This is a netCDF dimension but not a netCDF variable");
  conventions.isMatlab = variable.has("MATLAB_class");
  conventions.isEmpty = conventions.isMatlab && variable.numbers("MATLAB_empty") == Numbers{1};
  conventions.isReal |=
      conventions.isEmpty && (variable.text("MATLAB_class") == "double" || variable.text("MATLAB_class") == "single");
  // pandas stores an empty array as one value, and pickles its real shape.
  conventions.isEmpty |= variable.has("value_type") && variable.has("shape") && variable.has("CLASS");
  if (const std::string units = variable.text("units"); units.contains(" since "))
    conventions.epoch = variable.has("calendar") ? fmt::format("{} ({})", units, variable.text("calendar")) : units;
  return conventions;
}

Dimensions Conventions::rowsOf(Dimensions stored) const {
  if (isEmpty) return {0};
  return isMatlab && stored.size() == 2 && stored[0] == 1 ? Dimensions{stored[1]} : stored;
}

}  // namespace faro::detail::hdf5
