#pragma once

#include <string>
#include <string_view>

#include "report/figures.hpp"

namespace faro::detail {

/// One page that needs no script and no other file.
std::string htmlOf(const JobFigures& job);
std::string jsonOf(const JobFigures& job);

/// Valid UTF-8 without control characters: all else is written as C++ would escape it.
std::string visibleText(std::string_view text);

}  // namespace faro::detail
