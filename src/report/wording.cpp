#include "report/wording.hpp"

#include <fmt/format.h>

#include <array>

namespace faro::detail {
namespace {

std::string threeDigits(double number) {
  return fmt::format("{:.{}f}", number, number < 9.995 ? 2 : static_cast<int>(number < 99.95));
}

std::string scaled(double number, double base, const std::array<const char*, 5>& units) {
  std::size_t unit = 0;
  for (; number >= 999.5 && unit + 1 < units.size(); ++unit) number /= base;
  return (unit == 0 ? fmt::format("{:.0f}", number) : threeDigits(number)) + units[unit];
}

}  // namespace

std::string countText(double count) { return scaled(count, 1000, {"", "k", "M", "G", "T"}); }

std::string bytesText(double bytes) { return scaled(bytes, 1024, {" B", " KiB", " MiB", " GiB", " TiB"}); }

std::string durationText(double seconds) {
  const auto whole = static_cast<std::int64_t>(seconds);
  if (seconds < 1) return threeDigits(1000 * seconds) + " ms";
  if (seconds < 60) return fmt::format("{:.1f} s", seconds);
  if (seconds < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

std::string plural(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace faro::detail
