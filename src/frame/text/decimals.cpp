#include "frame/text/decimals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "frame/text/numbers.hpp"
#include "frame/text/strings.hpp"

namespace faro::detail {

std::optional<Int128> digitsAs(Type type, const Decimal& number) {
  const int gained = scaleOf(type) - number.scale;
  Int128 digits = number.unscaled();
  if (gained >= 0) {
    const bool fits = hasAtMostDigits(digits, precisionOf(type) - gained);
    return fits ? std::optional(digits * kPowersOfTen[gained]) : std::nullopt;
  }
  const Int128 unit = kPowersOfTen[-gained];
  digits = (digits + (digits < 0 ? -unit / 2 : unit / 2)) / unit;
  return hasAtMostDigits(digits, precisionOf(type)) ? std::optional(digits) : std::nullopt;
}

double nearestDouble(const Decimal& number) {
  // Where both sides of the division are exact, its result is correctly rounded.
  if (hasAtMostDigits(number.unscaled(), kDigitsOfDoubles) && number.scale <= 18) {
    return static_cast<double>(static_cast<std::int64_t>(number.low)) /
           static_cast<double>(static_cast<std::int64_t>(kPowersOfTen[number.scale]));
  }
  Bytes text;
  writeDecimal(text, number);
  double value = 0;
  readExactly(text.view(), value);
  return value;
}

std::optional<Decimal> readDecimal(std::string_view text) {
  const bool isNegative = text.starts_with('-');
  if (isNegative || text.starts_with('+')) text.remove_prefix(1);
  std::int16_t exponent = 0;
  if (const std::size_t mark = text.find_first_of("eE"); mark != std::string_view::npos) {
    const std::string_view power = text.substr(mark + 1);
    if (!readExactly(power.substr(power.starts_with('+') ? 1 : 0), exponent)) return std::nullopt;
    text = text.substr(0, mark);
  }
  const std::size_t point = text.find('.');
  if (std::ranges::none_of(text, isDigit)) return std::nullopt;
  Int128 digits = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (i == point) continue;
    if (!isDigit(text[i]) || !hasAtMostDigits(digits, kMaxDecimalDigits - 1)) return std::nullopt;
    digits = (10 * digits) + (text[i] - '0');
  }
  std::int64_t scale = static_cast<std::int64_t>(point < text.size() ? text.size() - point - 1 : 0) - exponent;
  for (; scale < 0 && hasAtMostDigits(digits, kMaxDecimalDigits - 1); ++scale) digits *= 10;
  if (scale < 0 || scale > kMaxDecimalDigits) return std::nullopt;
  return Decimal::of(isNegative ? -digits : digits, static_cast<int>(scale));
}

std::optional<Decimal> shortestDecimal(double value) { return readDecimal(fmt::to_string(value)); }

void writeDecimal(Bytes& out, const Decimal& number) {
  const Int128 digits = number.unscaled();
  std::string text = fmt::format("{:0{}}", digits < 0 ? -digits : digits, number.scale + 1);
  if (number.scale > 0) text.insert(text.size() - number.scale, ".");
  out.append(digits < 0 ? "-" + text : text);
}

}  // namespace faro::detail
