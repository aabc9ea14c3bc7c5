#include "faro/io/hdf5_info.hpp"

#include <cmath>
#include <limits>

#include "io/file_source.hpp"
#include "io/hdf5/attributes.hpp"
#include "io/hdf5/files.hpp"
#include "io/hdf5/layout.hpp"

namespace faro {
namespace {

using detail::fail;

template <class Value>
std::string keysOf(const std::map<std::string, Value>& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& [key, value] : map) keys.push_back(key);
  return detail::hdf5::listNames(keys);
}

Hdf5Object describeObject(hid_t file, const std::string& name) {
  using namespace detail::hdf5;
  const Handle object(H5Oopen(file, name.c_str(), H5P_DEFAULT));
  Hdf5Object described;
  described.isDataset = H5Iget_type(object) == H5I_DATASET;
  described.attributes = readAttributes(object, attributeNames(object));
  if (described.isDataset) {
    described.type = layoutOf(Handle(H5Dget_type(object))).text();
    for (const hsize_t length : dimensionsOf(Handle(H5Dget_space(object))))
      described.shape.push_back(static_cast<std::int64_t>(length));
    for (const hsize_t length : chunkOf(object)) described.chunks.push_back(static_cast<std::int64_t>(length));
  }
  return described;
}

}  // namespace

void Attribute::checkSigned(const std::vector<std::uint64_t>& values) {
  for (const std::uint64_t value : values) {
    if (!std::in_range<std::int64_t>(value))
      fail("an attribute's integers are signed, and cannot hold {}: give it as a string", value);
  }
}

std::vector<double> Attribute::numbers() const {
  if (const auto* integers = std::get_if<std::vector<std::int64_t>>(&values_))
    return {integers->begin(), integers->end()};
  if (const auto* numbers = std::get_if<std::vector<double>>(&values_)) return *numbers;
  fail("the attribute holds text, not numbers");
}

double Attribute::number() const {
  const std::vector<double> all = numbers();
  if (all.size() != 1) fail("the attribute holds {} numbers, not one", all.size());
  return all.front();
}

std::int64_t Attribute::integer() const {
  const double value = number();
  if (const auto* integers = std::get_if<std::vector<std::int64_t>>(&values_)) return integers->front();
  if (value != std::trunc(value) || std::abs(value) >= 0x1p63)
    fail("the attribute holds {}, which is not an integer", value);
  return static_cast<std::int64_t>(value);
}

const std::string& Attribute::text() const {
  const auto* texts = std::get_if<std::vector<std::string>>(&values_);
  if (texts == nullptr || texts->size() != 1) fail("the attribute does not hold one string");
  return texts->front();
}

const Attribute& Hdf5Object::attribute(const std::string& name) const {
  const auto found = attributes.find(name);
  if (found == attributes.end()) fail("there is no attribute {:?}; there are: {}", name, keysOf(attributes));
  return found->second;
}

const Hdf5Object& Hdf5File::at(const std::string& name) const {
  const auto found = objects.find(name.starts_with('/') ? name : "/" + name);
  if (found == objects.end()) fail("{} has no group or dataset {:?}; it has: {}", path, name, keysOf(objects));
  return found->second;
}

std::vector<Hdf5File> detail::describeHdf5(Runtime& runtime, const Step& step, const Paths& paths) {
  return lookFromRoot(runtime, step, paths, "", 0, [](const std::vector<InputFile>& files) {
    std::vector<Hdf5File> described;
    for (const InputFile& input : files) {
      const hdf5::Quiet quiet;
      const hdf5::Handle file = hdf5::openToRead(input.path);
      Hdf5File& info = described.emplace_back();
      info.path = input.path;
      withContext(input.path, [&] {
        for (const std::string& name : hdf5::objectsIn(file)) info.objects[name] = describeObject(file, name);
      });
    }
    return described;
  });
}

}  // namespace faro
