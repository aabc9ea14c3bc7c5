#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "faro/frame/column.hpp"
#include "store/pin.hpp"

namespace faro::detail {

/// The values of a column of strings, or of a grid's coordinate: a null, and then each value once, in order. It is the
/// same on every rank, so its codes can be shuffled, compared and sorted in place of the values.
struct Dictionary {
  /// Strings that are longer are left as they are, so that a chunk of codes never decodes to a huge one.
  static constexpr std::size_t kMaxStringBytes = 512;

  ColumnPtr values;
  std::vector<std::uint64_t> hashes;
  std::size_t longestText = 0;
  Pin pin;
};

using DictionaryPtr = std::shared_ptr<const Dictionary>;

/// Plans are made before caches are filled, so they hold the place where a dictionary may come to be.
using FutureDictionary = std::shared_ptr<DictionaryPtr>;

}  // namespace faro::detail
