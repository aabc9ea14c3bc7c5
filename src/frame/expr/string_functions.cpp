#include <algorithm>

#include "frame/expr/kernels.hpp"
#include "frame/text/strings.hpp"

namespace faro::detail {
namespace {

using Text = std::string_view;

Bound asText(const Bound& operand) { return castTo(Type::string, operand); }
template <class F>
Function ofText(Type type, F f) {
  return {1, 1, [=](Arguments& x) { return strict<Text>(type, f, asText(x[0])); }};
}

template <class F>
Function testOfTexts(F f) {
  return {2, 2, [=](Arguments& x) { return strict<Text, Text>(Type::boolean, f, asText(x[0]), asText(x[1])); }};
}

/// Positions count from 1, or back from the end if they are negative.
Text substringOf(Text text, std::int64_t position, std::int64_t count) {
  std::int64_t start =
      position < 0 ? static_cast<std::int64_t>(lengthOf(text)) + position : std::max<std::int64_t>(0, position - 1);
  if (start < 0) count = std::max<std::int64_t>(0, count) + std::exchange(start, 0);
  text.remove_prefix(bytesOfFirst(text, start));
  return text.substr(0, count > 0 ? bytesOfFirst(text, count) : 0);
}

std::string replaced(Text text, Text from, Text to) {
  std::string result;
  for (std::size_t at = 0; !from.empty() && (at = text.find(from)) != Text::npos; text.remove_prefix(at + from.size()))
    result.append(text.substr(0, at)).append(to);
  return result.append(text);
}

Text partOf(Text text, Text separator, std::int64_t part) {
  if (part == 0) fail("split_part counts from 1, or back from -1");
  std::vector<Text> parts;
  for (std::size_t at = 0; !separator.empty() && (at = text.find(separator)) != Text::npos;
       text.remove_prefix(at + separator.size()))
    parts.push_back(text.substr(0, at));
  parts.push_back(text);
  const std::int64_t index = part > 0 ? part - 1 : std::ssize(parts) + part;
  return index >= 0 && index < std::ssize(parts) ? parts[index] : "";
}

/// After a mismatch it goes back only to the latest %, which keeps it from taking exponential time.
bool isLike(Text text, Text pattern) {
  std::optional<std::pair<Text, Text>> retry;
  while (!text.empty()) {
    const std::size_t escaped = pattern.size() > 1 && pattern[0] == '\\' ? 1 : 0;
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

Bound concatenated(Arguments& parts) {
  Bound all = asText(parts[0]);
  for (const Bound& part : std::span(parts).subspan(1)) {
    all = strict<Text, Text>(Type::string, [](Text a, Text b) { return std::string(a).append(b); }, all, asText(part));
  }
  return all;
}

}  // namespace

void addStringFunctions(Functions& functions) {
  functions["length"] = ofText(Type::int64, [](Text text) { return static_cast<std::int64_t>(lengthOf(text)); });
  functions["lower"] = ofText(Type::string, lowerCase);
  functions["upper"] = ofText(Type::string, upperCase);
  functions["trim"] = ofText(Type::string, trimmed);
  functions["contains"] = testOfTexts([](Text text, Text part) { return text.find(part) != Text::npos; });
  functions["startswith"] = testOfTexts([](Text text, Text start) { return text.starts_with(start); });
  functions["endswith"] = testOfTexts([](Text text, Text end) { return text.ends_with(end); });
  functions["like"] = testOfTexts(isLike);
  functions["concat"] = {1, kAnyNumber, concatenated};
  functions["||"] = {2, 2, [](Arguments& x) {
                       if (x[0].type == Type::boolean || x[1].type == Type::boolean)
                         fail("in SQL, || joins text: write OR for conditions");
                       return concatenated(x);
                     }};
  functions["substr"] = functions["substring"] = {
      2, 3, [](Arguments& x) {
        const Bound count = x.size() == 3 ? asWhole(x[2]) : boundConstant(std::numeric_limits<std::int64_t>::max());
        return strict<Text, std::int64_t, std::int64_t>(Type::string, substringOf, asText(x[0]), asWhole(x[1]), count);
      }};
  functions["replace"] = {3, 3, [](Arguments& x) {
                            return strict<Text, Text, Text>(Type::string, replaced, asText(x[0]), asText(x[1]),
                                                            asText(x[2]));
                          }};
  functions["split_part"] = {3, 3, [](Arguments& x) {
                               return strict<Text, Text, std::int64_t>(Type::string, partOf, asText(x[0]), asText(x[1]),
                                                                       asWhole(x[2]));
                             }};
}

}  // namespace faro::detail
