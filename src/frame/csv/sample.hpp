#pragma once

#include <cstddef>
#include <string>

#include "frame/csv/inference.hpp"
#include "frame/csv/sample_rows.hpp"

namespace faro::detail {

/// How a row's cells compare with the columns of numbers, booleans and dates below them.
struct Contrast {
  int textOverTyped = 0;
  int typedOverTyped = 0;

  bool isPlainlyHeader() const { return textOverTyped > 0 && typedOverTyped == 0; }
};

/// The first rows of a file, and what has been found from them so far.
struct Sample {
  Sample(const std::string& file, const CsvOptions& given);

  /// As in "file.csv, line 12".
  std::string where(const SampleRow& row) const;
  /// Of one cell in each row that has the usual width.
  Evidence evidenceOf(SampleSpan span, std::size_t cell) const;
  /// Of the first row with the rest.
  Contrast contrastOf(SampleSpan span) const;

  const std::string& path;
  const CsvOptions& options;
  Dialect dialect;
  SampleRows rows;
  std::size_t width;
};

}  // namespace faro::detail
