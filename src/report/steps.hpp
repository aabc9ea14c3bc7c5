#pragma once

#include <string>
#include <vector>

#include "exec/pipeline.hpp"

// How steps are named to users.

namespace faro::detail {

/// "hash", "range", "custom", or nothing.
std::string partitionerOf(const Node& node);

/// The user's calls in a pipeline, in order, with each source line's once. `last` is added to them.
std::vector<Step> callsIn(const Pipeline& pipeline, const Step& last);

}  // namespace faro::detail
