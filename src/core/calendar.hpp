#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// The calendars of the CF conventions, section 4.4.

namespace faro::detail {

/// `standard` is Julian up to 1582-10-04, and Gregorian from the next day, 1582-10-15.
enum class Calendar : std::uint8_t { standard, prolepticGregorian, julian, noLeap, allLeap, day360 };

std::optional<Calendar> calendarNamed(std::string_view name);
std::string_view nameOf(Calendar calendar);

struct CalendarDate {
  int year = 0;
  int month = 1;
  int day = 1;

  auto operator<=>(const CalendarDate&) const = default;
};

/// Days since 1970-01-01 of that calendar. Nothing if it has no such date.
std::optional<std::int64_t> dayNumberOf(Calendar calendar, CalendarDate date);
/// The day must be within a million years of 1970.
CalendarDate dateOfDay(Calendar calendar, std::int64_t day);

}  // namespace faro::detail
