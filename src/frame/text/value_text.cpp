#include "frame/text/value_text.hpp"

#include <fmt/format.h>

#include <charconv>

#include "frame/text/dates.hpp"
#include "frame/text/decimals.hpp"
#include "frame/text/strings.hpp"

namespace faro::detail {
namespace {

std::optional<Value> unescapedBytes(std::string_view text) {
  constexpr std::size_t kEscapeBytes = 4;
  Binary plain;
  while (!text.empty()) {
    unsigned char byte = text[0];
    const std::string_view part = text.substr(0, byte == '\\' ? kEscapeBytes : 1);
    if (byte == '\\' && (part.size() < kEscapeBytes || part[1] != 'x' ||
                         std::from_chars(&part[2], part.end(), byte, 16).ptr != part.end()))
      return std::nullopt;
    plain.bytes += static_cast<char>(byte);
    text.remove_prefix(part.size());
  }
  return plain;
}

}  // namespace

std::optional<Value> readValue(Type type, std::string_view text) {
  if (type == Type::binary) return unescapedBytes(text);
  text = trimmed(text);
  if (type == Type::nanoTimestamp)
    return readNanoTimestamp(text).transform([](std::int64_t at) { return NanoTimestamp{at}; });
  if (type == Type::time) return readTimeOfDay(text).transform([](std::int64_t at) { return Time{at}; });
  const std::optional<Decimal> number = readDecimal(text);
  const std::optional<Int128> digits = number ? digitsAs(type, *number) : std::nullopt;
  if (!digits || Decimal::of(*digits, scaleOf(type)) != *number) return std::nullopt;
  return Decimal::of(*digits, scaleOf(type));
}

std::string escapedBytes(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) {
    const bool isPlain = byte >= ' ' && byte <= '~' && byte != '\\';
    text += isPlain ? std::string(1, byte) : fmt::format("\\x{:02X}", static_cast<unsigned char>(byte));
  }
  return text;
}

}  // namespace faro::detail
