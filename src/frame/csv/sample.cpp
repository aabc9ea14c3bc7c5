#include "frame/csv/sample.hpp"

#include <algorithm>

#include "frame/csv/csv_input.hpp"
#include "frame/csv/delimiters.hpp"
#include "frame/csv/tokenizer.hpp"

namespace faro::detail {

Sample::Sample(const std::string& file, const CsvOptions& given)
    : path(file), options(given), rows(sampleRows(file, given, dialect)), width(usualWidth(rows)) {}

std::string Sample::where(const SampleRow& row) const {
  return fmt::format("{}, line {}", path, lineAt(path, options, dialect.newline, row.start));
}

Evidence Sample::evidenceOf(SampleSpan span, std::size_t cell) const {
  Evidence evidence;
  std::string spare;
  for (const SampleRow& row : span) {
    if (row.cells.size() != width || cell >= width || (row.hasHash && (row.isRemark || dialect.blankRuns))) continue;
    try {
      evidence.observe(CsvCell::of(row.cells[cell], dialect, spare), dialect, options);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): reading the cell will report it, with its line
    }
  }
  return evidence;
}

Contrast Sample::contrastOf(SampleSpan span) const {
  Contrast contrast;
  for (std::size_t cell = 0; cell < std::min(width, span[0].cells.size()); ++cell) {
    const std::string_view raw = span[0].cells[cell];
    Evidence top;
    top.observe({.text = dialect.quotesAll ? withoutQuotes(raw) : raw}, dialect, options);
    const Evidence below = evidenceOf(span.subspan(1), cell);
    if (top.hasValues() && (below.hasValues() ? below.mayBeTyped() : span.size() == 1 && top.mayBeTyped())) {
      ++(!top.mayBeTyped() ? contrast.textOverTyped : contrast.typedOverTyped);
    }
  }
  return contrast;
}

}  // namespace faro::detail
