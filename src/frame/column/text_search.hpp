#pragma once

#include <string_view>

#include "frame/column/row_set.hpp"

namespace faro::detail {

/// The rows of a string column that contain `part`, and perhaps a few more. It scans all the strings as one text, which
/// spares starting a search for each. Precondition: `part` is not empty.
RowSet rowsThatMayContain(const Column& column, std::string_view part);

}  // namespace faro::detail
