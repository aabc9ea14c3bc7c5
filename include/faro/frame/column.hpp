#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "faro/core/bytes.hpp"
#include "faro/frame/value.hpp"

namespace faro::detail {

/// A ulong's cell is the long that is 2^63 less. So the two sort alike, and share every kernel that only compares,
/// hashes or moves cells.
inline constexpr std::uint64_t kUnsignedBias = std::uint64_t{1} << 63;
inline std::int64_t cellOfUnsigned(std::uint64_t value) noexcept {
  return static_cast<std::int64_t>(value ^ kUnsignedBias);
}
inline std::uint64_t unsignedIn(std::int64_t cell) noexcept { return static_cast<std::uint64_t>(cell) ^ kUnsignedBias; }

/// The cell of a decimal is its digits: as a long, or in 16 bytes if it is wide.
constexpr bool isWideDecimal(Type type) { return isDecimal(type) && precisionOf(type) > 18; }

/// Whether its cells are strings of bytes. Those of a list are its elements, end to end.
constexpr bool hasBytes(Type type) {
  return type == Type::string || type == Type::binary || isWideDecimal(type) || isList(type);
}

/// Calls `visit` with a value of the C++ type in which a column of `type` holds its cells.
template <class Visit>
decltype(auto) withCell(Type type, const Visit& visit) {
  switch (hasBytes(type) ? Type::string : type) {
    case Type::boolean: return visit(bool{});
    case Type::float64: return visit(double{});
    case Type::string: return visit(std::string_view{});
    case Type::date: return visit(std::int32_t{});
    default: return visit(std::int64_t{});
  }
}

/// Cells in Apache Arrow's layout: a validity bitmap if there are nulls, bits for booleans, and 64-bit offsets
/// into one buffer for strings.
class Column {
 public:
  explicit Column(Type type, std::size_t expected = 0);

  Type type() const { return type_; }
  std::size_t size() const { return size_; }
  bool hasNulls() const { return !validity_.empty(); }
  bool isNull(std::size_t row) const { return hasNulls() && !bitAt(validity_, row); }

  /// A null's cell is zero or empty.
  template <class Cell>
  Cell get(std::size_t row) const {
    if constexpr (std::is_same_v<Cell, bool>) {
      return bitAt(values_, row);
    } else if constexpr (std::is_same_v<Cell, std::string_view>) {
      return {cells<char>() + offsets()[row], cells<char>() + offsets()[row + 1]};
    } else {
      return cells<Cell>()[row];
    }
  }
  Value value(std::size_t row) const;

  template <class Cell>
  void push(Cell cell) {
    if (size_ % 8 == 0 && hasNulls()) *validity_.extend(1) = -1;
    if constexpr (std::is_same_v<Cell, bool>) {
      if (size_ % 8 == 0) *values_.extend(1) = 0;
      values_.data()[size_ / 8] |= static_cast<char>(int{cell} << (size_ % 8));
    } else if constexpr (std::is_same_v<Cell, std::string_view>) {
      values_.append(cell);
      storeRaw<std::int64_t>(offsets_.extend(sizeof(std::int64_t)), static_cast<std::int64_t>(values_.size()));
    } else {
      storeRaw(values_.extend(sizeof cell), cell);
    }
    ++size_;
  }
  void pushNull();
  void pushValue(const Value& value);

  /// For numbers, dates and timestamps.
  template <class Cell>
  Cell* cells() const {
    return reinterpret_cast<Cell*>(borrowed_.empty() ? values_.data() : const_cast<char*>(borrowed_.data()));
  }
  /// Gives an empty column of numbers, dates or timestamps cells that stay where they are, until it copies them.
  template <class Cell>
  void borrow(std::span<const Cell> cells) {
    size_ = cells.size();
    borrowed_ = {reinterpret_cast<const char*>(cells.data()), cells.size_bytes()};
  }
  /// As `borrow`, for strings. Their text must have the slack of a Bytes. Gives where to write the end of each.
  std::int64_t* borrowText(std::size_t count, std::string_view text) {
    size_ = count;
    borrowed_ = text;
    return reinterpret_cast<std::int64_t*>(offsets_.extend(count * sizeof(std::int64_t)));
  }
  void copyBorrowed() { values_.append(std::exchange(borrowed_, {})); }
  /// Gives an empty column of numbers, dates or timestamps `count` cells for the caller to fill.
  template <class Cell>
  Cell* allocate(std::size_t count) {
    size_ = count;
    return reinterpret_cast<Cell*>(values_.reset(count * sizeof(Cell)));
  }
  /// Gives an empty column the cells `cellAt(row)`. Strings must have the slack of a Bytes.
  template <class Cell, class CellAt>
  [[gnu::always_inline]] void fill(std::size_t count, const CellAt cellAt) {
    if constexpr (std::is_same_v<Cell, bool>) {
      size_ = count;
      char* const to = values_.reset((count + 7) / 8);
      const auto bitsFrom = [&](std::size_t first, std::size_t length) {
        unsigned bits = 0;
#pragma GCC unroll 8
        for (std::size_t bit = 0; bit < length; ++bit) bits |= static_cast<unsigned>(cellAt(first + bit)) << bit;
        return static_cast<char>(bits);
      };
      for (std::size_t byte = 0; byte < count / 8; ++byte) to[byte] = bitsFrom(8 * byte, 8);
      if (count % 8 != 0) to[count / 8] = bitsFrom(count / 8 * 8, count % 8);
    } else if constexpr (std::is_same_v<Cell, std::string_view>) {
      std::size_t bytes = 0;
      std::size_t allSizes = 0;
      for (std::size_t row = 0; row < count; ++row) {
        bytes += cellAt(row).size();
        allSizes |= cellAt(row).size();
      }
      const auto copyWith = [&](const auto copy) {
        fillText(count, bytes, [cellAt, copy](std::size_t row, char* to) {
          const std::string_view text = cellAt(row);
          copy(to, text);
          return text.size();
        });
      };
      if (allSizes < kTextPadding) {
        copyWith([](char* to, Cell text) { Bytes::copyPart<kTextPadding>(to, text); });
      } else {
        copyWith([](char* to, Cell text) { Bytes::copyPart(to, text); });
      }
    } else {
      Cell* const to = allocate<Cell>(count);
#pragma GCC unroll 4
      for (std::size_t row = 0; row < count; ++row) to[row] = cellAt(row);
    }
  }
  /// Gives an empty column of strings the cells that `write(row, to)` writes and returns the sizes of.
  template <class Write>
  void fillText(std::size_t count, std::size_t mostBytes, Write write) {
    size_ = count;
    auto* ends = reinterpret_cast<std::int64_t*>(offsets_.extend(count * sizeof(std::int64_t)));
    char* const text = values_.reset(mostBytes + 1);  // so that even no text has a buffer, and its slack
    std::size_t used = 0;
    for (std::size_t row = 0; row < count; ++row)
      ends[row] = static_cast<std::int64_t>(used += write(row, text + used));
    values_.truncate(used);
  }
  /// Gives an empty column of strings the cells that `write(row, text)` appends.
  template <class Write>
  void writeTexts(std::size_t count, const Write write) {
    size_ = count;
    auto* ends = reinterpret_cast<std::int64_t*>(offsets_.extend(count * sizeof(std::int64_t)));
    values_.reset(count * sizeof(std::int64_t));
    values_.clear();
    for (std::size_t row = 0; row < count; ++row) {
      write(row, values_);
      ends[row] = static_cast<std::int64_t>(values_.size());
    }
  }
  /// Gives an empty column of booleans a bit for each cell.
  void setBooleans(std::size_t count, std::string_view bits);
  /// All the strings, end to end.
  std::string_view text() const {
    return hasBytes(type_) ? std::string_view(cells<char>(), offsets()[size_]) : std::string_view();
  }
  /// Where each string starts in the text, and then where the last ends.
  const std::int64_t* offsets() const { return reinterpret_cast<const std::int64_t*>(offsets_.data()); }
  /// The cell must be zero or empty.
  void setNull(std::size_t row);
  /// A bit for each cell, which is 0 for a null. It is there only if the column `hasNulls`.
  const char* validity() const { return validity_.data(); }
  void setValidity(std::string_view bits);

  /// Adds all the cells of a column of the same type.
  void append(const Column& other);
  /// Empties it, and keeps its memory.
  void clear();
  std::size_t bytes() const { return values_.size() + borrowed_.size() + offsets_.size() + validity_.size(); }

 private:
  static bool bitAt(const Bytes& bits, std::size_t row) { return ((bits.data()[row / 8] >> (row % 8)) & 1) != 0; }

  Type type_;
  std::size_t size_ = 0;
  Bytes validity_;
  Bytes values_;
  Bytes offsets_;
  std::string_view borrowed_;  // in place of `values_`
};

/// A function that gives a row's cell. It holds the cells' address itself, since a loop could not know that its stores
/// leave the column alone. Even an empty string has the slack of a Bytes.
template <class Cell>
auto cellsOf(const Column& column) {
  if constexpr (std::is_same_v<Cell, bool>) {
    return [bits = column.cells<std::uint8_t>()](std::size_t row) { return (bits[row / 8] >> (row % 8) & 1) != 0; };
  } else if constexpr (std::is_same_v<Cell, std::string_view>) {
    static constexpr std::array<char, Bytes::kSlack> kNoText{};
    return [text = column.text().empty() ? kNoText.data() : column.text().data(),
            offsets = column.offsets()](std::size_t row) { return Cell(text + offsets[row], text + offsets[row + 1]); };
  } else {
    return [cells = column.cells<Cell>()](std::size_t row) { return cells[row]; };
  }
}

using ColumnPtr = std::shared_ptr<const Column>;

inline ColumnPtr share(Column column) { return std::make_shared<const Column>(std::move(column)); }

}  // namespace faro::detail
