#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "faro/core/printable.hpp"

namespace faro {

/// A column's type. Any column may hold nulls.
enum class Type : std::uint8_t { boolean, int64, float64, string, date, timestamp, uint64, interval };

namespace detail {
inline constexpr std::uint8_t kListBit = 0x80;
}

/// Each of those types also has a type of lists. A list cannot hold lists.
constexpr Type listTypeOf(Type element) { return static_cast<Type>(static_cast<int>(element) | detail::kListBit); }
constexpr Type elementTypeOf(Type list) { return static_cast<Type>(static_cast<int>(list) & ~detail::kListBit); }
constexpr bool isList(Type type) { return type != elementTypeOf(type); }

struct Date {
  std::int32_t days = 0;  ///< since 1970-01-01
  auto operator<=>(const Date&) const = default;
};

struct Timestamp {
  std::int64_t microseconds = 0;  ///< since 1970-01-01 00:00:00 UTC
  auto operator<=>(const Timestamp&) const = default;
};

/// An unsigned integer of 2^63 or more. Any smaller one is given as a long.
struct Unsigned {
  std::uint64_t value = 0;
  auto operator<=>(const Unsigned&) const = default;
};

/// A length of time, such as the difference of two timestamps.
struct Interval {
  std::int64_t microseconds = 0;
  auto operator<=>(const Interval&) const = default;
};

struct List;

/// Null, or a value of one of the types, in their order.
using Value =
    std::variant<std::monostate, bool, std::int64_t, double, std::string, Date, Timestamp, Unsigned, Interval, List>;

struct List {
  Type element = Type::string;
  std::vector<Value> items{};
};
bool operator==(const List& a, const List& b);
std::partial_ordering operator<=>(const List& a, const List& b);

using Row = std::vector<Value>;

struct Field {
  std::string name;
  Type type = Type::string;
  bool operator==(const Field&) const = default;
};

/// As a long, if it fits one.
Value unsignedValue(std::uint64_t value);

/// Spark's name for the type, as in "long".
std::string nameOf(Type type);
/// From Spark's or SQL's name. Throws an Error that lists the names.
Type typeNamed(const std::string& name);
/// As `show` prints it.
std::string toString(const Value& value);

}  // namespace faro
