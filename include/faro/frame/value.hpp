#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "faro/core/printable.hpp"

namespace faro {

/// A column's type. Any column may hold nulls.
enum class Type : std::uint8_t { boolean, int64, float64, string, date, timestamp };

struct Date {
  std::int32_t days = 0;  ///< since 1970-01-01
  auto operator<=>(const Date&) const = default;
};

struct Timestamp {
  std::int64_t microseconds = 0;  ///< since 1970-01-01 00:00:00 UTC
  auto operator<=>(const Timestamp&) const = default;
};

/// Null, or a value of one of the types, in their order.
using Value = std::variant<std::monostate, bool, std::int64_t, double, std::string, Date, Timestamp>;
using Row = std::vector<Value>;

struct Field {
  std::string name;
  Type type = Type::string;
  bool operator==(const Field&) const = default;
};

/// Spark's name for the type, as in "long".
std::string nameOf(Type type);
/// From Spark's or SQL's name. Throws an Error that lists the names.
Type typeNamed(const std::string& name);
/// As `show` prints it.
std::string toString(const Value& value);

}  // namespace faro
