#include "io/hdf5/attributes.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "faro/record/reader.hpp"
#include "io/hdf5/conversion.hpp"
#include "io/hdf5/reference_check.hpp"

namespace faro::detail::hdf5 {
namespace {

template <class T>
std::vector<T> valuesOf(hid_t attribute, GlobalHeap::ByFile& heaps) {
  const Handle stored(H5Aget_type(attribute));
  const Layout element = layoutOf(stored);
  const Handle space(H5Aget_space(attribute));
  const Layout all = arrayOf(element, {static_cast<hsize_t>(check(H5Sget_simple_extent_npoints(space)))});
  if (all.bytes == 0) return {};
  const Conversion conversion = Conversion::between(all, shapeOf<std::vector<T>>());
  if (const std::optional<ReferenceCheck> references = ReferenceCheck::of(attribute, stored, heaps))
    references->verify(all.dimensions[0], [&](hid_t bare, char* to) { check(H5Aread(attribute, bare, to)); });
  const Handle type = typeOf(element);
  Bytes raw;
  std::fill_n(raw.reset(all.bytes), all.bytes, 0);
  const VlenGuard reclaimer(type, space, raw.data());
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

std::optional<Attribute::Values> readValues(hid_t attribute, GlobalHeap::ByFile& heaps) {
  Layout layout = layoutOf(Handle(H5Aget_type(attribute)));
  while (layout.form == Layout::Form::array) layout = Layout(layout.parts[0]);
  if (layout.form == Layout::Form::text || layout.form == Layout::Form::fixedText)
    return valuesOf<std::string>(attribute, heaps);
  if (layout.form != Layout::Form::number && layout.form != Layout::Form::bits) return std::nullopt;
  const std::vector<long double> numbers = valuesOf<long double>(attribute, heaps);
  if (layout.number == Shape::Form::floating ||
      std::ranges::any_of(numbers, [](long double number) { return number >= 0x1p63L; })) {
    return std::vector<double>(numbers.begin(), numbers.end());
  }
  return valuesOf<std::int64_t>(attribute, heaps);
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
      if (text.contains('\0')) fail("HDF5's strings cannot hold a NUL byte");
      pointers.push_back(text.c_str());
    }
    check(H5Awrite(attribute, type, static_cast<const void*>(pointers.data())));
  } else {
    check(H5Awrite(attribute, type, values.data()));
  }
}

std::string encodedType(hid_t type) {
  std::size_t size = 0;
  check(H5Tencode(type, nullptr, &size));
  std::string bytes(size, '\0');
  check(H5Tencode(type, bytes.data(), &size));
  return bytes;
}

std::optional<StoredAttribute> copyOf(hid_t attribute, GlobalHeap::ByFile& heaps) {
  const Handle type(H5Tcopy(Handle(H5Aget_type(attribute))));
  const Handle space(H5Aget_space(attribute));
  const Dimensions shape = dimensionsOf(space);
  StoredAttribute copy{.type = encodedType(type), .shape = {shape.begin(), shape.end()}};
  const std::size_t typeBytes = copy.type.size();
  const auto count = static_cast<std::size_t>(check(H5Sget_simple_extent_npoints(space)));
  const Layout layout = layoutOf(type);
  const std::size_t each =
      layout.form == Layout::Form::text ? kMaxAttributeBytes / kMaxAttributeLength : H5Tget_size(type);
  if (count == 0 || typeBytes > kMaxAttributeBytes || count > (kMaxAttributeBytes - typeBytes) / each)
    return std::nullopt;
  if (layout.form == Layout::Form::text) {
    copy.texts = valuesOf<std::string>(attribute, heaps);
    return copy;
  }
  if (layout.hasPointers() || check(H5Tdetect_class(type, H5T_REFERENCE)) > 0) return std::nullopt;
  copy.bytes.resize(count * each);
  check(H5Aread(attribute, type, copy.bytes.data()));
  return copy;
}

Handle decodedType(const std::string& bytes) {
#if H5_VERSION_GE(2, 0, 0)
  return Handle(H5Tdecode2(bytes.data(), bytes.size()));
#else
  return Handle(H5Tdecode(bytes.data()));
#endif
}

}  // namespace

std::vector<std::string> attributeNames(hid_t object) {
  std::vector<std::string> names;
  check(H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, nullptr, kCollectName, &names));
  return names;
}

std::string textAttribute(hid_t object, const std::string& name) {
  if (check(H5Aexists(object, name.c_str())) == 0) return "";
  const Attributes found = readAttributes(object, {name});
  const auto* texts = found.empty() ? nullptr : std::get_if<std::vector<std::string>>(&found.at(name).values());
  return texts == nullptr || texts->empty() ? "" : texts->front();
}

std::vector<long double> numbersIn(hid_t attribute) {
  GlobalHeap::ByFile heaps;
  return valuesOf<long double>(attribute, heaps);
}

Attributes readAttributes(hid_t object, const std::vector<std::string>& names) {
  Attributes attributes;
  GlobalHeap::ByFile heaps;
  for (const std::string& name : names) {
    const Handle attribute(H5Aopen(object, name.c_str(), H5P_DEFAULT));
    if (std::optional<Attribute::Values> values = readValues(attribute, heaps)) {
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

StoredAttributes copyAttributes(hid_t object, const std::vector<std::string>& names) {
  StoredAttributes attributes;
  GlobalHeap::ByFile heaps;
  for (const std::string& name : names) {
    if (std::optional<StoredAttribute> copy = copyOf(Handle(H5Aopen(object, name.c_str(), H5P_DEFAULT)), heaps))
      attributes.emplace(name, std::move(*copy));
  }
  return attributes;
}

StoredAttribute storedTexts(std::vector<std::string> texts) {
  return {.type = encodedType(typeOf(layoutOf(shapeOf<std::string>()))),
          .shape = texts.size() == 1 ? std::vector<std::uint64_t>() : std::vector<std::uint64_t>{texts.size()},
          .texts = std::move(texts)};
}

StoredAttribute storedNumbers(NumberType type, std::string bytes) {
  const std::uint64_t count = bytes.size() / type.bytes;
  return {.type = encodedType(typeOf(layoutOf(Shape{.form = type.form, .bytes = type.bytes}))),
          .shape = count == 1 ? std::vector<std::uint64_t>() : std::vector{count},
          .bytes = std::move(bytes)};
}

StoredAttributes storedForms(const Attributes& attributes) {
  StoredAttributes stored;
  for (const auto& [name, attribute] : attributes) {
    const auto add = [&]<class T>(const std::vector<T>& values) {
      if constexpr (std::is_same_v<T, std::string>) {
        stored[name] = storedTexts(values);
      } else {
        stored[name] = storedNumbers({.form = formOf<T>(), .bytes = sizeof(T)},
                                     {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
      }
    };
    std::visit(add, attribute.values());
  }
  return stored;
}

std::optional<StoredAttribute> forNetcdf(StoredAttribute attribute) {
  if (attribute.texts.size() == 1) {
    const Handle characters(H5Tcopy(H5T_C_S1));
    if (attribute.texts[0].empty()) attribute.texts[0] = {'\0'};
    check(H5Tset_size(characters, attribute.texts[0].size()));
    return StoredAttribute{.type = encodedType(characters), .shape = {}, .bytes = attribute.texts[0]};
  }
  const Handle type = decodedType(attribute.type);
  const H5T_class_t kind = H5Tget_class(type);
  const std::size_t bytes = H5Tget_size(type);
  const bool isNumber =
      bytes <= sizeof(double) && (kind == H5T_INTEGER || (kind == H5T_FLOAT && bytes >= sizeof(float)));
  if (!isNumber && kind != H5T_STRING) return std::nullopt;
  if (isNumber || !attribute.shape.empty())
    attribute.shape = {std::ranges::fold_left(attribute.shape, std::uint64_t{1}, std::multiplies())};
  return attribute;
}

void pasteAttributes(hid_t object, const StoredAttributes& attributes) {
  for (const auto& [name, copy] : attributes) {
    if (check(H5Aexists(object, name.c_str())) > 0) continue;
    const Handle type = decodedType(copy.type);
    const Handle space = spaceOf(Dimensions(copy.shape.begin(), copy.shape.end()));
    const Handle attribute(H5Acreate2(object, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT));
    const auto texts = copy.texts | std::views::transform([](const std::string& text) { return text.c_str(); }) |
                       std::ranges::to<std::vector>();
    check(H5Awrite(attribute, type, texts.empty() ? copy.bytes.data() : static_cast<const void*>(texts.data())));
  }
}

}  // namespace faro::detail::hdf5
