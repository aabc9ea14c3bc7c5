#pragma once

#include <string>
#include <string_view>

namespace faro::detail {

/// Valid UTF-8 without control characters: all else is written as C++ would escape it.
std::string visibleText(std::string_view text);

/// For an element's contents or an attribute's value.
std::string escapedHtml(std::string_view text);

}  // namespace faro::detail
