#pragma once

#include "frame/physical/stream.hpp"

namespace faro::detail {

/// A row for each group, with its keys and then a double for each fraction. They are null if all its values are.
Stream quantilesOf(const Step& step, const Stream& input, const std::vector<ColumnId>& keys, ColumnId column,
                   const std::vector<double>& fractions, bool isQuickToRead);

}  // namespace faro::detail
