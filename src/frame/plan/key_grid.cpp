#include "frame/plan/key_grid.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace faro::detail {
namespace {

constexpr int kMostBits = 20;
constexpr std::uint64_t kNever = std::numeric_limits<std::uint64_t>::max();
/// A grid is made only when enough rows have come to pay for it.
constexpr std::uint64_t kLeastRows = 2048;
constexpr std::uint64_t kCellsPerRow = 16;

template <class Visit>
void withIntegers(const Column& column, const Visit& visit) {
  withCell(column.type(), [&]<class Cell>(Cell) {
    if constexpr (std::is_integral_v<Cell>) visit(cellsOf<Cell>(column));
  });
}

}  // namespace

KeyGrid::KeyGrid(const KeyFormat& format, std::size_t mostBytes)
    : mostBits_(std::min<int>(kMostBits, std::bit_width(mostBytes / sizeof(std::uint32_t) / 2))),
      restsUntil_(kLeastRows) {
  for (const KeyPart& part : format.parts()) {
    if (part.type == Type::string || part.type == Type::float64) restsUntil_ = kNever;
    axes_.push_back({.nullable = part.nullable});
  }
  if (bits() > mostBits_) restsUntil_ = kNever;
}

bool KeyGrid::place(std::span<const ColumnPtr> keys, std::size_t rows) {
  rows_ += rows;
  if (rows_ < restsUntil_) return false;
  places_.assign(rows, 0);
  bool fits = true;
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    if (placeAlong(axes_[i], *keys[i])) continue;
    axes_[i].widenFor(*keys[i]);
    fits = false;
  }
  if (fits) {
    cells_.resize(std::size_t{1} << bits());
  } else {
    cells_ = PageVector<std::uint32_t>();
    restsUntil_ = bits() > mostBits_ ? kNever : (std::uint64_t{1} << bits()) / kCellsPerRow;
  }
  return fits;
}

void KeyGrid::clear() { std::ranges::fill(cells_, 0); }

bool KeyGrid::placeAlong(const Axis& axis, const Column& column) {
  std::uint64_t allOffsets = 0;
  withIntegers(column, [&](const auto valueAt) {
    const auto append = [&, places = std::span(places_), origin = axis.origin, bits = axis.bits,
                         nullable = int{axis.nullable}](const auto isThere) {
      std::uint64_t all = 0;
      for (std::size_t row = 0; row < places.size(); ++row) {
        const std::uint64_t there = isThere(row);
        const std::uint64_t offset = (std::int64_t{valueAt(row)} - origin) & -there;
        all |= offset;
        places[row] = (places[row] << (bits + nullable)) | static_cast<std::uint32_t>(offset) |
                      (static_cast<std::uint32_t>(there ^ 1) << bits);
      }
      allOffsets = all;
    };
    if (axis.nullable && column.hasNulls()) {
      append([present = column.validity()](std::size_t row) { return present[row / 8] >> (row % 8) & 1; });
    } else {
      append([](std::size_t /*row*/) { return 1; });
    }
  });
  return allOffsets >> axis.bits == 0;
}

// An axis at least doubles, so that keys which drift widen it only a few times.
void KeyGrid::Axis::widenFor(const Column& column) {
  const int leastBits = seen ? bits + 1 : 0;
  auto [least, most] =
      seen.value_or(std::pair(std::numeric_limits<std::int64_t>::max(), std::numeric_limits<std::int64_t>::min()));
  withIntegers(column, [&, &low = least, &high = most](const auto valueAt) {
    for (std::size_t row = 0; row < column.size(); ++row) {
      if (column.isNull(row)) continue;
      low = std::min<std::int64_t>(low, valueAt(row));
      high = std::max<std::int64_t>(high, valueAt(row));
    }
  });
  seen = {least, most};
  const std::uint64_t span = static_cast<std::uint64_t>(most) - least;
  bits = std::clamp<int>(std::bit_width(span), leastBits, kMostBits + 1);
  origin = least - (((std::uint64_t{1} << bits) - 1 - span) / 2);
}

int KeyGrid::bits() const {
  int total = 0;
  for (const Axis& axis : axes_) total += axis.bits + int{axis.nullable};
  return total;
}

}  // namespace faro::detail
