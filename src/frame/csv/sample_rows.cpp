#include "frame/csv/sample_rows.hpp"

#include <algorithm>
#include <map>

#include "frame/csv/csv_input.hpp"
#include "frame/csv/tokenizer.hpp"
#include "frame/text/strings.hpp"
#include "io/text_scanner.hpp"

namespace faro::detail {
namespace {

constexpr std::size_t kSampleRows = 200;
constexpr std::size_t kSampleBytes = std::size_t{1} << 16;

bool counts(const SampleRow& row) { return row.filled > 0 && !row.isComment; }

SampleRows split(std::string_view text, std::size_t offset, const Dialect& dialect, std::size_t mostRows) {
  const std::string padded =
      dialect.newline + std::string(text.substr(offset)) + std::string(Tokenizer::kPadding, '\0');
  Tokenizer tokenizer(dialect);
  tokenizer.scan({padded.data() + 1, text.size() - offset}, false);
  SampleRows rows;
  for (std::size_t cell = 0, counted = 0; cell < tokenizer.cells() && counted < mostRows;) {
    const std::size_t end = tokenizer.nextRecord(cell);
    SampleRow& row = rows.emplace_back(
        SampleRow{.cells = {}, .start = offset + tokenizer.startOf(cell), .end = offset + tokenizer.startOf(end)});
    for (; cell < end; ++cell) {
      const std::string& raw = row.cells.emplace_back(tokenizer.raw(cell, cell + 1 == end));
      row.filled += trimmed(raw).empty() || raw == R"("")" ? 0 : 1;
    }
    row.isComment = row.cells[0].starts_with('#');
    counted += counts(row) ? 1 : 0;
  }
  if (std::ranges::none_of(rows, counts)) {
    for (SampleRow& row : rows) row.isComment = false;  // as in a list of colours
  }
  return rows;
}

bool hasSpacesAfterDelimiters(const SampleRows& rows) {
  const std::size_t width = usualWidth(rows);
  const auto spaced = [&](const SampleRow& row) {
    return row.filled < 2 || row.cells.size() != width ||
           std::all_of(
               row.cells.begin() + 1, row.cells.end(),
               [](const std::string& cell) { return cell.empty() || cell[0] == ' ' || isQuoted(cell); });
  };
  const auto showsSpace = [](const SampleRow& row) { return row.filled >= 2 && row.cells[1].starts_with(' '); };
  return width > 1 && std::ranges::all_of(rows, spaced) && std::ranges::any_of(rows, showsSpace);
}

/// The share of rows that have the usual width and no stray quote, or 0 if that width is 1.
double likeness(const SampleRows& rows) {
  const std::size_t width = usualWidth(rows);
  const auto isClean = [](const std::string& cell) { return !isQuoted(cell) || trimmed(cell).ends_with('"'); };
  const auto alike = std::ranges::count_if(rows, [&](const SampleRow& row) {
    return counts(row) && row.cells.size() == width && std::ranges::all_of(row.cells, isClean);
  });
  return width < 2 ? 0 : static_cast<double>(alike) / static_cast<double>(std::ranges::count_if(rows, counts));
}

SampleRows splitBest(std::string_view text, std::size_t offset, std::string_view delimiters, std::size_t mostRows,
                     Dialect& best) {
  SampleRows bestRows;
  std::pair<double, std::size_t> bestScore(-1, 0);
  for (Dialect dialect = best; const char delimiter : delimiters) {
    if (bestScore.first >= 0 && text.find(delimiter) == std::string_view::npos) continue;
    dialect.delimiter = delimiter;
    dialect.skipsSpace = false;
    SampleRows rows = split(text, offset, dialect, mostRows);
    dialect.skipsSpace = delimiter != ' ' && hasSpacesAfterDelimiters(rows);
    if (dialect.skipsSpace) rows = split(text, offset, dialect, mostRows);
    // When both fit, commas are more likely to be inside cells, as decimal marks or in prose, than tabs or semicolons.
    const std::pair score(likeness(rows), likeness(rows) > 0 && delimiter != ',' && delimiter != '|' ? 1 : 0);
    if (score.first < bestScore.first ||
        (score.first == bestScore.first && std::cmp_less_equal(score.second, bestScore.second)))
      continue;
    bestScore = score;
    bestRows = std::move(rows);
    best = dialect;
  }
  return bestRows;
}

}  // namespace

std::size_t usualWidth(const SampleRows& rows) {
  std::map<std::size_t, std::size_t> tally;
  for (const SampleRow& row : rows) tally[row.cells.size()] += counts(row) ? 1 : 0;
  if (tally.size() == 1) return tally.begin()->first;
  // Titles have one cell, and may outnumber the rows of a short table.
  const auto weight = [&](const SampleRow& row) { return std::pair(counts(row), tally[row.cells.size()]); };
  const auto last = std::ranges::find_if(rows.rbegin(), rows.rend(), counts);
  if (last != rows.rend() && last->cells.size() > 1 && tally[last->cells.size()] > 1 && tally.size() > 1) {
    const auto firstWide =
        std::ranges::find_if(rows, [](const SampleRow& row) { return counts(row) && row.cells.size() > 1; });
    if (std::none_of(firstWide, rows.end(), [](const SampleRow& row) { return counts(row) && row.cells.size() == 1; }))
      tally[1] = 0;
  }
  return rows.empty() ? 0 : std::ranges::max_element(rows, {}, weight)->cells.size();
}

SampleRows sampleRows(const std::string& path, const CsvOptions& options, Dialect& dialect) {
  CsvInput input(path, options.encoding, 0);
  Bytes bytes;
  while (true) {
    const bool whole = !input.readInto(bytes, std::max(kSampleBytes, bytes.size()));
    const std::string_view start = bytes.view();
    if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff") ||
        start.substr(0, 4).find('\0') != std::string_view::npos) {
      fail("{} is not UTF-8 text: if it is UTF-16, say so with {{.encoding}}", path);
    }
    std::size_t offset = checkTextStart(start, path);
    dialect.newline =
        start.find('\n') == std::string_view::npos && start.find('\r') != std::string_view::npos ? '\r' : '\n';
    if (whole && !start.ends_with(dialect.newline)) *bytes.extend(1) = dialect.newline;

    const std::string_view text = bytes.view();
    const auto skipLine = [&] { offset = std::min(text.size() - 1, text.find(dialect.newline, offset)) + 1; };
    std::string delimiters = options.delimiter != 0 ? std::string(1, options.delimiter) : ",\t;|";
    if (text.substr(offset).starts_with("sep=") && text.find_first_of("\r\n", offset) == offset + 5 &&
        !options.skipRows) {
      if (options.delimiter == 0) delimiters = text.substr(offset + 4, 1);
      skipLine();
    }
    for (int line = 0; line < options.skipRows.value_or(0) && offset < text.size(); ++line) skipLine();
    const std::size_t skipped = options.skipAfterHeader.value_or(0);
    SampleRows rows = splitBest(text, offset, delimiters, kSampleRows + skipped, dialect);
    if (std::cmp_greater_equal(std::ranges::count_if(rows, counts), 20 + skipped) ||
        (rows.size() > 2 + skipped && text.size() > 64 * kSampleBytes))
      return rows;
    if (whole && (!rows.empty() || offset == text.size())) return rows;
    if (whole || text.size() > kMostLineBytes) fail("{}: the first row never ends; is a quote left open?", path);
  }
}

}  // namespace faro::detail
