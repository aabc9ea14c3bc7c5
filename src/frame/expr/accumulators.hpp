#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "frame/column/chunk.hpp"

// What aggregates are made of. An accumulator keeps some state for each group, and takes a whole column at a time.

namespace faro::detail {

class GroupsAccumulator {
 public:
  GroupsAccumulator() = default;
  GroupsAccumulator(const GroupsAccumulator&) = delete;
  virtual ~GroupsAccumulator() = default;

  /// New groups start as if they had no rows.
  virtual void resize(std::size_t groups) = 0;
  /// Row i belongs to `groups[i]`.
  virtual void update(RowSpan groups, const Vector& input) = 0;
  /// As `update`, where all the rows belong to group 0.
  virtual void updateOnly(std::size_t rows, const Vector& input) { update(RowNumbers(rows), input); }
  /// Takes the states of another accumulator, which saw later rows.
  virtual void merge(RowSpan groups, Vectors states) = 0;
  /// Appends its states, which are valid until the next change.
  virtual void addStatesTo(std::vector<Vector>& columns) const = 0;
  virtual std::size_t bytes() const = 0;
};

using MakeAccumulator = std::unique_ptr<GroupsAccumulator> (*)(Type input);

// Each says what its states are.

/// A long. It has no input.
std::unique_ptr<GroupsAccumulator> countRows(Type input);
/// A long.
std::unique_ptr<GroupsAccumulator> countNulls(Type input);
/// Two longs, for the total `low + 2^64 * high`. So only a total that does not fit is an error, whatever the order.
std::unique_ptr<GroupsAccumulator> sumLongs(Type input);
/// A double.
std::unique_ptr<GroupsAccumulator> sumDoubles(Type input);
/// Of the input's type. It means nothing for a group that has only nulls.
std::unique_ptr<GroupsAccumulator> findMin(Type input);
std::unique_ptr<GroupsAccumulator> findMax(Type input);
/// The four doubles of a VarianceState.
std::unique_ptr<GroupsAccumulator> trackVariance(Type input);
/// The input in the group's first row.
std::unique_ptr<GroupsAccumulator> keepFirst(Type input);

}  // namespace faro::detail
