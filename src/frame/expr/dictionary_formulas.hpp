#pragma once

#include <cstddef>

#include "frame/expr/bind.hpp"

namespace faro::detail {

/// For a formula that reads one column alone. If that comes as codes, the formula is evaluated on their dictionary, and
/// each row looks its result up.
Bound onceForEachString(Bound formula, std::size_t column);

}  // namespace faro::detail
