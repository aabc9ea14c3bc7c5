#include "io/hdf5/attributes.hpp"

#include <algorithm>
#include <cmath>

#include "faro/record/reader.hpp"
#include "io/hdf5/conversion.hpp"

namespace faro::detail::hdf5 {
namespace {

template <class T>
std::vector<T> valuesOf(hid_t attribute) {
  const Layout element = layoutOf(Handle(H5Aget_type(attribute)));
  const Handle space(H5Aget_space(attribute));
  const Layout all = arrayOf(element, {static_cast<hsize_t>(check(H5Sget_simple_extent_npoints(space)))});
  if (all.bytes == 0) return {};
  const Conversion conversion = Conversion::between(all, shapeOf<std::vector<T>>());
  const Handle type = typeOf(element);
  Bytes raw;
  std::fill_n(raw.reset(all.bytes), all.bytes, 0);
  const Reclaimer reclaimer(type, space, raw.data());
  check(H5Aread(attribute, type, raw.data()));
  Bytes bytes;
  conversion.append(raw.data(), 0, 1, bytes);
  Reader in(bytes.view());
  // HDF5 has allocated these strings, and so they are not padded.
  using Cell = std::conditional_t<std::is_same_v<T, std::string>, std::string_view, T>;
  std::vector<T> values(in.length());
  for (T& value : values) value = loadRaw<Cell>(in.take(sizeof(Cell)));
  return values;
}

std::optional<Attribute::Values> readValues(hid_t attribute) {
  Layout layout = layoutOf(Handle(H5Aget_type(attribute)));
  while (layout.form == Layout::Form::array) layout = Layout(layout.parts[0]);
  if (layout.form == Layout::Form::text || layout.form == Layout::Form::fixedText)
    return valuesOf<std::string>(attribute);
  if (layout.form != Layout::Form::number && layout.form != Layout::Form::bits) return std::nullopt;
  const std::vector<long double> numbers = valuesOf<long double>(attribute);
  if (layout.number == Shape::Form::floating ||
      std::ranges::any_of(numbers, [](long double number) { return number >= 0x1p63L; })) {
    return std::vector<double>(numbers.begin(), numbers.end());
  }
  return valuesOf<std::int64_t>(attribute);
}

std::optional<long double> numberNamed(hid_t dataset, const char* name) {
  if (check(H5Aexists(dataset, name)) == 0) return std::nullopt;
  std::vector<long double> numbers;
  withContext(fmt::format("its attribute {} ({{.raw = true}} ignores it)", name), [&] {
    numbers = valuesOf<long double>(Handle(H5Aopen(dataset, name, H5P_DEFAULT)));
    if (numbers.size() != 1) fail("it holds {} numbers, not one", numbers.size());
  });
  return numbers.front();
}

template <class T>
void writeAttribute(hid_t object, const std::string& name, const std::vector<T>& values, bool isScalar) {
  const Handle type = typeOf(layoutOf(shapeOf<T>()));
  const Handle space = spaceOf(isScalar && values.size() == 1 ? Dimensions() : Dimensions{values.size()});
  const Handle attribute(H5Acreate2(object, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT));
  if (values.empty()) return;
  if constexpr (std::is_same_v<T, std::string>) {
    std::vector<const char*> pointers;
    for (const std::string& text : values) {
      if (text.find('\0') != std::string::npos) fail("HDF5's strings cannot hold a NUL byte");
      pointers.push_back(text.c_str());
    }
    check(H5Awrite(attribute, type, static_cast<const void*>(pointers.data())));
  } else {
    check(H5Awrite(attribute, type, values.data()));
  }
}

}  // namespace

Attributes readAttributes(hid_t object) {
  std::vector<std::string> names;
  check(H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, nullptr, kCollectName, &names));
  Attributes attributes;
  for (const std::string& name : names) {
    const Handle attribute(H5Aopen(object, name.c_str(), H5P_DEFAULT));
    if (std::optional<Attribute::Values> values = readValues(attribute)) {
      attributes.emplace(name, Attribute(std::move(*values), dimensionsOf(Handle(H5Aget_space(attribute))).empty()));
    }
  }
  return attributes;
}

void writeAttributes(hid_t object, const Attributes& attributes) {
  for (const auto& [name, attribute] : attributes) {
    withContext(fmt::format("the attribute {:?}", name), [&] {
      std::visit([&](const auto& values) { writeAttribute(object, name, values, attribute.isScalar()); },
                 attribute.values());
    });
  }
}

std::optional<Packing> packingOf(hid_t dataset) {
  const auto isNumeric = [](H5T_class_t kind) { return kind == H5T_INTEGER || kind == H5T_FLOAT; };
  if (!isNumeric(H5Tget_class(Handle(H5Dget_type(dataset))))) return std::nullopt;
  const std::optional<long double> scale = numberNamed(dataset, "scale_factor");
  const std::optional<long double> offset = numberNamed(dataset, "add_offset");
  std::vector<long double> fills;
  if (const std::optional<long double> fill = numberNamed(dataset, "_FillValue")) fills.push_back(*fill);
  if (check(H5Aexists(dataset, "missing_value")) > 0) {
    // It may list several values, and some programs write a word there.
    const Handle attribute(H5Aopen(dataset, "missing_value", H5P_DEFAULT));
    if (isNumeric(H5Tget_class(Handle(H5Aget_type(attribute)))))
      std::ranges::copy(valuesOf<long double>(attribute), std::back_inserter(fills));
  }
  if (!scale && !offset && fills.empty()) return std::nullopt;
  return Packing{.scale = static_cast<double>(scale.value_or(1)),
                 .offset = static_cast<double>(offset.value_or(0)),
                 .fills = fills};
}

}  // namespace faro::detail::hdf5
