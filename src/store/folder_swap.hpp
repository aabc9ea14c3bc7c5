#pragma once

#include <filesystem>
#include <string_view>

#include "store/output_lock.hpp"
#include "store/temporary_path.hpp"

// Replaces a folder of parts in one step, while the user's own files in it are never absent.
//
// Those files first get stand-ins in the new folder: hard links, or else copies. The two folders then swap names, and
// the originals take their stand-ins' places. So a kill at any moment leaves the old folder or the new one, whole.

namespace faro::detail {

/// Tells what an earlier write left in a folder from the user's own files, which are kept.
using IsPart = bool (*)(std::string_view name, bool isFolder);

/// The new parts take the old ones' group, mode and access control lists.
void replaceFolder(const std::filesystem::path& target, TemporaryPath& staged, IsPart isPart, const OutputLock& lock);

/// Where names cannot be swapped, the old folder steps aside for a moment. This brings it back after a kill just then.
/// The caller holds the lock.
void recoverFolder(const std::filesystem::path& target);

}  // namespace faro::detail
