#include "frame/csv/null_marks.hpp"

#include <algorithm>

#include "frame/text/numbers.hpp"
#include "frame/text/strings.hpp"

namespace faro::detail {
namespace {

/// The first digit that is not 0, or else 0. No notation changes it.
char leadingDigitOf(std::string_view text) {
  for (const char byte : text) {
    if (byte >= '1' && byte <= '9') return byte;
    if (byte > '9' && byte <= 'z') break;  // an exponent, or no number
  }
  return '0';
}

/// Tries the decimal mark `point` first, and then the other.
std::optional<Number> numberIn(std::string_view text, char point = '.') {
  if (std::ranges::none_of(text, isDigit)) return std::nullopt;
  return readNumber(text, point).or_else([&] { return readNumber(text, point == ',' ? '.' : ','); });
}

bool isSameNumber(std::string_view mark, std::string_view text, char point) {
  if (leadingDigitOf(mark) != leadingDigitOf(text)) return false;
  const std::optional<Number> wanted = numberIn(mark);
  const std::optional<Number> found = wanted ? numberIn(text, point) : std::nullopt;
  return wanted && found && found->real == wanted->real && !(found->isWhole && wanted->isWhole);
}

}  // namespace

bool isNullMark(std::string_view text, char point, const CsvOptions& options) {
  point = (options.decimal != 0 ? options.decimal : point) == ',' ? ',' : '.';
  return std::ranges::any_of(options.nullValues, [&](const std::string& mark) {
    return mark == text || mark == trimmed(text) || isSameNumber(mark, trimmed(text), point);
  });
}

NullMarkFilter::NullMarkFilter(const CsvOptions& options) {
  const auto add = [&](std::string_view bytes) {
    for (const unsigned char byte : bytes) starts_[byte] = true;
  };
  for (const std::string& mark : options.nullValues) {
    add("\" \t\u00a0");
    add(mark.substr(0, 1));
    const std::optional<Number> number = numberIn(mark);
    if (number && number->real <= 0) add("-\u2212");
    if (number && number->real >= 0) add(std::string("+0.,") + leadingDigitOf(mark));
  }
}

}  // namespace faro::detail
