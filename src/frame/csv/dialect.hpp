#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "faro/frame/csv_options.hpp"

namespace faro::detail {

/// How one CSV file is written.
struct Dialect {
  char delimiter = ',';
  char newline = '\n';
  bool skipsSpace = false;  ///< spaces follow each delimiter
  bool quotesAll = false;   ///< so quotes do not mark a cell as text
  char point = 0;           ///< the decimal mark, if the file's start shows it
  std::uint64_t dataStart = 0;
  /// In each row. Those past the named ones come from a trailing delimiter, and must be empty.
  std::size_t cells = 0;
  std::vector<std::string> names;  ///< none if the file is empty
};

}  // namespace faro::detail
