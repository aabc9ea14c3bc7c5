#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "faro/core/pages.hpp"
#include "faro/record/hash.hpp"
#include "frame/column/chunk.hpp"

// Hashes of keys. They depend on values alone, and never on how those are encoded.

namespace faro::detail {

using Hashes = PageVector<std::uint64_t>;

/// What a null counts as. It is no double's word, and an unlikely long.
inline constexpr std::uint64_t kNullWord = 0x7ff4'5bd1'e995'3c6e;

/// A number's bits, which are the same for equal numbers, or a string's hash.
template <class Cell>
std::uint64_t wordOf(Cell cell) {
  if constexpr (std::is_same_v<Cell, std::string_view>) {
    return hashOfPadded(cell);
  } else if constexpr (std::is_same_v<Cell, double>) {
    // As `canonical`, in a form that can be vectorised.
    const auto bits = std::bit_cast<std::uint64_t>(cell + 0.0);
    return std::isnan(cell) ? std::bit_cast<std::uint64_t>(std::numeric_limits<double>::quiet_NaN()) : bits;
  } else {
    return static_cast<std::uint64_t>(cell);
  }
}

/// A hash for each row of the keys. For a single key that is not a string, different words have different hashes.
void hashRows(const Chunk& keys, Hashes& hashes);
/// Of a single key that is null.
std::uint64_t hashOfNull();

}  // namespace faro::detail
