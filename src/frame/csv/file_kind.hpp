#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "faro/frame/csv_options.hpp"

namespace faro::detail {

/// Throws an Error that says what a file is, if its start shows that it is no table in UTF-8 text. Gives the length of
/// its byte-order mark.
std::size_t checkIsTable(std::string_view start, const std::string& path, const CsvOptions& options);

}  // namespace faro::detail
