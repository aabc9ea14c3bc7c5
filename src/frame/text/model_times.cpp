#include "frame/text/model_times.hpp"

#include <charconv>
#include <regex>

#include "faro/core/error.hpp"

namespace faro::detail {

Int128 nanosInCalendar(Calendar calendar, const std::string& text) {
  static const std::regex pattern(R"((-?\d{1,4})(?:-(\d\d?)(?:-(\d\d?))?)?)"                    // the date
                                  R"((?:[ t]+(\d\d?)(?::(\d\d?)(?::(\d\d?)(?:\.(\d*))?)?)?)?)"  // the time of day
                                  R"((?: *(?:z|utc|gmt))?(?: *([-+ ])(\d\d?):?(\d\d)?)?)",      // the zone
                                  std::regex::icase);
  std::smatch parts;
  const bool matches = text.size() < 100 && std::regex_match(text, parts, pattern);
  const auto part = [&](int index, int otherwise) {
    return parts[index].matched ? std::stoi(parts[index]) : otherwise;
  };
  const std::optional<std::int64_t> day =
      matches ? dayNumberOf(calendar, {.year = part(1, 0), .month = part(2, 1), .day = part(3, 1)}) : std::nullopt;
  const auto isValid = [&] {
    const bool lacksYearZero = calendar == Calendar::standard || calendar == Calendar::julian;
    const bool isZoneOrTime = parts[8] == " " && !parts[4].matched;  // as 1200 is in "2000-01-01 1200"
    const bool isOnTheClock = part(4, 0) <= 24 && part(5, 0) < 60 && part(6, 0) <= 60;
    return isOnTheClock && !isZoneOrTime && (!lacksYearZero || part(1, 0) > 0);
  };
  if (!day || !isValid()) fail("{:?} is not a time of the {} calendar", text, nameOf(calendar));
  const std::int64_t zone =
      ((part(9, 0) * kNanosPerHour) + (part(10, 0) * kNanosPerMinute)) * (parts[8] == "-" ? -1 : 1);
  return (Int128{*day} * kNanosPerDay) + (part(4, 0) * kNanosPerHour) + (part(5, 0) * kNanosPerMinute) +
         (part(6, 0) * kNanosPerSecond) + std::stol((parts.str(7) + "000000000").substr(0, 9)) - zone;
}

ModelTime ModelTime::read(Calendar calendar, std::string_view text) {
  constexpr std::size_t kDateBytes = 10;
  const auto digitsAt = [text](std::size_t first, std::size_t count) {
    int number = 0;
    const char* const end = text.data() + first + count;
    return std::from_chars(end - count, end, number).ptr == end ? number : -1;
  };
  if (text.size() >= kDateBytes && text[4] == '-' && text[7] == '-') {
    const CalendarDate date{.year = digitsAt(0, 4), .month = digitsAt(5, 2), .day = digitsAt(8, 2)};
    const std::optional<std::int64_t> day = dayNumberOf(calendar, date);
    const std::optional<std::int64_t> nanos =
        text.size() == kDateBytes ? 0 : readTimeOfDay(text.substr(kDateBytes + 1));
    if (date.year >= 0 && day && nanos) return {.date = date, .day = *day, .microsOfDay = *nanos / kNanosPerMicro};
  }
  fail("{:?} is not a time of the {} calendar", text, nameOf(calendar));
}

ModelTime ModelTime::at(Calendar calendar, std::int64_t micros) {
  const std::int64_t day = wholeUnits(micros, kMicrosPerDay);
  const CalendarDate date = dateOfDay(calendar, day);
  if (date.year < 0 || date.year > 9999) fail("the year {} is outside the years 0 to 9999", date.year);
  return {.date = date, .day = day, .microsOfDay = micros - (day * kMicrosPerDay)};
}

void ModelTime::write(Bytes& out) const {
  out.append(fmt::format("{:04}-{:02}-{:02}{}", date.year, date.month, date.day, microsOfDay != 0 ? " " : ""));
  if (microsOfDay != 0) writeTimeOfDay(out, microsOfDay * kNanosPerMicro);
}

}  // namespace faro::detail
