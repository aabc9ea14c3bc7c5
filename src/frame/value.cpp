#include "faro/frame/value.hpp"

#include <array>
#include <map>
#include <ranges>
#include <utility>

#include "faro/core/error.hpp"
#include "frame/text/dates.hpp"
#include "frame/text/numbers.hpp"
#include "frame/text/strings.hpp"

namespace faro {

Value unsignedValue(std::uint64_t value) {
  return std::in_range<std::int64_t>(value) ? Value(static_cast<std::int64_t>(value)) : Unsigned{value};
}

bool operator==(const List& a, const List& b) { return a.items == b.items; }

std::partial_ordering operator<=>(const List& a, const List& b) { return a.items <=> b.items; }

std::string nameOf(Type type) {
  if (isList(type)) return "array<" + nameOf(elementTypeOf(type)) + ">";
  constexpr std::array kNames = {"boolean", "long", "double", "string", "date", "timestamp", "ulong", "interval"};
  return kNames.at(static_cast<int>(type));
}

Type typeNamed(const std::string& name) {
  using enum Type;
  static const std::map<std::string, Type> types = {
      {"boolean", boolean}, {"bool", boolean},  {"long", int64},     {"int", int64},           {"integer", int64},
      {"bigint", int64},    {"int64", int64},   {"double", float64}, {"float", float64},       {"float64", float64},
      {"string", string},   {"text", string},   {"date", date},      {"timestamp", timestamp}, {"ulong", uint64},
      {"ubigint", uint64},  {"uint64", uint64}, {"varchar", string}, {"interval", interval}};
  const std::string plain = detail::lowerCase(name);
  constexpr std::string_view kListStart = "array<";
  const bool namesList = plain.starts_with(kListStart) && plain.ends_with('>');
  const auto found =
      types.find(namesList ? plain.substr(kListStart.size(), plain.size() - kListStart.size() - 1) : plain);
  if (found == types.end()) {
    detail::fail(
        "{:?} is not a type; the types are boolean, long, ulong, double, string, date, timestamp, interval, and lists "
        "of those, such as array<long>",
        name);
  }
  return namesList ? listTypeOf(found->second) : found->second;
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
  detail::Bytes bytes;
  if (const auto* length = std::get_if<Interval>(&value)) detail::writeInterval(bytes, length->microseconds);
  if (const auto* real = std::get_if<double>(&value)) detail::writeSparkText(bytes, *real);
  if (const auto* date = std::get_if<Date>(&value)) detail::writeDate(bytes, date->days);
  if (const auto* time = std::get_if<Timestamp>(&value)) detail::writeTimestamp(bytes, time->microseconds);
  return bytes.empty() ? "NULL" : std::string(bytes.view());
}

}  // namespace faro
