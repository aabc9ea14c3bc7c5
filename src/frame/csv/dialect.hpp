#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "faro/frame/csv_options.hpp"

namespace faro::detail {

/// Which lines below the header that start with # are comments. A *remark* has a blank after its #.
enum class Comments : std::uint8_t {
  none,
  misfitRemarks,  ///< remarks that have not the cells of a row
  misfits,        ///< any such lines. A remark that fits as a row could be either, and is an error
  remarks,        ///< misfits, and all remarks
  all,
};

/// How one CSV file is written.
struct Dialect {
  char delimiter = ',';
  char newline = '\n';
  Quote quote = Quote::doubled;
  bool mayLackQuoting = false;  ///< only the whole file can tell whether its quotes are plain text
  bool blankRuns = false;       ///< any run of spaces and tabs is one delimiter
  bool skipsSpace = false;      ///< spaces follow each delimiter
  bool quotesAll = false;       ///< so quotes do not mark a cell as text
  bool quotesText = false;      ///< its writer quoted text that had no need of it
  bool mayEndInTotals = false;
  bool totalIsCategory = false;
  Comments comments = Comments::none;
  char point = 0;  ///< the decimal mark, if the file's start shows it
  std::uint64_t dataStart = 0;
  /// In each row. Those past the named ones come from a trailing delimiter, and must be empty.
  std::size_t cells = 0;
  std::vector<std::string> names;  ///< none if the file is empty
};

}  // namespace faro::detail
