#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "faro/exec/node.hpp"

namespace faro::detail {

/// The ways in which a column's numbers write their decimals.
struct DecimalStyles {
  void add(const DecimalStyles& other) {
    lengths |= other.lengths;
    hasTrailingZero |= other.hasTrailingZero;
    hasPointZero |= other.hasPointZero;
    hasTooManyDigits |= other.hasTooManyDigits;
  }

  /// Whether two cells could have other decimals and the same value, as 100.1 and 100.10 have.
  bool mayCollide() const {
    const bool hasWholes = (lengths & 1) != 0;
    return hasTooManyDigits || (std::popcount(lengths) > 1 && (hasTrailingZero || (hasWholes && hasPointZero)));
  }

  std::uint32_t lengths = 0;  ///< a bit for each number of decimals
  bool hasTrailingZero = false;
  bool hasPointZero = false;
  bool hasTooManyDigits = false;
};

/// A number's value, and then its decimals and its text.
using Spelling = std::pair<double, std::pair<std::string, std::string>>;

/// A column of text files, as the steps above its reader see it. Where its type was inferred, it may be a poor one for
/// sorting or for keys. Finding that out takes another look at the files, so it is done only for the columns that are
/// used so.
class FileColumn {
 public:
  FileColumn() = default;
  FileColumn(const FileColumn&) = delete;
  virtual ~FileColumn() = default;

  virtual const std::string& name() const = 0;
  /// Local. As in `file.csv, line 12, column "x"`, for a cell that is the text or, unless `isWhole`, holds it. Empty if
  /// none does.
  virtual std::string locate(std::string_view text, bool isWhole) const = 0;

  /// Makes the next look at the files take in this column, so that one look serves several.
  virtual void include() = 0;
  /// Collective. Throws if the column is text, but mostly holds numbers that text would put in another order.
  virtual void checkOrder() = 0;
  /// Collective. Empty unless the column was inferred to be doubles.
  virtual DecimalStyles decimalStyles() = 0;
  /// A step whose records are Spellings, one for each such cell.
  virtual NodePtr spellings(const Step& step) = 0;
};

using FileColumns = std::vector<std::shared_ptr<FileColumn>>;

}  // namespace faro::detail
