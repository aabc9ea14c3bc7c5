#pragma once

#include <string>
#include <vector>

namespace faro::detail {

/// Of every scalar, aggregate and window function, and every operator, that a user may call.
std::vector<std::string> functionNames();

}  // namespace faro::detail
