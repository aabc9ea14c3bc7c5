#include "frame/netcdf/time_units.hpp"

#include <cmath>
#include <map>

#include "faro/core/error.hpp"
#include "frame/text/model_times.hpp"
#include "frame/text/strings.hpp"

namespace faro::detail::netcdf {
namespace {

/// As UDUNITS spells them. 0 if it is no unit of time.
std::int64_t nanosInUnit(std::string unit, const std::string& calendar) {
  static const std::map<std::string, std::int64_t> lengths = {{"week", 7 * kNanosPerDay},  {"day", kNanosPerDay},
                                                              {"d", kNanosPerDay},         {"hour", kNanosPerHour},
                                                              {"hr", kNanosPerHour},       {"h", kNanosPerHour},
                                                              {"minute", kNanosPerMinute}, {"min", kNanosPerMinute},
                                                              {"second", kNanosPerSecond}, {"sec", kNanosPerSecond},
                                                              {"s", kNanosPerSecond},      {"millisecond", 1'000'000},
                                                              {"millisec", 1'000'000},     {"msec", 1'000'000},
                                                              {"ms", 1'000'000},           {"microsecond", 1000},
                                                              {"microsec", 1000},          {"us", 1000},
                                                              {"nanosecond", 1},           {"ns", 1}};
  if (unit.size() > 2 && unit.ends_with('s')) unit.pop_back();
  if (lengths.contains(unit)) return lengths.at(unit);
  const std::optional<Calendar> own = calendarNamed(calendar);
  if (unit == "common_year" || (unit == "year" && own == Calendar::noLeap)) return 365 * kNanosPerDay;
  if (unit != "month" && unit != "year") return 0;
  if (own != Calendar::day360) fail("its unit is {}s, which differ in length in its calendar", unit);
  return (unit == "month" ? 30 : 360) * kNanosPerDay;
}

}  // namespace

std::optional<TimeUnits> TimeUnits::of(const std::string& units, const std::string& calendar) {
  constexpr std::string_view kSince = " since ";
  const std::string text = lowerCase(units);
  const std::size_t since = text.find(kSince);
  if (since == std::string::npos) return std::nullopt;
  const std::string start(trimmed(std::string_view(text).substr(since + kSince.size())));
  if (start.empty() || (!isDigit(start[0]) && start[0] != '-')) return std::nullopt;
  const std::string name = calendar.empty() ? "standard" : lowerCase(trimmed(calendar));
  TimeUnits time;
  time.nanosPerUnit_ = nanosInUnit(std::string(trimmed(std::string_view(text).substr(0, since))), name);
  if (time.nanosPerUnit_ == 0) return std::nullopt;
  const std::optional<Calendar> known = calendarNamed(name);
  if (!known) fail("its calendar {:?} is not one of CF's", calendar);
  time.calendar_ = *known;
  withContext("its units", [&] { time.epoch_ = nanosInCalendar(*known, start); });
  return time;
}

std::optional<Calendar> TimeUnits::modelCalendar() const {
  const bool isReal = calendar_ == Calendar::standard || calendar_ == Calendar::prolepticGregorian;
  return isReal ? std::nullopt : std::optional(calendar_);
}

Type TimeUnits::type() const {
  if (modelCalendar()) return Type::string;
  return nanosPerUnit_ == 1 || epoch_ % kNanosPerMicro != 0 ? Type::nanoTimestamp : Type::timestamp;
}

Int128 TimeUnits::nanosAt(const Column& numbers, std::size_t row, double precision) const {
  if (numbers.type() == Type::int64) return epoch_ + (Int128{numbers.get<std::int64_t>(row)} * nanosPerUnit_);
  constexpr long double kFarPastAnyDate = 1e21L;
  const long double nanos = numbers.get<double>(row) * static_cast<long double>(nanosPerUnit_);
  if (!(std::abs(nanos) < kFarPastAnyDate)) fail("{} is outside the years 1 to 9999", numbers.get<double>(row));
  // An hour is no exact fraction of a day, so take the roundest time that a fraction can stand for.
  const bool isWhole = numbers.get<double>(row) == std::trunc(numbers.get<double>(row));
  const long double error = isWhole ? 0 : std::abs(nanos) * precision / 2;
  for (const std::int64_t step : {kNanosPerHour, kNanosPerMinute, kNanosPerSecond, kNanosPerSecond / 1000}) {
    const long double steps = std::round(nanos / static_cast<long double>(step));
    if (std::abs((steps * static_cast<long double>(step)) - nanos) <= error)
      return epoch_ + (static_cast<Int128>(steps) * step);
  }
  const std::int64_t least = nanosPerUnit_ == 1 ? 1 : kNanosPerMicro;
  return epoch_ + (static_cast<Int128>(std::round(nanos / static_cast<long double>(least))) * least);
}

ColumnPtr TimeUnits::decode(const Column& numbers, double precision) const {
  static const std::int64_t firstGregorianDay =
      dayNumberOf(Calendar::standard, {.year = 1582, .month = 10, .day = 15}).value();
  const Type result = type();
  Column times(result, numbers.size());
  Bytes text;
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    if (numbers.isNull(row) || (numbers.type() == Type::float64 && std::isnan(numbers.get<double>(row))) ||
        (numbers.type() == Type::int64 && numbers.get<std::int64_t>(row) == std::numeric_limits<std::int64_t>::min())) {
      times.pushNull();  // xarray writes a missing time as NaN or as the least long
      continue;
    }
    const Int128 nanos = nanosAt(numbers, row, precision);
    const std::int64_t unit = result == Type::nanoTimestamp ? 1 : kNanosPerMicro;
    const auto cell = static_cast<std::int64_t>(nanos / unit);
    if (Int128{cell} * unit != nanos)
      fail("{} is a time that a {} cannot hold", toString(numbers.value(row)), nameOf(result));
    if (result == Type::timestamp && dayOf(cell) < firstGregorianDay && calendar_ == Calendar::standard)
      fail("it has times before 1582-10-15, which its calendar names otherwise than a timestamp does");
    if (result == Type::string) {
      text.clear();
      ModelTime::at(calendar_, cell).write(text);
      times.push(text.view());
    } else {
      times.push(cell);
    }
  }
  return share(std::move(times));
}

}  // namespace faro::detail::netcdf
