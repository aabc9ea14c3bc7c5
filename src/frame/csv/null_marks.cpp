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
    if (byte > '9') break;  // an exponent, or no number
  }
  return '0';
}

/// `decimal` is the decimal mark that the user gave, or 0.
std::optional<Number> numberIn(std::string_view text, char decimal) {
  if (std::ranges::none_of(text, isDigit)) return std::nullopt;
  // A comma before exactly three digits sets thousands apart, unless the user has said otherwise.
  const std::size_t comma = text.rfind(',');
  const bool commaIsPoint = decimal == ',' || (comma != std::string_view::npos && comma + 4 != text.size());
  return readNumber(text, commaIsPoint ? ',' : '.');
}

bool isSameNumber(std::string_view mark, std::string_view text, const CsvOptions& options) {
  if (leadingDigitOf(mark) != leadingDigitOf(text)) return false;
  const std::optional<Number> wanted = numberIn(mark, 0);
  const std::optional<Number> found = wanted ? numberIn(text, options.decimal) : std::nullopt;
  return wanted && found && found->real == wanted->real && !(found->isWhole && wanted->isWhole);
}

}  // namespace

bool isNullMark(std::string_view text, const CsvOptions& options) {
  return std::ranges::any_of(options.nullValues, [&](const std::string& mark) {
    return mark == text || mark == trimmed(text) || isSameNumber(mark, trimmed(text), options);
  });
}

NullMarkFilter::NullMarkFilter(const CsvOptions& options) {
  const auto add = [&](std::string_view bytes) {
    for (const unsigned char byte : bytes) starts_[byte] = true;
  };
  for (const std::string& mark : options.nullValues) {
    add("\" \t\u00a0");
    add(mark.substr(0, 1));
    const std::optional<Number> number = numberIn(mark, 0);
    if (number && number->real <= 0) add("-");
    if (number && number->real >= 0) add(std::string("+0.,") + leadingDigitOf(mark));
  }
}

}  // namespace faro::detail
