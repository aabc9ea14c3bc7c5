#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "frame/column/codes.hpp"
#include "frame/column/copying.hpp"
#include "frame/column/dictionary.hpp"
#include "frame/column/row_set.hpp"

namespace faro::detail {

/// A selection vector: the rows to take, which may repeat.
using Selection = std::shared_ptr<const RowNumbers>;

inline Selection selectionOf(RowNumbers rows) { return std::make_shared<const RowNumbers>(std::move(rows)); }

enum class Encoding : std::uint8_t {
  flat,
  constant,
  packed,      ///< integers, booleans or times: `base + code`
  dictionary,  ///< a row of the dictionary
  floats,      ///< doubles that 32 bits hold exactly, and no nulls
};

/// What a vector's codes stand for. Where they are packed or from a dictionary, the code 0 is a null.
struct Coding {
  Encoding encoding = Encoding::flat;
  bool mayHaveNulls = false;
  std::uint32_t limit = 0;  ///< all codes are below it
  std::uint64_t base = 0;
  DictionaryPtr dictionary{};

  /// What the packed code 1 stands for.
  std::int64_t least() const { return static_cast<std::int64_t>(base + 1); }
};

/// A column of a chunk, in whatever encoding it came. Copies share the cells.
///
/// Taking rows only notes which. They are copied when the vector is first read, and stay encoded even then, so a column
/// that passes through filters and joins is copied once at most. Formulas read `flat()`.
class Vector {
 public:
  Vector() = default;
  Vector(ColumnPtr column) : type_(column->type()), size_(column->size()), column_(std::move(column)) {}
  Vector(Type type, std::size_t size, Codes codes, Coding coding)
      : type_(type), size_(size), coding_(std::move(coding)), codes_(std::move(codes)) {}
  /// The only cell of `one`, `size` times.
  static Vector constant(ColumnPtr one, std::size_t size);

  Type type() const { return type_; }
  std::size_t size() const { return size_; }
  Encoding encoding() const { return coding_.encoding; }
  const Coding& coding() const { return coding_; }
  /// Whether rows are equal just when their codes are, and sort as those do.
  bool isCoded() const { return encoding() == Encoding::packed || encoding() == Encoding::dictionary; }
  bool mayHaveNulls() const { return column_ ? column_->hasNulls() : coding_.mayHaveNulls; }

  /// Unless it is flat or constant.
  const Codes& codes() const;
  /// For a constant.
  const ColumnPtr& only() const { return column_; }
  const ColumnPtr& flat() const;
  RowSet present() const;
  /// The size of its longest string, or a bound on that.
  std::size_t longestText() const;

  /// In the narrowest encoding that needs no dictionary.
  Vector narrowed() const;
  /// It borrows this vector's cells.
  Vector slice(std::size_t first, std::size_t count) const;
  /// As scatterRows.
  Vector scattered(RowSpan places) const;
  Vector take(const Selection& rows) const;
  Vector withoutNulls() const { return mayHaveNulls() ? take(selectionOf(present().numbers())) : *this; }

  /// The rows that are noted but not copied yet, if any.
  const Selection& pending() const { return pending_; }
  /// As `take`, for rows that are numbered as they were before `pending()`.
  Vector withPending(Selection rows) const;

 private:
  void settle() const;

  Type type_ = Type::int64;
  std::size_t size_ = 0;
  Coding coding_;
  mutable Codes codes_;
  mutable ColumnPtr column_;
  mutable Selection pending_;
  mutable ColumnPtr decoded_;
};

/// Calls `visit` with a function that gives a row's string, and copies none from a dictionary.
template <class Visit>
void withTexts(const Vector& vector, const Visit& visit) {
  if (vector.encoding() != Encoding::dictionary) {
    visit(cellsOf<std::string_view>(*vector.flat()));
    return;
  }
  vector.codes().visit([&](const auto* codes) {
    visit([codes, textAt = cellsOf<std::string_view>(*vector.coding().dictionary->values)](std::size_t row) {
      return textAt(codes[row]);
    });
  });
}

}  // namespace faro::detail
