#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace faro::detail {

/// The column of exactly that name, or else the only one that differs in letter case, or in spaces for underscores.
std::optional<std::size_t> findColumn(const std::vector<std::string>& names, std::string_view name);
/// Throws an Error with the nearest names if there is none.
std::size_t columnIndex(const std::vector<std::string>& names, std::string_view name);

/// The few names that are most like `name`, for a message.
std::string nearestNames(std::vector<std::string> names, std::string_view name);

}  // namespace faro::detail
