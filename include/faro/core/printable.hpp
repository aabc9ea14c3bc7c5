#pragma once

#include <string>
#include <string_view>

namespace faro {

/// With control characters escaped, so that it cannot steer a terminal.
std::string printable(std::string_view text);

}  // namespace faro
