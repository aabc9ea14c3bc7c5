#pragma once

namespace faro::detail {

/// Which rows a join gives: pairs that match, rows of either side that match nothing, and left rows that match
/// anything.
struct JoinKind {
  bool matches = false;
  bool loneLeft = false;
  bool loneRight = false;
  bool matchedLeft = false;  ///< each once, as in a semi join. Only frames have it

  bool operator==(const JoinKind&) const = default;
  /// Of the left side, which is 0, or of the right.
  constexpr bool keepsLone(int side) const { return side == 0 ? loneLeft : loneRight; }
  constexpr JoinKind mirrored() const { return {.matches = matches, .loneLeft = loneRight, .loneRight = loneLeft}; }
};

inline constexpr JoinKind kInnerJoin{.matches = true};
inline constexpr JoinKind kLeftJoin{.matches = true, .loneLeft = true};
inline constexpr JoinKind kRightJoin{.matches = true, .loneRight = true};
inline constexpr JoinKind kFullJoin{.matches = true, .loneLeft = true, .loneRight = true};
inline constexpr JoinKind kAntiJoin{.loneLeft = true};
inline constexpr JoinKind kSemiJoin{.matchedLeft = true};

}  // namespace faro::detail
