#include "frame/text/dates.hpp"

#include <strings.h>

#include <algorithm>
#include <array>

#include "faro/core/error.hpp"
#include "frame/text/strings.hpp"

namespace faro::detail {
namespace {

using namespace std::chrono;

constexpr std::array<std::string_view, 12> kMonths = {"january",   "february", "march",    "april",
                                                      "may",       "june",     "july",     "august",
                                                      "september", "october",  "november", "december"};

/// Takes parts from the front of a text. A part that is not there is -1.
class Parts {
 public:
  explicit Parts(std::string_view text) : rest_(text) {}

  bool atEnd() const { return rest_.empty(); }
  bool skip(std::string_view start) {
    if (rest_.size() < start.size() || strncasecmp(rest_.data(), start.data(), start.size()) != 0) return false;
    rest_.remove_prefix(start.size());
    return true;
  }
  /// Gives the character, or 0.
  char skipOneOf(std::string_view characters) {
    if (rest_.empty() || !std::ranges::contains(characters, rest_[0])) return 0;
    return std::exchange(rest_, rest_.substr(1))[0];
  }
  std::size_t digitsAhead() const { return std::ranges::find_if_not(rest_, isDigit) - rest_.begin(); }

  int number(std::size_t least, std::size_t most) {
    int value = 0;
    std::size_t count = 0;
    for (; count < most && count < rest_.size() && isDigit(rest_[count]); ++count)
      value = (10 * value) + (rest_[count] - '0');
    rest_.remove_prefix(count);
    return count >= least ? value : -1;
  }

  int monthName() {
    for (int index = 0; index < std::ssize(kMonths); ++index) {
      if (skip(kMonths[index]) || (index == 8 && skip("sept")) || skip(kMonths[index].substr(0, 3))) return index + 1;
    }
    return -1;
  }

 private:
  std::string_view rest_;
};

std::optional<Moment> readDate(Parts& parts, bool dayFirst) {
  int y = -1;
  int m = -1;
  int d = -1;
  bool dependsOnOrder = false;
  bool isDotted = false;
  if (parts.digitsAhead() == 4) {
    y = parts.number(4, 4);
    const char separator = parts.skipOneOf("-/.");
    m = parts.number(separator == '.' ? 2 : 1, 2);
    if (separator != 0 && parts.skipOneOf({&separator, 1}) != 0) d = parts.number(separator == '.' ? 2 : 1, 2);
  } else if (parts.digitsAhead() == 0) {
    m = parts.monthName();
    parts.skip(".");
    if (parts.skip(" ")) d = parts.number(1, 2);
    parts.skip(",");
    if (parts.skip(" ")) y = parts.number(4, 4);
  } else {
    d = parts.number(1, 2);
    const char separator = parts.skipOneOf("-/. ");
    const bool named = parts.digitsAhead() == 0;
    m = named ? parts.monthName() : parts.number(1, 2);
    if (separator != 0 && (named || separator != ' ') && parts.skipOneOf({&separator, 1}) != 0) y = parts.number(4, 4);
    dependsOnOrder = !named && d != m;
    isDotted = separator == '.';
    if (dependsOnOrder && !dayFirst) std::swap(d, m);
  }
  if (y < 1 || m < 1 || d < 1) return std::nullopt;
  const year_month_day date = year(y) / m / d;
  if (!date.ok()) return std::nullopt;
  return Moment{.days = static_cast<std::int32_t>(sys_days(date).time_since_epoch().count()),
                .micros = {},
                .dependsOnOrder = dependsOnOrder,
                .isDotted = isDotted};
}

/// In minutes.
std::optional<int> readZone(Parts& parts) {
  if (parts.atEnd() || parts.skip("Z")) return 0;
  if ((parts.skip("UTC") || parts.skip("GMT")) && parts.atEnd()) return 0;
  const char sign = parts.skipOneOf("+-");
  const int hours = parts.number(2, 2);
  const int minutes = parts.skip(":") || !parts.atEnd() ? parts.number(2, 2) : 0;
  if (sign == 0 || hours < 0 || hours > 18 || minutes < 0 || minutes > 59) return std::nullopt;
  return (sign == '-' ? -1 : 1) * ((60 * hours) + minutes);
}

std::optional<std::int64_t> readTime(Parts& parts) {
  int hour = parts.number(1, 2);
  const int minute = parts.skip(":") ? parts.number(2, 2) : -1;
  const int second = parts.skip(":") ? parts.number(2, 2) : 0;
  std::int64_t micros = 0;
  if (parts.skipOneOf(".,") != 0) {
    std::size_t digits = parts.digitsAhead();
    micros = parts.number(1, 6);
    for (; digits < 6; ++digits) micros *= 10;
    while (parts.skip("0")) {
    }
  }
  parts.skip(" ");
  if (const bool afternoon = parts.skip("PM"); afternoon || parts.skip("AM")) {
    hour = hour >= 1 && hour <= 12 ? (hour % 12) + (afternoon ? 12 : 0) : -1;
    parts.skip(" ");
  }
  const std::optional<int> zone = readZone(parts);
  if (!zone || hour < 0 || hour > 23 || minute < 0 || minute > 59 || second < 0 || second > 59 || micros < 0)
    return std::nullopt;
  return ((((hour * 60L) + minute - *zone) * 60 + second) * kMicrosPerSecond) + micros;
}

void writeDigits(Bytes& out, std::int64_t value, int digits, std::string_view after) {
  for (char* to = out.extend(digits); digits-- > 0; value /= 10) to[digits] = static_cast<char>('0' + (value % 10));
  out.append(after);
}

}  // namespace

std::optional<Moment> readMoment(std::string_view text, bool dayFirst) {
  constexpr std::size_t kShortestDate = 8;
  if (text.size() < kShortestDate || std::ranges::none_of(text, isDigit)) return std::nullopt;
  Parts parts(text);
  std::optional<Moment> moment = readDate(parts, dayFirst);
  if (!moment || parts.atEnd()) return moment;
  parts.skip(",");
  if (parts.skipOneOf("T ") != 0) moment->micros = readTime(parts);
  return moment->micros && parts.atEnd() ? moment : std::nullopt;
}

void failDayOutOfRange(std::int64_t days) { fail("day {} after 1970-01-01 is outside the years 1 to 9999", days); }

void writeDate(Bytes& out, std::int32_t days) {
  const year_month_day date = civil(days);
  writeDigits(out, int{date.year()}, 4, "-");
  writeDigits(out, unsigned{date.month()}, 2, "-");
  writeDigits(out, unsigned{date.day()}, 2, "");
}

void writeTimestamp(Bytes& out, std::int64_t timestamp) {
  writeDate(out, dayOf(timestamp));
  out.append(" ");
  const hh_mm_ss time(microseconds(timestamp - (dayOf(timestamp) * kMicrosPerDay)));
  writeDigits(out, time.hours().count(), 2, ":");
  writeDigits(out, time.minutes().count(), 2, ":");
  writeDigits(out, time.seconds().count(), 2, time.subseconds().count() > 0 ? "." : "");
  if (time.subseconds().count() == 0) return;
  writeDigits(out, time.subseconds().count(), 6, "");
  out.truncate(out.view().find_last_not_of('0') + 1);
}

}  // namespace faro::detail
