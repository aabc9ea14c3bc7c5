#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "frame/expr/frame_fold.hpp"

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
  virtual void update(RowSpan groups, Vectors inputs) = 0;
  /// As `update`, where all the rows belong to group 0.
  virtual void updateOnly(std::size_t rows, Vectors inputs) { update(RowNumbers(rows), inputs); }
  /// Takes the states of another accumulator, which saw later rows.
  virtual void merge(RowSpan groups, Vectors states) = 0;
  /// Appends its states, which are valid until the next change.
  virtual void addStatesTo(std::vector<Vector>& columns) const = 0;
  virtual std::size_t bytes() const = 0;
};

using InputTypes = std::vector<Type>;

/// One kind of state, and the two ways to find it: for groups, and for the frames of a window.
struct AccumulatorKind {
  std::unique_ptr<GroupsAccumulator> (*forGroups)(const InputTypes&);
  std::unique_ptr<FrameFold> (*forFrames)(const InputTypes&);
};

// Each says what its states are.

/// A long. It has no input.
extern const AccumulatorKind kRowCount;
/// A long.
extern const AccumulatorKind kNullCount;
/// Two longs, for the total `low + 2^64 * high`. So only a total that does not fit is an error, whatever the order.
extern const AccumulatorKind kLongSum;
/// A double.
extern const AccumulatorKind kDoubleSum;
/// Of the input's type. It means nothing for a group that has only nulls.
extern const AccumulatorKind kMin;
extern const AccumulatorKind kMax;
/// The four doubles of a VarianceState.
extern const AccumulatorKind kVariance;
/// The input in the group's first row. It is not for frames.
extern const AccumulatorKind kFirstCell;

/// The six doubles of Comoments, for two inputs.
extern const AccumulatorKind kComoments;
/// These take a value and a key, and give both of one row whose key is not null. Of rows that tie, it is the first.
extern const AccumulatorKind kAtMinKey;
extern const AccumulatorKind kAtMaxKey;
/// The same, but the last of those with the greatest key.
extern const AccumulatorKind kLastAtMaxKey;
/// The input's lists, end to end.
extern const AccumulatorKind kConcatenation;

}  // namespace faro::detail
