#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>

namespace faro::detail {

/// A rank's safe share of the tightest memory limit. It depends on limits only, never on free memory.
std::size_t defaultMemoryBudget(int ranksOnNode);

/// The tightest limit on the control groups (v1 or v2) listed in `membership`, or on their ancestors.
std::uint64_t cgroupMemoryLimit(const std::filesystem::path& membership, const std::filesystem::path& mount);

}  // namespace faro::detail
