#include <algorithm>

#include "frame/expr/kernels.hpp"
#include "frame/text/dates.hpp"
#include "frame/text/strings.hpp"

namespace faro::detail {
namespace {

using Day = std::int32_t;

template <class F>
Function ofDate(F f) {
  return {1, 1, [f](Arguments& x) { return strict<Day>(Type::int64, f, castTo(Type::date, x[0])); }};
}

/// The number of whole units of `Seconds` since midnight, modulo `Wrap`.
template <std::uint32_t Seconds, std::uint32_t Wrap>
Function ofTime() {
  const auto f = [](std::int64_t time) -> std::int64_t {
    return static_cast<std::uint32_t>((time - (dayOf(time) * kMicrosPerDay)) / (Seconds * kMicrosPerSecond)) % Wrap;
  };
  return {1, 1, [f](Arguments& x) { return strict<std::int64_t>(Type::int64, f, castTo(Type::timestamp, x[0])); }};
}

Function shifting(int direction) {
  const auto f = [direction](Day day, std::int64_t days) {
    constexpr std::int64_t kFarPastAnyDate = std::int64_t{1} << 40;
    return checkedDay(day + (direction * std::clamp(days, -kFarPastAnyDate, kFarPastAnyDate)));
  };
  return {2, 2, [f](Arguments& x) {
            return strict<Day, std::int64_t>(Type::date, f, castTo(Type::date, x[0]), asWhole(x[1]));
          }};
}

/// The start of the year, month, day, hour, minute or second.
Bound truncatedTime(Arguments& x) {
  const auto* given = x[0].constantOf<std::string>();
  const std::string unit = given != nullptr ? lowerCase(*given) : "";
  const std::map<std::string, std::int64_t> lengths = {{"day", 86'400}, {"hour", 3600}, {"minute", 60}, {"second", 1}};
  const Bound time = castTo(Type::timestamp, x[1]);
  if (lengths.contains(unit)) {
    const auto f = [length = lengths.at(unit) * kMicrosPerSecond](std::int64_t micros) {
      return micros - ((micros - (dayOf(micros) * kMicrosPerDay)) % length);
    };
    return strict<std::int64_t>(Type::timestamp, f, time);
  }
  if (unit != "year" && unit != "month") fail("the unit must be 'year', 'month', 'day', 'hour', 'minute' or 'second'");
  const auto f = [byYear = unit == "year"](std::int64_t micros) -> std::int64_t {
    const std::chrono::year_month_day date = civil(dayOf(micros));
    const std::chrono::sys_days first = date.year() / (byYear ? std::chrono::January : date.month()) / 1;
    return first.time_since_epoch().count() * kMicrosPerDay;
  };
  return strict<std::int64_t>(Type::timestamp, f, time);
}

}  // namespace

void addDateFunctions(Functions& functions) {
  using std::chrono::sys_days;
  functions["year"] = ofDate([](Day day) -> std::int64_t { return int{civil(day).year()}; });
  functions["month"] = ofDate([](Day day) -> std::int64_t { return unsigned{civil(day).month()}; });
  functions["day"] = functions["dayofmonth"] =
      ofDate([](Day day) -> std::int64_t { return unsigned{civil(day).day()}; });
  functions["dayofweek"] =
      ofDate([](Day day) -> std::int64_t { return std::chrono::weekday(civil(day)).c_encoding() + 1; });
  functions["dayofyear"] = ofDate(
      [](Day day) -> std::int64_t { return (sys_days(civil(day)) - sys_days(civil(day).year() / 1 / 1)).count() + 1; });
  functions["hour"] = ofTime<3600, 24>();
  functions["minute"] = ofTime<60, 60>();
  functions["second"] = ofTime<1, 60>();
  functions["date_trunc"] = {2, 2, truncatedTime};
  functions["date_add"] = shifting(1);
  functions["date_sub"] = shifting(-1);
  functions["datediff"] = {2, 2, [](Arguments& x) {
                             return strict<Day, Day>(
                                 Type::int64, [](Day end, Day start) { return std::int64_t{end} - start; },
                                 castTo(Type::date, x[0]), castTo(Type::date, x[1]));
                           }};
}

}  // namespace faro::detail
