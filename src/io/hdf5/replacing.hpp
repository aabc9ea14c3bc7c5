#pragma once

#include <string>
#include <vector>

#include "faro/core/function_ref.hpp"
#include "io/hdf5/handle.hpp"

// Putting datasets into a file without harm to what else it holds.

namespace faro::detail::hdf5 {

/// Properties for a new link, which make any groups that it needs.
Handle linkCreation();

/// Throws if the way to `name` leads through a link to another file.
void checkIsLocal(hid_t file, const std::string& name);

/// Removes a dataset's name, if it is there, and takes the dataset off its dimensions.
void removeDataset(hid_t file, const std::string& name);

/// Removes any datasets of these names, and calls `create` with each name's index. A netCDF coordinate or variable that
/// keeps its shape keeps its dimensions. Throws if a coordinate that other variables use would change its shape.
void replaceDatasets(hid_t file, const std::vector<std::string>& names, FunctionRef<void(std::size_t index)> create);

}  // namespace faro::detail::hdf5
