#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "frame/csv/dialect.hpp"
#include "frame/expr/bind.hpp"

namespace faro::detail {

class CsvScanner;

/// How to parse a column's cells: the type, the decimal mark and the order of day and month.
struct Reading : Slot {
  char point = '.';
  bool dayFirst = false;
  bool mayHoldNumbers = false;  ///< the type was inferred, and some cell starts like a number
};

/// A cell without its quotes.
struct CsvCell {
  std::string_view text;
  bool quoted = false;  ///< set only if the dialect uses quotes to mark text
  char point = 0;       ///< the dialect's decimal mark

  /// Unquotes a raw cell. The result may point into `spare`.
  static CsvCell of(std::string_view raw, const Dialect& dialect, std::string& spare);

  bool isNull(const CsvOptions& options) const;
  /// Whether the cell is a marker such as NA, which is a null in any column but a text one.
  bool isMissing() const;
};

/// Type inference: the facts that a column's cells reveal about its type, as bits. The order of cells does not matter.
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
  /// Chooses a type that holds every cell without loss, unless one is `given`. Throws if the cells are ambiguous.
  Reading decide(const Dialect& dialect, const CsvOptions& options, std::optional<Type> given = {}) const;
};

}  // namespace faro::detail
