#pragma once

#include <sstream>
#include <string>
#include <vector>

namespace faro::detail {

/// The names that "group/{a, b}" stands for: "group/a" and "group/b". None if the name does not end in such a list.
inline std::vector<std::string> namesInBraces(const std::string& name) {
  const std::size_t brace = name.find('{');
  if (brace == std::string::npos || !name.ends_with('}')) return {};
  std::vector<std::string> names;
  std::istringstream members(name.substr(brace + 1, name.size() - brace - 2));
  for (std::string member; std::getline(members >> std::ws, member, ',');)
    names.push_back(name.substr(0, brace) + member);
  return names;
}

}  // namespace faro::detail
