#pragma once

#include "core/byte_search.hpp"

namespace faro::detail {

/// Calls `loop()`, compiled for the widest vectors that this processor has.
template <class Loop>
auto vectorised(const Loop& loop) {
  return withBestInstructions([&](auto /*search*/) { return loop(); });
}

}  // namespace faro::detail
