#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "frame/csv/dialect.hpp"
#include "frame/expr/bind.hpp"

namespace faro::detail {

class CsvScanner;

/// How to read a column's cells.
struct Reading : Slot {
  char point = '.';
  bool dayFirst = false;
  bool mayHoldNumbers = false;  ///< its type was inferred, and some cell starts as a number does
};

/// A cell without its quotes.
struct CsvCell {
  std::string_view text;
  bool quoted = false;  ///< in a file where that means something

  /// The text may be in `spare`.
  static CsvCell of(std::string_view raw, const Dialect& dialect, std::string& spare);

  bool isNull(const CsvOptions& options) const;
  /// Whether it is null in a column that is not text, as NA is.
  bool isMissing() const;
};

/// What a column's cells show about its type. The order in which they are seen does not matter.
struct Evidence {
  std::uint32_t facts = 0;

  void observe(CsvCell cell, const Dialect& dialect, const CsvOptions& options);
  /// Observes one cell of each of the scanner's rows.
  void observe(const CsvScanner& scanner, std::size_t cell, const CsvOptions& options);

  bool hasValues() const;
  /// Whether a cell is plainly no number, boolean or date.
  bool provesText() const;
  /// Whether the cells look like numbers, booleans or dates, and are not all quoted.
  bool mayBeTyped() const;
  /// Whether a cell is like 1.234 or 1,234, whose value depends on the decimal mark.
  bool dependsOnPoint() const;
  /// The decimal mark that the cells prove, or 0.
  char point() const;
  /// The type that loses nothing, unless one is given. Throws if the cells can be read in two ways.
  Reading decide(const Dialect& dialect, const CsvOptions& options, std::optional<Type> given = {}) const;
};

}  // namespace faro::detail
