#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "faro/frame/column.hpp"
#include "faro/frame/expr.hpp"
#include "frame/row_set.hpp"

// Turns expressions into functions of whole chunks.

namespace faro::detail {

class FileColumn;

/// What is known of a column before any of it is read.
struct Slot {
  Type type = Type::string;
  bool nullable = true;
  bool onlyNulls = false;  ///< so its type is a mere default, and gives way to any other
  /// The columns of text files that its cells come from.
  std::vector<std::shared_ptr<FileColumn>> origins{};
  bool isAltered = false;  ///< a function or a cast has made its cells of theirs

  /// For a column whose cells may also come from `other`.
  void addOrigins(const Slot& other);
  bool operator==(const Slot& other) const {
    return type == other.type && nullable == other.nullable && onlyNulls == other.onlyNulls;
  }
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

/// Collective. Throws if one of the keys comes from a file's column of numbers that a few cells have turned into text.
void checkOrder(const std::vector<Bound>& keys);

Bound castTo(Type type, const Bound& operand);
/// Casts them all to the one type that can hold each, or throws.
void unify(std::vector<Bound*> operands);
/// Casts text to a number, and refuses what is not one.
Bound asNumber(const Bound& operand);
/// As asNumber, and drops any fraction.
Bound asWhole(const Bound& operand);
Bound asCondition(const Bound& operand);

}  // namespace faro::detail
