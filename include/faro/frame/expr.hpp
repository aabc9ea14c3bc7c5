#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "faro/core/error.hpp"
#include "faro/core/site.hpp"
#include "faro/frame/value.hpp"

namespace faro {

class Window;

/// A formula over a row's columns. Numbers, strings, dates and std::nullopt convert to constants.
///
/// As in SQL, most results are null if an operand is, and `&&` and `||` have three values.
class Expr {
 public:
  enum class Kind : std::uint8_t { column, constant, call };
  struct Term {
    Kind kind = Kind::constant;
    std::string name{};  ///< of the column or function, or the text of a constant in double quotes
    Value value{};
    std::vector<Expr> arguments{};
    int depth = 0;
    std::uint64_t parts = 1;  ///< itself and all below it, each as often as it is used
    std::string alias{};
    bool descending = false;
    std::optional<bool> nullsFirst{};
    std::uint64_t columnId = 0;  ///< once a plan has looked the name up
    std::string table{};         ///< as in `table.name`
    int line = 0;                ///< in a query
    int character = 0;
  };

  explicit Expr(Term term);
  explicit Expr(Value value) : Expr(Term{.value = std::move(value)}) {}
  Expr(std::nullopt_t /*null*/) : Expr(Value()) {}
  Expr(const char* text) : Expr(Value(std::string(text))) {}
  Expr(std::string text) : Expr(Value(std::move(text))) {}
  Expr(Date date) : Expr(Value(date)) {}
  Expr(Timestamp time) : Expr(Value(time)) {}
  Expr(Interval length) : Expr(Value(length)) {}
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Expr(Number number) : Expr(valueOf(number)) {}

  /// Calls a function by its SQL name.
  static Expr call(std::string function, std::vector<Expr> arguments);

  friend Expr operator+(const Expr& a, const Expr& b) { return call("+", {a, b}); }
  friend Expr operator-(const Expr& a, const Expr& b) { return call("-", {a, b}); }
  friend Expr operator*(const Expr& a, const Expr& b) { return call("*", {a, b}); }
  /// Always gives a double.
  friend Expr operator/(const Expr& a, const Expr& b) { return call("/", {a, b}); }
  friend Expr operator%(const Expr& a, const Expr& b) { return call("%", {a, b}); }
  friend Expr operator==(const Expr& a, const Expr& b) { return call("=", {a, b}); }
  friend Expr operator!=(const Expr& a, const Expr& b) { return call("!=", {a, b}); }
  friend Expr operator<(const Expr& a, const Expr& b) { return call("<", {a, b}); }
  friend Expr operator<=(const Expr& a, const Expr& b) { return call("<=", {a, b}); }
  friend Expr operator>(const Expr& a, const Expr& b) { return call(">", {a, b}); }
  friend Expr operator>=(const Expr& a, const Expr& b) { return call(">=", {a, b}); }
  friend Expr operator&&(const Expr& a, const Expr& b) { return call("and", {a, b}); }
  friend Expr operator||(const Expr& a, const Expr& b) { return call("or", {a, b}); }
  Expr operator!() const { return call("not", {*this}); }
  Expr operator-() const { return call("negative", {*this}); }

  Expr isNull() const { return call("isnull", {*this}); }
  Expr isNotNull() const { return !isNull(); }
  /// As ==, but two nulls are equal and the result is never null.
  Expr eqNullSafe(const Expr& other) const { return call("<=>", {*this, other}); }
  Expr between(const Expr& least, const Expr& most) const { return *this >= least && *this <= most; }
  Expr isin(std::vector<Expr> values) const;
  /// A value that cannot be converted is an error. Between numbers and timestamps, it counts seconds since 1970.
  Expr cast(Type type) const { return call(nameOf(type), {*this}); }
  Expr cast(const std::string& type) const { return cast(typeNamed(type)); }

  /// As `cast`, but such a value gives null.
  Expr tryCast(Type type) const { return call("try_cast", {*this, nameOf(type)}); }
  Expr tryCast(const std::string& type) const { return tryCast(typeNamed(type)); }

  Expr bitwiseAND(const Expr& other) const { return call("&", {*this, other}); }
  Expr bitwiseOR(const Expr& other) const { return call("|", {*this, other}); }
  Expr bitwiseXOR(const Expr& other) const { return call("^", {*this, other}); }

  /// An element of a list, counted from 0.
  Expr operator[](const Expr& index) const { return call("[]", {*this, index}); }

  Expr contains(const Expr& part) const { return call("contains", {*this, part}); }
  Expr startsWith(const Expr& start) const { return call("startswith", {*this, start}); }
  Expr endsWith(const Expr& end) const { return call("endswith", {*this, end}); }
  /// In the pattern, % stands for any text and _ for one character.
  Expr like(const Expr& pattern) const { return call("like", {*this, pattern}); }

  /// Whether a regular expression matches some part of the text.
  Expr rlike(const Expr& pattern) const { return call("rlike", {*this, pattern}); }

  /// For an aggregate or a window function: its value for each row, from the other rows of its window.
  Expr over(const Window& window) const;

  /// These continue a faro::when.
  Expr when(const Expr& condition, const Expr& value) const;
  Expr otherwise(const Expr& value) const;

  /// Names the column that it makes.
  Expr alias(std::string name) const;
  /// For sorts. Nulls come first when ascending and last when descending, unless told otherwise.
  Expr asc() const;
  Expr desc() const;
  Expr nullsFirst() const;
  Expr nullsLast() const;

  /// The name of the column that it makes.
  std::string name() const;
  /// As SQL.
  std::string text() const;
  const Term& term() const { return *term_; }

 private:
  template <class Number>
  static Value valueOf(Number number) {
    if constexpr (std::is_same_v<Number, char>) {
      return std::string(1, number);
    } else if constexpr (std::is_same_v<Number, bool>) {
      return number;
    } else if constexpr (std::is_unsigned_v<Number>) {
      return unsignedValue(number);
    } else if constexpr (std::is_integral_v<Number>) {
      return static_cast<std::int64_t>(number);
    } else {
      return static_cast<double>(number);
    }
  }

  std::shared_ptr<const Term> term_;
};

/// The column of that name.
Expr col(std::string name);
/// A constant, for places where a string would name a column.
inline Expr lit(const Expr& value) { return value; }
/// Parses SQL, as in "age > 30 AND city LIKE 'Spring%'". `Backticks` quote a column's name.
Expr expr(const std::string& sql);

/// An expression, where a string means the column of that name.
struct ColumnExpr : Expr {
  ColumnExpr(Expr expression) : Expr(std::move(expression)) {}
  ColumnExpr(const char* name) : Expr(col(name)) {}
  ColumnExpr(std::string name) : Expr(col(std::move(name))) {}
};

/// The first of several columns that are given one by one. It notes the caller's line, as no later parameter can.
struct FirstColumn {
  template <std::convertible_to<ColumnExpr> T>
  FirstColumn(const T& given, Site caller = {}) : column(given), site(caller) {}

  ColumnExpr column;
  Site site;
};

/// One column or expression, or a list of them.
class Columns : public std::vector<Expr> {
 public:
  Columns() = default;
  Columns(std::initializer_list<ColumnExpr> columns) : vector(columns.begin(), columns.end()) {}
  Columns(const char* name) : Columns({ColumnExpr(name)}) {}
  Columns(const std::string& name) : Columns({ColumnExpr(name)}) {}
  Columns(const Expr& expression) : Columns({ColumnExpr(expression)}) {}
  Columns(std::vector<Expr> expressions) : vector(std::move(expressions)) {}
  Columns(const std::vector<std::string>& names);
};

}  // namespace faro
