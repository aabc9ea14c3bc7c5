#pragma once

#include <filesystem>

namespace faro::detail {

/// Gives a file or folder the group, mode and access control lists of `model`, and its owner where that is allowed.
/// Throws if other people could then read it than can read the model.
void copyAccess(const std::filesystem::path& model, const std::filesystem::path& path);

}  // namespace faro::detail
