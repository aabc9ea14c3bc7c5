#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "faro/frame/column.hpp"

namespace faro::detail {

/// Some of a chunk's rows, as a bit for each. Logic on it takes 64 rows at a time, and no branch on any.
class RowSet {
 public:
  static RowSet all(std::size_t rows);
  static RowSet none(std::size_t rows) { return RowSet(rows); }
  /// Where a column is not null.
  static RowSet presentIn(const Column& column);
  /// Where a column of booleans is true.
  static RowSet trueIn(const Column& column);
  template <class Test>
  static RowSet where(std::size_t rows, const Test test) {
    Column flags(Type::boolean);
    flags.fill<bool>(rows, test);
    return trueIn(flags);
  }

  bool isAll() const;
  bool has(std::size_t row) const { return (words_[row / kWordBits] >> (row % kWordBits) & 1) != 0; }

  RowSet operator~() const;
  RowSet& operator&=(const RowSet& other);
  RowSet& operator|=(const RowSet& other);
  friend RowSet operator&(RowSet a, const RowSet& b) { return std::move(a &= b); }

  template <class Visit>
  [[gnu::always_inline]] void forEach(const Visit visit) const {
    for (std::size_t first = 0; std::uint64_t word : words_) {
      for (; word != 0; word &= word - 1) visit(first + std::countr_zero(word));
      first += kWordBits;
    }
  }

  /// Booleans that are true in these rows.
  Column toColumn() const;
  /// Makes a column's other rows null. Their cells must be zero or empty.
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
