#include <algorithm>

#include "frame/expr/kernels.hpp"
#include "frame/text/dates.hpp"
#include "frame/text/strings.hpp"

namespace faro::detail {
namespace {

using Day = std::int32_t;

/// Applies `f` once for each day of a chunk's range, and looks each row's result up. That pays for a time series.
/// Returns null if the range is too wide.
template <class F>
ColumnPtr tabulated(const F& f, const Vector& days) {
  if (days.encoding() != Encoding::packed) return nullptr;
  const Coding& coding = days.coding();
  const std::int64_t first = coding.least();
  if (coding.limit > days.size() / 2 || !isInCalendar(first) || !isInCalendar(first + coding.limit)) return nullptr;
  std::vector<std::int64_t> results(coding.limit);
  for (std::uint32_t code = 1; code < coding.limit; ++code) results[code] = f(static_cast<Day>(first + code - 1));
  Column out(Type::int64);
  days.codes().visit([&](const auto* codes) {
    out.fill<std::int64_t>(days.size(), [codes, all = results.data()](std::size_t row) { return all[codes[row]]; });
  });
  days.present().markPresent(out);
  return share(std::move(out));
}

template <class F>
Function ofDate(F f) {
  return {1, 1, [f](Arguments& x) {
            const BoundExpr date = castTo(Type::date, x[0]);
            BoundExpr call = strict<Day>(Type::int64, f, date);
            call.evaluate = [f, read = encodedReader(date)](const Scope& scope) {
              const auto days = read(scope);
              const ColumnPtr results = tabulated(f, days->narrowed());
              return results ? results : applyToRows<Day>(Type::int64, f, scope, days->flat());
            };
            return call;
          }};
}

/// The number of whole units of `Seconds` since midnight, modulo `Wrap`.
template <std::uint32_t Seconds, std::uint32_t Wrap>
Function ofTime() {
  const auto f = [](std::int64_t time) -> std::int64_t {
    return static_cast<std::uint32_t>((time - (dayOf(time) * kMicrosPerDay)) / (Seconds * kMicrosPerSecond)) % Wrap;
  };
  return {1, 1, [f](Arguments& x) {
            const BoundExpr time = x[0].type == Type::time ? retyped(Type::nanoTimestamp, x[0]) : x[0];
            return strict<std::int64_t>(Type::int64, f, inWholeMicros(time));
          }};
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

std::int32_t daysOf(std::chrono::sys_days day) { return checkedDay(day.time_since_epoch().count()); }

/// Monday is 0.
std::int64_t weekdayOf(Day day) { return std::chrono::weekday(civil(day)).iso_encoding() - 1; }

/// The ISO 8601 week number. A week belongs to the year of its Thursday.
std::int64_t weekOf(Day day) {
  const std::chrono::sys_days thursday(std::chrono::days(day - weekdayOf(day) + 3));
  return ((thursday - std::chrono::sys_days(std::chrono::year_month_day(thursday).year() / 1 / 1)).count() / 7) + 1;
}

TimeUnit unitOf(const BoundExpr& name) {
  const std::optional<TimeUnit> unit = timeUnitNamed(constantText(name, "unit"));
  if (!unit) fail("the unit must be year, quarter, month, week, day, hour, minute, second, millisecond or microsecond");
  return *unit;
}

BoundExpr truncatedTime(Arguments& x) {
  const TimeUnit unit = unitOf(x[0]);
  const BoundExpr time = inWholeMicros(x[1]);
  if (unit.months == 0) {
    // Counting from the year 1, which began on a Monday, makes weeks start on Mondays.
    const auto f = [length = unit.micros](std::int64_t micros) {
      constexpr std::int64_t kYearOne =
          std::chrono::sys_days(std::chrono::year(1) / 1 / 1).time_since_epoch().count() * kMicrosPerDay;
      dayOf(micros);
      return micros - ((micros - kYearOne) % length);
    };
    return strict<std::int64_t>(Type::timestamp, f, time);
  }
  const auto f = [months = static_cast<unsigned>(unit.months)](std::int64_t micros) {
    const std::chrono::year_month_day date = civil(dayOf(micros));
    const std::chrono::month first(1 + ((unsigned{date.month()} - 1) / months * months));
    return daysOf(date.year() / first / 1) * kMicrosPerDay;
  };
  return strict<std::int64_t>(Type::timestamp, f, time);
}

/// A day that the new month lacks becomes its last day: January 31 plus 3 months is April 30.
std::int64_t plusMonths(std::int64_t time, std::int64_t months) {
  constexpr std::int64_t kFarPastAnyDate = 200'000;
  const std::chrono::year_month_day date =
      civil(dayOf(time)) + std::chrono::months(std::clamp(months, -kFarPastAnyDate, kFarPastAnyDate));
  const Day day = daysOf(date.ok() ? date : date.year() / date.month() / std::chrono::last);
  return time + ((day - dayOf(time)) * kMicrosPerDay);
}

BoundExpr timeAfterMonths(const BoundExpr& start, const BoundExpr& months) {
  return strict<std::int64_t, std::int64_t>(Type::timestamp, kInlined<plusMonths>, castTo(Type::timestamp, start),
                                            asWhole(months));
}

BoundExpr timeAfterUnits(Arguments& x) {
  const TimeUnit unit = unitOf(x[0]);
  if (unit.months > 0) return timeAfterMonths(x[2], boundCall("*", {asWhole(x[1]), boundConstant(unit.months)}));
  return boundCall(
      "+", {castTo(Type::timestamp, x[2]), boundCall("*", {boundConstant(Interval{unit.micros}), asWhole(x[1])})});
}

/// timestampdiff, which counts only complete units.
BoundExpr unitsBetween(Arguments& x) {
  const auto f = [unit = unitOf(x[0])](std::int64_t start, std::int64_t end) -> std::int64_t {
    const std::int64_t days = dayOf(end) - dayOf(start);
    if (unit.months == 0) return (end - start) / unit.micros;
    // The last day counts only if the end's time of day has reached the start's.
    const std::int64_t rest = end - start - (days * kMicrosPerDay);
    const std::chrono::year_month_day from = civil(dayOf(start));
    const std::chrono::year_month_day to = civil(dayOf(end) - int{days > 0 && rest < 0} + int{days < 0 && rest > 0});
    const auto place = [](std::chrono::year_month_day date) {
      return (((int{date.year()} * 12L) + unsigned{date.month()}) * 32) + unsigned{date.day()};
    };
    return (place(to) - place(from)) / 32 / unit.months;
  };
  return strict<std::int64_t, std::int64_t>(Type::int64, f, inWholeMicros(x[1]), inWholeMicros(x[2]));
}

Day dateFrom(std::int64_t year, std::int64_t month, std::int64_t day) {
  const bool inRange = year >= 1 && year <= 9999 && month >= 1 && month <= 12 && day >= 1 && day <= 31;
  const auto date = [&] {
    return std::chrono::year(static_cast<int>(year)) / static_cast<int>(month) / static_cast<int>(day);
  };
  if (!inRange || !date().ok()) fail("there is no date {}-{}-{}", year, month, day);
  return daysOf(date());
}

/// date_part. The seconds include their fraction.
BoundExpr fieldOfTime(Arguments& x) {
  const std::string field = lowerCase(constantText(x[0], "field"));
  const bool isLength = x[1].type == Type::interval;
  if (field == "epoch") return boundCall("double", {isLength ? x[1] : castTo(Type::timestamp, x[1])});
  if (field == "second" && !isLength)
    return boundCall("date_part", {x[0], evaluatingOnce(castTo(Type::timestamp, x[1]), [](const BoundExpr& time) {
                                     return boundCall(
                                         "-",
                                         {time, boundCall("date_trunc", {boundConstant(std::string("minute")), time})});
                                   })});
  if (field == "second")
    return strict<std::int64_t>(
        Type::float64,
        [](std::int64_t micros) noexcept {
          return static_cast<double>(micros % (60 * kMicrosPerSecond)) / kMicrosPerSecond;
        },
        x[1]);
  if (isLength) {
    const std::map<std::string, std::int64_t> wraps = {
        {"day", std::numeric_limits<std::int64_t>::max()}, {"hour", 24}, {"minute", 60}};
    if (!wraps.contains(field)) fail("the fields of an interval are day, hour, minute, second and epoch");
    const auto f = [length = unitOf(x[0]).micros, wrap = wraps.at(field)](std::int64_t micros) noexcept {
      return micros / length % wrap;
    };
    return strict<std::int64_t>(Type::int64, f, x[1]);
  }
  const std::map<std::string, std::string> readers = {
      {"year", "year"}, {"quarter", "quarter"},     {"month", "month"},   {"week", "weekofyear"},
      {"day", "day"},   {"dayofweek", "dayofweek"}, {"dow", "dayofweek"}, {"doy", "dayofyear"},
      {"hour", "hour"}, {"minute", "minute"}};
  if (!readers.contains(field))
    fail("the fields are year, quarter, month, week, day, dow, doy, hour, minute, second and epoch");
  return boundCall(readers.at(field), {x[1]});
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
  functions["trunc"] = {
      2, 2, [](Arguments& x) { return castTo(Type::date, boundCall("date_trunc", {x[1], castTo(Type::date, x[0])})); }};
  functions["quarter"] = ofDate([](Day day) -> std::int64_t { return (unsigned{civil(day).month()} + 2) / 3; });
  functions["weekday"] = ofDate(kInlined<weekdayOf>);
  functions["weekofyear"] = ofDate(kInlined<weekOf>);
  functions["date_part"] = {2, 2, fieldOfTime};
  functions["last_day"] = {1, 1, [](Arguments& x) {
                             const auto f = [](Day day) {
                               return daysOf(civil(day).year() / civil(day).month() / std::chrono::last);
                             };
                             return strict<Day>(Type::date, f, castTo(Type::date, x[0]));
                           }};
  functions["make_date"] = {3, 3, [](Arguments& x) {
                              return strict<std::int64_t, std::int64_t, std::int64_t>(
                                  Type::date, kInlined<dateFrom>, asWhole(x[0]), asWhole(x[1]), asWhole(x[2]));
                            }};
  functions["add_months"] = {
      2, 2, [](Arguments& x) { return castTo(Type::date, timeAfterMonths(castTo(Type::date, x[0]), x[1])); }};
  functions[kPlusMonths] = {2, 2, [](Arguments& x) {
                              return castTo(x[0].type == Type::date ? Type::date : Type::timestamp,
                                            timeAfterMonths(x[0], x[1]));
                            }};
  functions["timestampadd"] = {3, 3, timeAfterUnits};
  functions["timestampdiff"] = {3, 3, unitsBetween};
  functions["date_add"] = shifting(1);
  functions["date_sub"] = shifting(-1);
  functions["datediff"] = {2, 2, [](Arguments& x) {
                             return strict<Day, Day>(
                                 Type::int64, [](Day end, Day start) { return std::int64_t{end} - start; },
                                 castTo(Type::date, x[0]), castTo(Type::date, x[1]));
                           }};
}

}  // namespace faro::detail
