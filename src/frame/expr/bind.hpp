#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "faro/frame/column.hpp"
#include "faro/frame/expr.hpp"
#include "frame/row_set.hpp"

// Turns expressions into functions of whole chunks.

namespace faro::detail {

/// What is known of a column before any of it is read.
struct Slot {
  Type type = Type::string;
  bool nullable = true;
  bool onlyNulls = false;  ///< so its type is a mere default, and gives way to any other

  bool operator==(const Slot&) const = default;
};

/// For each column, nothing unless the query uses it.
using Slots = std::vector<std::optional<Slot>>;
/// For each column, whether the query uses it.
using Needs = std::vector<bool>;

/// The rows to evaluate. The others must not fail, as in `when(z != 0, x / z)`, and their results mean nothing.
struct Scope {
  const Chunk& chunk;
  const RowSet* chosen = nullptr;

  RowSet wanted() const { return chosen != nullptr ? *chosen : RowSet::all(chunk.rows); }
};

struct Bound : Slot {
  std::function<ColumnPtr(const Scope&)> evaluate{};
  std::optional<Value> constant{};
  std::optional<std::size_t> column{};  ///< if it just reads one

  bool isAlwaysNull() const { return onlyNulls || (constant && constant->index() == 0); }
  /// Null unless it is a constant of that type.
  template <class T>
  const T* constantOf() const {
    return constant ? std::get_if<T>(&*constant) : nullptr;
  }
  ColumnPtr operator()(const Chunk& chunk) const { return evaluate({chunk}); }
};

bool isAggregate(const Expr& expression);
bool hasAggregate(const Expr& expression);

/// Marks the columns that an expression reads. Throws if it names a column or a function that does not exist.
void addNeeds(const Expr& expression, const std::vector<std::string>& names, Needs& needs);

Bound bindExpr(const Expr& expression, const std::vector<std::string>& names, const Slots& slots);
Bound boundColumn(std::size_t index, Slot slot);
Bound boundConstant(const Value& value);
/// Calls a function by its SQL name.
Bound boundCall(const std::string& function, std::vector<Bound> arguments);

Bound castTo(Type type, const Bound& operand);
/// Casts them all to the one type that can hold each, or throws.
void unify(std::vector<Bound*> operands);
/// Casts text to a number, and refuses what is not one.
Bound asNumber(const Bound& operand);
/// As asNumber, and drops any fraction.
Bound asWhole(const Bound& operand);
Bound asCondition(const Bound& operand);

}  // namespace faro::detail
