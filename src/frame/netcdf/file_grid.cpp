#include "frame/netcdf/file_grid.hpp"

#include <fmt/ranges.h>

#include <ranges>
#include <set>
#include <sstream>

#include "faro/core/error.hpp"
#include "io/hdf5/files.hpp"
#include "io/name_lists.hpp"

namespace faro::detail::netcdf {
namespace {

std::vector<std::string> wordsIn(const std::string& text) {
  std::istringstream stream(text);
  return std::views::istream<std::string>(stream) | std::ranges::to<std::vector>();
}

/// The data variables: not coordinates, their bounds, or scalars such as a map's projection.
std::vector<Variable> dataAmong(const std::vector<Variable>& all) {
  std::set<std::string> bounds;
  for (const Variable& variable : all) bounds.insert({variable.text("bounds"), variable.text("climatology")});
  std::vector<Variable> data = all;
  std::erase_if(data, [&](const Variable& variable) {
    // Some files name no bounds in an attribute.
    const bool looksLikeBounds = variable.dimensions().size() == 2 && variable.dimensions()[1].length == 2 &&
                                 (variable.name() == variable.dimensions()[0].name + "_bnds" ||
                                  variable.name() == variable.dimensions()[0].name + "_bounds");
    return variable.isCoordinate() || variable.dimensions().empty() || bounds.contains(variable.name()) ||
           looksLikeBounds;
  });
  return data.empty() ? all : data;
}

[[noreturn]] void failNoVariable(const NetcdfFile& file, const std::string& name) {
  fail("{} has no variable {:?}; it has: {}", file.path(), name, hdf5::listNames(file.allVariables()));
}

void addNamed(const NetcdfFile& file, const std::string& name, std::vector<Variable>& variables) {
  if (const std::optional<Variable> variable = file.variable(name)) {
    variables.push_back(*variable);
  } else if (const std::optional<std::vector<Variable>> group = file.variablesIn(name)) {
    if (group->empty())
      fail("the group {:?} of {} has no variables; name some of: {}", name, file.path(),
           hdf5::listNames(file.allVariables()));
    variables.append_range(dataAmong(*group));
  } else if (const std::vector<std::string> members = namesInBraces(name); !members.empty()) {
    for (const std::string& member : members) addNamed(file, member, variables);
  } else {
    failNoVariable(file, name);
  }
}

bool liesWithin(const Variable& variable, const Variable& other) {
  return std::ranges::all_of(variable.dimensions(), [&](const Dimension& dimension) {
    return std::ranges::contains(other.dimensions(), dimension.id, &Dimension::id);
  });
}

std::string withDimensions(const Variable& variable) {
  return fmt::format("{}({})", variable.name(),
                     fmt::join(variable.dimensions() | std::views::transform(&Dimension::name), ", "));
}

}  // namespace

std::vector<std::string> chooseVariables(const NetcdfFile& file, const Names& names) {
  std::vector<Variable> variables;
  for (const std::string& name : names.empty() ? Names("/") : names) addNamed(file, name, variables);
  std::vector<std::string> paths;
  const auto add = [&](const Variable& variable) {
    if (!std::ranges::contains(paths, variable.path())) paths.push_back(variable.path());
  };
  for (const Variable& variable : variables) {
    for (const std::string& name : wordsIn(variable.text("coordinates"))) {
      if (const std::optional<Variable> coordinate = variable.neighbour(name);
          coordinate && liesWithin(*coordinate, variable))
        add(*coordinate);
    }
  }
  std::ranges::for_each(variables, add);
  return paths;
}

FileGrid::FileGrid(const NetcdfFile& file, const std::vector<std::string>& variables) {
  std::vector<Variable> all;
  for (const std::string& path : variables) {
    const std::optional<Variable> variable = file.variable(path);
    if (!variable) failNoVariable(file, path);
    all.push_back(*variable);
  }
  // Data come after their auxiliary coordinates.
  const Variable& widest = *std::ranges::max_element(
      all | std::views::reverse, {}, [](const Variable& variable) { return variable.dimensions().size(); });
  axes = widest.dimensions();
  chunk = widest.chunk();
  isFiltered = !chunk.empty() && widest.isFiltered();
  for (const Dimension& axis : axes)
    columns.push_back({.name = axis.name, .variable = widest.coordinateOf(axis), .axes = {columns.size()}});
  for (const Variable& variable : all) {
    if (!liesWithin(variable, widest)) {
      fail("{} and {} of {} are on different grids: name the variables to read, as in FILE.nc:/{{{}}}",
           withDimensions(widest), withDimensions(variable), file.path(), widest.name());
    }
    if (variable.isCoordinate()) continue;
    std::vector<std::size_t> own;
    for (const Dimension& dimension : variable.dimensions()) {
      const std::size_t axis = std::ranges::find(axes, dimension.id, &Dimension::id) - axes.begin();
      if (std::ranges::contains(own, axis))
        fail("{} of {} has one dimension twice", withDimensions(variable), file.path());
      own.push_back(axis);
    }
    const bool isTaken = std::ranges::contains(columns, variable.name(), &GridColumn::name);
    columns.push_back({.name = isTaken ? variable.path() : variable.name(), .variable = variable, .axes = own});
  }
}

Lengths FileGrid::blockShape() const {
  const std::size_t variables = std::max<std::size_t>(1, columns.size() - axes.size());
  const std::size_t cachedCells = std::clamp<std::size_t>((2 << 20) / variables, 1 << 12, 1 << 17);
  // Rows keep the file's order only if a block spans all the axes after the first on which it has several cells.
  const std::size_t orderedCells = std::max<std::size_t>(cachedCells, (2 << 20) / variables);
  Slab block{.start = {}, .count = chunk};
  // Any part of a chunk can be read alone, unless it is filtered.
  if (chunk.empty() || (!isFiltered && block.cells() > orderedCells)) block.count.assign(axes.size(), 1);
  Lengths& shape = block.count;
  for (std::size_t axis = 0; axis < axes.size(); ++axis)
    shape[axis] = std::clamp<std::size_t>(axes[axis].length, 1, std::max<std::size_t>(1, shape[axis]));
  const std::size_t firstThick =
      std::ranges::find_if(shape, [](std::size_t length) { return length > 1; }) - shape.begin();
  for (std::size_t axis = axes.size(); axis-- > 0;) {
    const std::size_t length = std::max<std::size_t>(1, axes[axis].length);
    const std::size_t most = axis > firstThick ? orderedCells : cachedCells;
    shape[axis] = std::min(length, shape[axis] * std::max<std::size_t>(1, most / block.cells()));
    if (shape[axis] < length) break;
  }
  return shape;
}

}  // namespace faro::detail::netcdf
