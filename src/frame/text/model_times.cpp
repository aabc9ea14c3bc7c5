#include "frame/text/model_times.hpp"

#include <charconv>

#include "faro/core/error.hpp"

namespace faro::detail {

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
