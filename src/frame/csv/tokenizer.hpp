#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/byte_search.hpp"
#include "faro/core/bytes.hpp"
#include "frame/csv/dialect.hpp"

namespace faro::detail {

/// Finds where cells start. A quote opens a quoted cell only at the cell's start, and elsewhere is plain text.
///
/// The text must start a line, have a newline just before it, and be followed by kPadding zero bytes.
class Tokenizer {
 public:
  static constexpr std::size_t kPadding = kSearchWindow;

  explicit Tokenizer(const Dialect& dialect)
      : delimiter_(dialect.delimiter), newline_(dialect.newline), skipsSpace_(dialect.skipsSpace) {}

  /// Whether the text ends inside quotes, given whether it starts inside them.
  bool endsInside(std::string_view text, bool inside);
  void scan(std::string_view text, bool inside);

  /// Where the first closing quote is that has text straight after it, or past the end.
  std::size_t strayQuote() const { return strayAt_ != nullptr ? strayAt_ - text_ : std::string_view::npos; }
  /// Whether any text that it has scanned had a quote.
  bool sawQuotes() const { return sawQuotes_; }
  /// The cells of whole records.
  std::size_t cells() const { return cells_; }
  std::size_t records() const { return records_; }
  /// For `cell == cells()`, the end of the last record.
  std::size_t startOf(std::size_t cell) const { return starts_[cell]; }
  bool startsRecord(std::size_t cell) const { return text_[std::ptrdiff_t{starts_[cell]} - 1] == newline_; }
  std::size_t nextRecord(std::size_t cell) const {
    while (!startsRecord(++cell)) {
    }
    return cell;
  }

  /// One cell of each of some rows. It is small, so that a loop can keep a copy in registers.
  struct CellsOfRows {
    const char* text;
    const std::uint32_t* starts;
    const std::uint32_t* rows;
    bool needsTrimming;
    bool last;
    bool skipsSpace;

    /// With its quotes.
    std::string_view operator[](std::size_t row) const {
      std::string_view cell(text + starts[rows[row]], starts[rows[row] + 1] - starts[rows[row]] - 1);
      if (!needsTrimming) return cell;
      if (last && cell.ends_with('\r')) cell.remove_suffix(1);
      while (skipsSpace && cell.starts_with(' ')) cell.remove_prefix(1);
      return cell;
    }
  };
  /// `rows` are the rows' first cells.
  CellsOfRows cellsOf(const std::uint32_t* rows, std::size_t cell, bool last) const {
    return {.text = text_,
            .starts = starts_ + cell,
            .rows = rows,
            .needsTrimming = last || skipsSpace_,
            .last = last,
            .skipsSpace = skipsSpace_};
  }
  std::string_view raw(std::size_t cell, bool last) const {
    const std::uint32_t origin = 0;
    return cellsOf(&origin, cell, last)[0];
  }

 private:
  template <class Find>
  std::uint64_t quotedBits(const char* window, std::uint64_t quotes, const Find& find);
  std::uint64_t quotedBitsOneByOne(const char* window, std::uint64_t quotes);
  bool opensAt(const char* quote) const;

  char delimiter_;
  char newline_;
  bool skipsSpace_;
  bool inside_ = false;
  bool sawQuotes_ = false;
  const char* closedAt_ = nullptr;
  const char* strayAt_ = nullptr;
  const char* text_ = nullptr;
  Bytes buffer_;
  const std::uint32_t* starts_ = nullptr;
  std::size_t cells_ = 0;
  std::size_t records_ = 0;
};

inline bool isQuoted(std::string_view raw) { return raw.starts_with('"'); }

/// What is between a quoted cell's quotes, in `spare` if any had to be undoubled. Throws if text follows them.
std::string_view unquoted(std::string_view raw, std::string& spare);

}  // namespace faro::detail
