#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

#include "faro/core/bytes.hpp"

// Dates and times as people write them. A time with no zone is taken as it stands, and one with a zone becomes UTC.

namespace faro::detail {

inline constexpr std::int64_t kMicrosPerSecond = 1'000'000;
inline constexpr std::int64_t kMicrosPerDay = 86'400 * kMicrosPerSecond;
inline constexpr std::int64_t kNanosPerMicro = 1000;
inline constexpr std::int64_t kNanosPerDay = kMicrosPerDay * kNanosPerMicro;

/// Rounds towards the past.
inline std::int64_t wholeUnits(std::int64_t time, std::int64_t unit) noexcept {
  return (time / unit) - (time % unit < 0 ? 1 : 0);
}

struct Moment {
  std::int32_t days = 0;
  std::optional<std::int64_t> micros;  ///< after that day's start, if a time is given
  bool dependsOnOrder = false;         ///< day and month could be swapped, as in 01/02/2024
  bool isDotted = false;

  /// A date with dots, such as 01.02.2024, is read day first unless something says otherwise.
  bool isAmbiguous() const { return dependsOnOrder && !isDotted; }

  std::int64_t timestamp() const { return (days * kMicrosPerDay) + micros.value_or(0); }
};

/// The year must have four digits. Digits below a microsecond must be zero.
std::optional<Moment> readMoment(std::string_view text, bool dayFirst);

[[noreturn]] void failDayOutOfRange(std::int64_t days);

/// Whether the day is in the years 1 to 9999.
inline bool isInCalendar(std::int64_t days) {
  constexpr std::chrono::sys_days kFirst = std::chrono::year(1) / 1 / 1;
  constexpr std::chrono::sys_days kLast = std::chrono::year(9999) / 12 / 31;
  return days >= kFirst.time_since_epoch().count() && days <= kLast.time_since_epoch().count();
}

inline std::int32_t checkedDay(std::int64_t days) {
  if (!isInCalendar(days)) failDayOutOfRange(days);
  return static_cast<std::int32_t>(days);
}

inline std::int32_t dayOf(std::int64_t timestamp) { return checkedDay(wholeUnits(timestamp, kMicrosPerDay)); }

inline std::chrono::year_month_day civil(std::int32_t days) {
  return std::chrono::sys_days(std::chrono::days(checkedDay(days)));
}

void writeDate(Bytes& out, std::int32_t days);
void writeTimestamp(Bytes& out, std::int64_t timestamp);

// These count nanoseconds.
std::optional<std::int64_t> readNanoTimestamp(std::string_view text);
std::optional<std::int64_t> readTimeOfDay(std::string_view text);
void writeNanoTimestamp(Bytes& out, std::int64_t nanos);
void writeTimeOfDay(Bytes& out, std::int64_t nanos);

/// Microseconds ahead of UTC, from "Z", "UTC", "+02", "+0200" or "+02:00".
std::optional<std::int64_t> readOffset(std::string_view text);

/// A unit in either months or microseconds, since months differ in length. The other member is 0.
struct TimeUnit {
  std::int64_t months = 0;
  std::int64_t micros = 0;
};

/// From "year" to "microsecond", in any case and perhaps in the plural.
std::optional<TimeUnit> timeUnitNamed(std::string_view name);

/// Microseconds, from days and a time as SQL or Slurm writes them: "1 02:03:04", "1-02:03:04" or "26:03:04.5".
std::optional<std::int64_t> readInterval(std::string_view text);
void writeInterval(Bytes& out, std::int64_t micros);

}  // namespace faro::detail
