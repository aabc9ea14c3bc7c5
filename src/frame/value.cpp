#include "faro/frame/value.hpp"

#include <array>
#include <map>
#include <utility>

#include "faro/core/error.hpp"
#include "frame/text/dates.hpp"
#include "frame/text/numbers.hpp"
#include "frame/text/strings.hpp"

namespace faro {

Value unsignedValue(std::uint64_t value) {
  return std::in_range<std::int64_t>(value) ? Value(static_cast<std::int64_t>(value)) : Unsigned{value};
}

std::string nameOf(Type type) {
  return std::array{"boolean", "long", "double", "string", "date", "timestamp", "ulong"}.at(static_cast<int>(type));
}

Type typeNamed(const std::string& name) {
  using enum Type;
  static const std::map<std::string, Type> types = {
      {"boolean", boolean}, {"bool", boolean}, {"long", int64},     {"int", int64},           {"integer", int64},
      {"bigint", int64},    {"int64", int64},  {"double", float64}, {"float", float64},       {"float64", float64},
      {"string", string},   {"text", string},  {"date", date},      {"timestamp", timestamp}, {"ulong", uint64},
      {"ubigint", uint64},  {"uint64", uint64}};
  const auto found = types.find(detail::lowerCase(name));
  if (found == types.end())
    detail::fail("{:?} is not a type; the types are boolean, long, ulong, double, string, date and timestamp", name);
  return found->second;
}

std::string toString(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return std::to_string(*integer);
  if (const auto* large = std::get_if<Unsigned>(&value)) return std::to_string(large->value);
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  detail::Bytes bytes;
  if (const auto* real = std::get_if<double>(&value)) detail::writeSparkText(bytes, *real);
  if (const auto* date = std::get_if<Date>(&value)) detail::writeDate(bytes, date->days);
  if (const auto* time = std::get_if<Timestamp>(&value)) detail::writeTimestamp(bytes, time->microseconds);
  return bytes.empty() ? "NULL" : std::string(bytes.view());
}

}  // namespace faro
