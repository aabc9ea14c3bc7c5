#pragma once

#include "frame/keys/sorting.hpp"

namespace faro::detail {

/// An order key as a number that rises along the window. It is so wide that no distance makes it overflow.
__extension__ using RangeKey = __int128;

/// How a window's only order key becomes RangeKeys.
class RangeScale {
 public:
  RangeScale(Type type, SortOrder order) : type_(type), order_(order) {}

  /// In the units of the key's cells. Throws if the offset does not suit the key.
  long double distanceOf(const Value& offset) const;
  std::vector<RangeKey> keysOf(const Column& column) const;
  /// Makes each key the least one that is so far after it or, for `isEnd`, further than that. A null is at no distance
  /// from other nulls, and beyond any from values.
  void shift(std::span<RangeKey> keys, long double distance, bool isEnd) const;

 private:
  Type type_;
  SortOrder order_;
};

}  // namespace faro::detail
