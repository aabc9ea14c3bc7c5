#pragma once

#include <vector>

#include "frame/plan/plan.hpp"
#include "frame/plan/states.hpp"

namespace faro::detail {

/// A row for each value of the keys: the keys' columns, and then the merged states'. With no keys, the result has
/// one row in one partition. `neutral` is a row of states that changes nothing when it is merged.
Stream mergeStates(const Step& step, const Stream& source, const std::vector<Bound>& keys,
                   const std::vector<Bound>& states, const StateMerger& merger, const Chunk& neutral);

}  // namespace faro::detail
