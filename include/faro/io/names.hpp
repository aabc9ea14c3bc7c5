#pragma once

#include <initializer_list>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "faro/core/error.hpp"

namespace faro {

/// One name, a braced list of them, or a container of them.
class Names : public std::vector<std::string> {
 public:
  Names() = default;
  Names(std::initializer_list<std::string> names) : vector(names) {}
  Names(const char* name) {
    if (name == nullptr) detail::fail("a path or name is a null pointer: is a command-line argument missing?");
    emplace_back(name);
  }
  template <class Text>
    requires(std::is_class_v<Text> && std::is_constructible_v<std::string, const Text&>)
  Names(const Text& name) {
    emplace_back(name);
  }
  template <class Text>
  Names(const std::vector<Text>& names) : vector(names.begin(), names.end()) {}
};

/// Files, folders and glob patterns.
using Paths = Names;

}  // namespace faro
