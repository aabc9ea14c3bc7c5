#include "faro/frame/value.hpp"

#include <fmt/ranges.h>

#include <array>
#include <map>
#include <ranges>
#include <regex>
#include <utility>

#include "faro/core/error.hpp"
#include "frame/text/dates.hpp"
#include "frame/text/decimals.hpp"
#include "frame/text/numbers.hpp"
#include "frame/text/strings.hpp"
#include "frame/text/value_text.hpp"

namespace faro {

Value unsignedValue(std::uint64_t value) {
  return std::in_range<std::int64_t>(value) ? Value(static_cast<std::int64_t>(value)) : Unsigned{value};
}

bool operator==(const List& a, const List& b) { return a.items == b.items; }

std::partial_ordering operator<=>(const List& a, const List& b) { return a.items <=> b.items; }

std::weak_ordering operator<=>(const Decimal& a, const Decimal& b) {
  if (a.scale == b.scale) return a.unscaled() <=> b.unscaled();
  if (a.scale < b.scale) return Decimal::of(-b.unscaled(), b.scale) <=> Decimal::of(-a.unscaled(), a.scale);
  const Int128 unit = detail::kPowersOfTen[a.scale - b.scale];
  return std::pair(a.unscaled() / unit, a.unscaled() % unit) <=> std::pair(b.unscaled(), Int128{0});
}

Type decimalType(int precision, int scale) {
  if (precision < 1 || precision > kMaxDecimalDigits || scale < 0 || scale > precision) {
    detail::fail("there is no decimal({},{}): it has 1 to {} digits, of which none to all follow the point", precision,
                 scale, kMaxDecimalDigits);
  }
  return static_cast<Type>(detail::kDecimalBit | precision << 6 | scale);
}

Type typeOf(const Value& value) {
  if (const auto* list = std::get_if<List>(&value)) return listTypeOf(list->element);
  if (const auto* number = std::get_if<Decimal>(&value)) {
    int precision = std::max(1, number->scale);
    while (precision <= kMaxDecimalDigits && !detail::hasAtMostDigits(number->unscaled(), precision)) ++precision;
    return decimalType(precision, number->scale);
  }
  if (std::holds_alternative<Binary>(value)) return Type::binary;
  if (std::holds_alternative<Time>(value)) return Type::time;
  if (std::holds_alternative<NanoTimestamp>(value)) return Type::nanoTimestamp;
  return value.index() == 0 ? Type::string : static_cast<Type>(value.index() - 1);
}

std::string nameOf(Type type) {
  if (isDecimal(type)) return fmt::format("decimal({},{})", precisionOf(type), scaleOf(type));
  if (isList(type)) return "array<" + nameOf(elementTypeOf(type)) + ">";
  constexpr std::array kNames = {"boolean", "long",     "double", "string", "date",        "timestamp",
                                 "ulong",   "interval", "binary", "time",   "timestamp_ns"};
  return kNames.at(static_cast<int>(type));
}

Type typeNamed(const std::string& name) {
  using enum Type;
  static const std::map<std::string, Type> types = {{"boolean", boolean},
                                                    {"bool", boolean},
                                                    {"long", int64},
                                                    {"int", int64},
                                                    {"integer", int64},
                                                    {"bigint", int64},
                                                    {"int64", int64},
                                                    {"double", float64},
                                                    {"float", float64},
                                                    {"float64", float64},
                                                    {"string", string},
                                                    {"text", string},
                                                    {"date", date},
                                                    {"timestamp", timestamp},
                                                    {"ulong", uint64},
                                                    {"ubigint", uint64},
                                                    {"uint64", uint64},
                                                    {"varchar", string},
                                                    {"interval", interval},
                                                    {"binary", binary},
                                                    {"blob", binary},
                                                    {"time", Type::time},
                                                    {"timestamp_ns", nanoTimestamp}};
  const std::string plain = detail::lowerCase(name);
  constexpr std::string_view kListStart = "array<";
  if (plain.starts_with(kListStart) && plain.ends_with('>') && !plain.ends_with(">>"))
    return listTypeOf(typeNamed(plain.substr(kListStart.size(), plain.size() - kListStart.size() - 1)));
  if (const auto found = types.find(plain); found != types.end()) return found->second;
  static const std::regex decimal(R"((?:decimal|numeric)(?:\((\d{1,4})(?:, ?(\d{1,4}))?\))?)");
  if (std::smatch sizes; std::regex_match(plain, sizes, decimal))
    return decimalType(sizes[1].matched ? std::stoi(sizes[1]) : 10, sizes[2].matched ? std::stoi(sizes[2]) : 0);
  detail::fail(
      "{:?} is not a type; the types are boolean, long, ulong, double, decimal(p,s), string, binary, date, time, "
      "timestamp, timestamp_ns, interval, and lists of those, such as array<long>",
      name);
}

std::string toString(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return std::to_string(*integer);
  if (const auto* large = std::get_if<Unsigned>(&value)) return std::to_string(large->value);
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* list = std::get_if<List>(&value)) {
    const auto textOf = [](const Value& item) { return toString(item); };
    const std::vector<std::string> items = list->items | std::views::transform(textOf) | std::ranges::to<std::vector>();
    return fmt::format("[{}]", fmt::join(items, ", "));
  }
  if (const auto* binary = std::get_if<Binary>(&value)) return detail::escapedBytes(binary->bytes);
  detail::Bytes bytes;
  if (const auto* number = std::get_if<Decimal>(&value)) detail::writeDecimal(bytes, *number);
  if (const auto* time = std::get_if<Time>(&value)) detail::writeTimeOfDay(bytes, time->nanoseconds);
  if (const auto* time = std::get_if<NanoTimestamp>(&value)) detail::writeNanoTimestamp(bytes, time->nanoseconds);
  if (const auto* length = std::get_if<Interval>(&value)) detail::writeInterval(bytes, length->microseconds);
  if (const auto* real = std::get_if<double>(&value)) detail::writeSparkText(bytes, *real);
  if (const auto* date = std::get_if<Date>(&value)) detail::writeDate(bytes, date->days);
  if (const auto* time = std::get_if<Timestamp>(&value)) detail::writeTimestamp(bytes, time->microseconds);
  return bytes.empty() ? "NULL" : std::string(bytes.view());
}

}  // namespace faro
