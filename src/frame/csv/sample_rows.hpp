#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frame/csv/dialect.hpp"

namespace faro::detail {

/// A record from the start of a file.
struct SampleRow {
  std::vector<std::string> cells;  ///< with their quotes
  std::size_t start = 0;
  std::size_t end = 0;
  std::size_t filled = 0;  ///< how many cells are not empty
  bool hasHash = false;    ///< it starts with #, and so may be a comment
  bool isRemark = false;

  bool counts() const { return filled > 0 && !hasHash; }
};

using SampleRows = std::vector<SampleRow>;
using SampleSpan = std::span<const SampleRow>;

/// The whole records in `text` from `offset` on, until `maxRows` of them count.
SampleRows splitSample(std::string_view text, std::size_t offset, const Dialect& dialect, const CsvOptions& options,
                       std::size_t maxRows);

/// The most common number of cells in the rows that count, or in the first if that is as common.
std::size_t usualWidth(const SampleRows& rows);

}  // namespace faro::detail
