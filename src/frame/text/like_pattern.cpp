#include "frame/text/like_pattern.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <tuple>

#include "frame/text/cell_text.hpp"
#include "frame/text/strings.hpp"

namespace faro::detail {
namespace {

using Text = std::string_view;

std::size_t escapesAtStart(Text pattern) { return pattern.size() > 1 && pattern[0] == '\\' ? 1 : 0; }

}  // namespace

// After a mismatch, matching backtracks only to the latest %, which avoids exponential time.
bool isLike(Text text, Text pattern) {
  std::optional<std::pair<Text, Text>> retry;
  while (!text.empty()) {
    const std::size_t escaped = escapesAtStart(pattern);
    if (pattern.starts_with('%')) {
      pattern.remove_prefix(1);
      retry = {text, pattern};
    } else if (pattern.starts_with('_') || (!pattern.empty() && pattern[escaped] == text[0])) {
      text.remove_prefix(pattern[0] == '_' ? bytesOfFirst(text, 1) : 1);
      pattern.remove_prefix(1 + escaped);
    } else if (retry) {
      retry->first.remove_prefix(bytesOfFirst(retry->first, 1));
      std::tie(text, pattern) = *retry;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('%') == Text::npos;
}

LikePattern::LikePattern(Text pattern) {
  char* to = bytes_.reset((2 * pattern.size()) + 1);
  pattern_ = {to, pattern.copy(to, pattern.size())};
  const char* start = to += pattern.size();
  while (!pattern.empty()) {
    const std::size_t escaped = escapesAtStart(pattern);
    if (pattern[0] == '%' || pattern[0] == '_') {
      countsCharacters_ |= pattern[0] == '_';
      literals_.emplace_back(std::exchange(start, to), to);
    } else {
      *to++ = pattern[escaped];
    }
    pattern.remove_prefix(1 + escaped);
  }
  literals_.emplace_back(start, to);
}

Text LikePattern::longestInnerLiteral() const {
  if (literals_.size() < 3) return {};
  return std::ranges::max(std::span(literals_).subspan(1, literals_.size() - 2), {}, &Text::size);
}

// The literals must occur in order. That alone is a match, unless the pattern has a _ wildcard.
bool LikePattern::matches(Text cell) const {
  const Text first = literals_.front();
  const Text last = literals_.back();
  if (literals_.size() == 1) return equalCells(cell, first);
  const bool endsFit =
      static_cast<bool>(static_cast<int>(cell.size() >= first.size() + last.size()) &
                        static_cast<int>(cellStartsWith(cell, first)) & static_cast<int>(cellEndsWith(cell, last)));
  if ((literals_.size() == 2 && !countsCharacters_) || !endsFit) return endsFit;
  Text rest(cell.begin() + first.size(), cell.end() - last.size());
  for (const Text literal : std::span(literals_).subspan(1, literals_.size() - 2)) {
    const std::size_t at = findInCell(rest, literal);
    if (at == Text::npos) return false;
    rest.remove_prefix(at + literal.size());
  }
  return !countsCharacters_ || isLike(cell, pattern_);
}

}  // namespace faro::detail
