#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "faro/core/pages.hpp"
#include "frame/plan/packing.hpp"

namespace faro::detail {

/// A cell for each possible key, if the keys are integers from narrow ranges, as months, codes and flags are. Finding
/// it takes no packing and no hashing. The cells are a cache: any of them may go back to 0 when a chunk is placed.
class KeyGrid {
 public:
  KeyGrid(const KeyFormat& format, std::size_t mostBytes);

  /// Finds the cells of a chunk's keys, and returns whether it could.
  bool place(std::span<const ColumnPtr> keys, std::size_t rows);
  /// A function that gives the cell of a row of that chunk.
  auto cells() {
    return [cells = cells_.data(), places = places_.data()](std::size_t row) -> std::uint32_t& {
      return cells[places[row]];
    };
  }
  void clear();

 private:
  /// It has the 2^bits values from `origin` on. Null takes one more bit.
  struct Axis {
    bool nullable = false;
    std::uint64_t origin = 0;
    int bits = 0;
    std::optional<std::pair<std::int64_t, std::int64_t>> seen{};

    void widenFor(const Column& column);
  };

  /// Appends the column's bits to each row's place, and returns whether they fit the axis.
  bool placeAlong(const Axis& axis, const Column& column);
  int bits() const;

  std::vector<Axis> axes_;
  int mostBits_;
  std::uint64_t rows_ = 0;
  std::uint64_t restsUntil_;
  std::vector<std::uint32_t> places_;
  PageVector<std::uint32_t> cells_;
};

}  // namespace faro::detail
