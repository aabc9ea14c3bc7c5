#pragma once

#include <string>

#include "report/figures.hpp"

namespace faro::detail {

/// One page that needs no script and no other file.
std::string htmlOf(const JobFigures& job);
std::string jsonOf(const JobFigures& job);

}  // namespace faro::detail
