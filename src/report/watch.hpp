#pragma once

#include "faro/exec/runtime.hpp"

namespace faro::detail {

/// Collective. Starts what the settings ask for: progress, and a report that is written when the ranks leave.
void watch(Runtime& runtime, Site site);

}  // namespace faro::detail
