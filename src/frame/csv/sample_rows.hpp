#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "frame/csv/dialect.hpp"

namespace faro::detail {

/// A record from the start of a file.
struct SampleRow {
  std::vector<std::string> cells;  ///< with their quotes
  std::size_t start = 0;
  std::size_t end = 0;
  std::size_t filled = 0;  ///< how many cells are not empty

  bool isComment = false;
};

using SampleRows = std::vector<SampleRow>;

/// The first rows of a file, after any byte-order mark, `sep=` line and rows that the options skip. It sets the
/// dialect's delimiter, newline and spacing to those under which the rows are most alike.
SampleRows sampleRows(const std::string& path, const CsvOptions& options, Dialect& dialect);

/// The most common number of cells in rows that are neither empty nor comments, or in the first if that is as common.
std::size_t usualWidth(const SampleRows& rows);

}  // namespace faro::detail
