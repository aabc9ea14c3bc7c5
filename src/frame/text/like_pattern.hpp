#pragma once

#include <string_view>
#include <vector>

#include "faro/core/bytes.hpp"

namespace faro::detail {

/// SQL's LIKE: % stands for any characters, _ for one, and a backslash escapes the next.
bool isLike(std::string_view text, std::string_view pattern);

/// A pattern that is taken apart once, to be matched against the cells of a column.
class LikePattern {
 public:
  explicit LikePattern(std::string_view pattern);

  bool matches(std::string_view cell) const;
  /// The longest text between two wildcards, which every match must contain. It is empty if there is none.
  std::string_view longestInnerLiteral() const;

 private:
  Bytes bytes_;
  std::string_view pattern_;
  std::vector<std::string_view> literals_;  // before, between and after the wildcards
  bool countsCharacters_ = false;           // the pattern has a _ wildcard
};

}  // namespace faro::detail
