#include "io/hdf5/mappings.hpp"

#include <algorithm>
#include <array>

namespace faro::detail::hdf5 {
namespace {

/// In a source's name, %b stands for its number and %% for a percent sign.
std::string expanded(const std::string& name, const std::string& number) {
  std::string text;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const bool isEscape = name[at] == '%' && at + 1 < name.size();
    text += isEscape && name[++at] == 'b' ? number : std::string(1, name[at]);
  }
  return text;
}

}  // namespace

std::vector<Mapping> Mapping::allIn(hid_t properties) {
  std::size_t count = 0;
  check(H5Pget_virtual_count(properties, &count));
  std::vector<Mapping> mappings;
  mappings.reserve(count);
  while (mappings.size() < count) mappings.push_back(Mapping(properties, mappings.size()));
  return mappings;
}

Mapping::Mapping(hid_t properties, std::size_t index)
    : file_(nameFrom([&](char* to, std::size_t size) { return H5Pget_virtual_filename(properties, index, to, size); })),
      dataset_(
          nameFrom([&](char* to, std::size_t size) { return H5Pget_virtual_dsetname(properties, index, to, size); })),
      isPattern_(file(0) != file(1) || dataset(0) != dataset(1)) {
  const Handle cells(H5Pget_virtual_vspace(properties, index));
  std::array<std::array<hsize_t, H5S_MAX_RANK>, 4> numbers{};
  auto& [start, stride, count, block] = numbers;
  const bool isRegular = H5Sget_select_type(cells) == H5S_SEL_HYPERSLABS && H5Sis_regular_hyperslab(cells) > 0;
  if (isRegular) check(H5Sget_regular_hyperslab(cells, start.data(), stride.data(), count.data(), block.data()));
  const bool hasBounds = !isRegular && H5Sget_select_bounds(cells, start.data(), block.data()) >= 0;
  for (int axis = 0; axis < check(H5Sget_simple_extent_ndims(cells)); ++axis) {
    if (isRegular) {
      axes_.push_back({.start = start[axis], .stride = stride[axis], .count = count[axis], .block = block[axis]});
    } else {
      axes_.push_back(
          {.start = start[axis], .stride = 1, .count = hasBounds ? 1U : 0U, .block = block[axis] - start[axis] + 1});
    }
  }
}

std::pair<hsize_t, hsize_t> Mapping::Axis::blocksIn(hsize_t from, hsize_t length) const {
  if (length == 0 || from + length <= start) return {0, 0};
  const hsize_t end = std::min(count, ((from + length - 1 - start) / stride) + 1);
  const hsize_t first = from < start || from - start < block ? 0 : ((from - start - block) / stride) + 1;
  return {std::min(first, end), end};
}

std::uint64_t Mapping::sourcesIn(const Box& box) const {
  std::uint64_t sources = 1;
  for (std::size_t axis = 0; axis < std::min(axes_.size(), box.start.size()); ++axis) {
    const auto [first, end] = axes_[axis].blocksIn(box.start[axis], box.count[axis]);
    if (first == end) return 0;
    if (isPattern_ && axes_[axis].count == H5S_UNLIMITED) sources = end - first;
  }
  return sources;
}

std::uint64_t Mapping::firstSourceIn(const Box& box) const {
  const std::size_t axis = std::ranges::find(axes_, H5S_UNLIMITED, &Axis::count) - axes_.begin();
  return isPattern_ && axis < axes_.size() ? axes_[axis].blocksIn(box.start[axis], box.count[axis]).first : 0;
}

std::string Mapping::file(std::uint64_t source) const { return expanded(file_, std::to_string(source)); }

std::string Mapping::dataset(std::uint64_t source) const { return expanded(dataset_, std::to_string(source)); }

std::string Mapping::filePattern(const std::string& wildcard) const { return expanded(file_, wildcard); }

}  // namespace faro::detail::hdf5
