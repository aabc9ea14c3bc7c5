#pragma once

#include <string>
#include <vector>

#include "faro/frame/expr.hpp"

// Functions by the names that SQL has for them, of which some are other names for one function.

namespace faro::detail {

std::vector<std::string> sqlFunctionNames();
/// The name that the engine has for it, such as "mean" for "avg".
std::string usualNameOf(const std::string& function);
/// An aggregate of each value once, as in `count(DISTINCT a, b)`.
Expr distinctCall(const std::string& function, const std::vector<Expr>& values);

}  // namespace faro::detail
