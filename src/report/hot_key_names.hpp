#pragma once

#include "faro/exec/node.hpp"
#include "report/figures.hpp"

namespace faro::detail {

/// Fills in the hot keys of a stored partition of a shuffle, from a sample.
void nameHotKeys(const Node& node, const Slice& partition, SizeFigures& sizes);

}  // namespace faro::detail
