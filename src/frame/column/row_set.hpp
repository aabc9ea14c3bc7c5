#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/vectorised.hpp"
#include "faro/frame/column.hpp"

namespace faro::detail {

using RowNumbers = std::vector<std::uint32_t>;

/// A bitmap over a chunk's rows, used for validity and for the results of predicates. AND, OR and NOT take 64 rows at a
/// time, without branching on the bits.
class RowSet {
 public:
  static RowSet all(std::size_t rows);
  static RowSet none(std::size_t rows) { return RowSet(rows); }
  /// The rows that are not null: a copy of the column's validity bitmap.
  static RowSet presentIn(const Column& column);
  /// The same for rows [first, first + rows), renumbered from 0.
  static RowSet presentIn(const Column& column, std::size_t first, std::size_t rows);
  /// Copies a bitmap that starts at bit `first` of `bits`.
  static RowSet ofBits(const void* bits, std::size_t first, std::size_t rows);
  /// A gather from a bitmap of whole 32-bit words: row i is in the set if bit `places[i]` is 1.
  static RowSet ofBitsAt(const void* bits, std::span<const std::uint32_t> places);
  /// Where a column of booleans is true.
  static RowSet trueIn(const Column& column);
  template <class Test>
  static RowSet where(std::size_t rows, const Test test) {
    RowSet set(rows);
    withBestInstructions([rows, test, words = set.words_.data()](const auto search) {
      for (std::size_t first = 0; first < rows; first += kWordBits) {
        // A loop that gives bytes can be vectorised, and one that gives bits cannot.
        std::array<char, kWordBits> flags{};
        const std::size_t count = std::min(kWordBits, rows - first);
        for (std::size_t i = 0; i < count; ++i) flags[i] = static_cast<char>(test(first + i));
        words[first / kWordBits] = search(flags.data(), 1);
      }
    });
    return set;
  }

  bool isAll() const;
  std::size_t count() const;
  /// The set as a selection vector: its row numbers, ascending.
  RowNumbers numbers() const;
  bool has(std::size_t row) const { return (words_[row / kWordBits] >> (row % kWordBits) & 1) != 0; }

  void remove(std::size_t row) { words_[row / kWordBits] &= ~(std::uint64_t{1} << (row % kWordBits)); }

  RowSet operator~() const;
  RowSet& operator&=(const RowSet& other);
  RowSet& operator|=(const RowSet& other);
  friend RowSet operator&(RowSet a, const RowSet& b) { return std::move(a &= b); }

  template <class Visit>
  [[gnu::always_inline]] void forEach(Visit visit) const {
    for (std::size_t first = 0; std::uint64_t word : words_) {
      for (; word != 0; word &= word - 1) visit(first + std::countr_zero(word));
      first += kWordBits;
    }
  }

  /// Sets `to[row] = from[row]` for each row in the set.
  template <class Cell>
  void copy(const Cell* from, Cell* to) const {
    vectorised([=, words = words_.data(), rows = rows_] {
      for (std::size_t first = 0; first < rows; first += kWordBits) {
        const std::uint64_t word = words[first / kWordBits];
        const std::size_t count = word == 0 ? 0 : std::min(kWordBits, rows - first);
        for (std::size_t i = 0; i < count; ++i) {
          const std::array choices = {to[first + i], from[first + i]};
          to[first + i] = (word >> i & 1) != 0 ? choices[1] : choices[0];
        }
      }
    });
  }

  /// A boolean column that is true for the rows in the set.
  Column toColumn() const;
  /// Makes this set the column's validity bitmap. The cells of the other rows must already be zero or empty.
  void markPresent(Column& column) const;

 private:
  static constexpr std::size_t kWordBits = 64;

  explicit RowSet(std::size_t rows) : words_((rows + kWordBits - 1) / kWordBits), rows_(rows) {}
  RowSet(std::size_t rows, const char* bits);
  std::string_view bits() const { return {reinterpret_cast<const char*>(words_.data()), (rows_ + 7) / 8}; }
  void clearTail();

  std::vector<std::uint64_t> words_;
  std::size_t rows_;
};

}  // namespace faro::detail
