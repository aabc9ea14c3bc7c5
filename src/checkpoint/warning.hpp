#pragma once

#include <string>

#include "faro/exec/runtime.hpp"

namespace faro::detail {

/// Collective. Only a new checkpoint is a place to stop, so each run of a job gets further than the last.
void stopIfWarned(Runtime& runtime, const Step& step, const std::string& place);

}  // namespace faro::detail
