#include "frame/csv/scanner.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include "faro/core/config.hpp"
#include "frame/text/strings.hpp"
#include "io/text_scanner.hpp"

namespace faro::detail {

CsvScanner::CsvScanner(const std::string& path, const std::string& encoding, const Dialect& dialect,
                       std::size_t namedCells, const Split& split, Comm& comm)
    : path_(path),
      encoding_(encoding),
      dialect_(dialect),
      namedCells_(namedCells),
      comm_(comm),
      offset_(split.begin > dialect.dataStart ? split.begin - 1 : dialect.dataStart),
      end_(CsvInput::isSequential(path, encoding) ? std::numeric_limits<std::uint64_t>::max() : split.end),
      input_(path, encoding, offset_),
      tokenizer_(dialect) {
  std::memset(buffer_.extend(kLead), dialect.newline, kLead);
  for (bool midLine = split.begin > dialect.dataStart; midLine && offset_ < end_ && !atEnd_;) {
    readMore();
    const std::size_t found = text().find(dialect.newline);
    midLine = found == std::string_view::npos;
    drop(midLine ? text().size() : found + 1);
  }
}

std::string CsvScanner::whereIs(std::size_t position) const {
  return fmt::format("{}, line {}", path_, lineAt(path_, encoding_, dialect_.newline, offset_ + position));
}

void CsvScanner::drop(std::size_t count) {
  buffer_.erase(kLead, count);
  offset_ += count;
}

void CsvScanner::readMore() {
  constexpr std::uint64_t kCsvReadBytes = 128 * kKiB;
  constexpr std::uint64_t kPastTheEnd = 512;
  comm_.poll(Clock::now());
  const std::size_t held = text().size();
  if (held > kMostLineBytes)
    fail("{}: the row is longer than {} MiB; is a quote left open?", whereIs(0), kMostLineBytes / kMiB);
  const std::uint64_t ahead = std::min(kCsvReadBytes, end_ - std::min(end_, offset_ + held)) + kPastTheEnd;
  // What is held is scanned again after each read, so reads grow with it.
  atEnd_ = atEnd_ || !input_.readInto(buffer_, std::max<std::uint64_t>(ahead, held));
  if (atEnd_ && !buffer_.view().ends_with(dialect_.newline)) *buffer_.extend(1) = dialect_.newline;
  std::memset(buffer_.extend(Tokenizer::kPadding), 0, Tokenizer::kPadding);
  buffer_.truncate(buffer_.size() - Tokenizer::kPadding);
}

std::array<bool, 2> CsvScanner::crossQuotes() {
  std::array<bool, 2> inside = {false, true};
  while (offset_ < end_ && !(atEnd_ && text().empty())) {
    readMore();
    std::size_t last = text().find(dialect_.newline, end_ - offset_ - 1);
    if (last == std::string_view::npos) last = text().rfind(dialect_.newline);
    const std::string_view lines = text().substr(0, last + 1);
    if (lines.find('"') != std::string_view::npos) {
      const bool first = tokenizer_.endsInside(lines, inside[0]);
      inside = {first, inside[1] == inside[0] ? first : tokenizer_.endsInside(lines, inside[1])};
    }
    drop(lines.size());
  }
  return inside;
}

bool CsvScanner::next() {
  rows_.clear();
  while (rows_.empty()) {
    drop(std::exchange(used_, 0));
    if (offset_ >= end_ || (atEnd_ && text().empty())) return false;
    readMore();
    tokenizer_.scan(text(), inside_);
    if (tokenizer_.records() > 0) {
      findRows();
    } else if (inside_ && (atEnd_ || offset_ + text().size() >= end_)) {
      return false;  // the row belongs to an earlier split
    } else if (atEnd_ && !text().empty()) {
      fail("{}: a quote in this row is never closed", whereIs(0));
    }
  }
  return true;
}

/// The usual case: all rows are in the split, have the right length and start with a value.
bool CsvScanner::takeRegularRows() {
  const std::size_t width = dialect_.cells;
  if (inside_ || namedCells_ != width || tokenizer_.cells() != tokenizer_.records() * width || used_ > end_ - offset_)
    return false;
  rows_.resize(tokenizer_.records());
  const auto [text, starts, rows, trims, last, skipsSpace] = tokenizer_.cellsOf(nullptr, 0, false);
  const char newline = dialect_.newline;
  const char delimiter = dialect_.delimiter;
  unsigned doubts = 0;
  for (std::uint32_t first = 0; std::uint32_t& row : rows_) {
    row = std::exchange(first, first + width);
    const char* lead = text + starts[row];
    if (lead[0] > '"' && lead[0] != delimiter && lead[-1] == newline) [[likely]]
      continue;
    const char byte = lead[lead[0] == '"' ? 1 : 0];
    doubts +=
        unsigned{lead[-1] != newline} + unsigned{byte == delimiter} + unsigned{byte == '"'} + unsigned{byte <= ' '};
  }
  return doubts == 0;
}

void CsvScanner::findRows() {
  used_ = tokenizer_.startOf(tokenizer_.cells());
  if (tokenizer_.strayQuote() < used_) {
    fail("{}: text follows a closing quote. Is an earlier quote left open, or one inside quotes not doubled?",
         whereIs(tokenizer_.strayQuote()));
  }
  if (takeRegularRows()) return;
  rows_.clear();
  std::size_t first = std::exchange(inside_, false) ? tokenizer_.nextRecord(0) : 0;
  for (std::size_t end = 0; first < tokenizer_.cells() && tokenizer_.startOf(first) < end_ - offset_; first = end) {
    end = tokenizer_.nextRecord(first);
    if (isRow(first, end)) rows_.push_back(first);
  }
}

/// False for an empty row. Throws for one of the wrong length.
bool CsvScanner::isRow(std::size_t first, std::size_t end) const {
  const auto emptyFrom = [&](std::size_t cell) {
    for (; cell < end; ++cell) {
      const std::string_view raw = tokenizer_.raw(cell, cell + 1 == end);
      if (isQuoted(raw) ? !dialect_.quotesAll || raw != R"("")" : !trimmed(raw).empty()) return false;
    }
    return true;
  };
  if (dialect_.cells > 1 && emptyFrom(first)) return false;  // with one column, an empty line is a null
  if (end - first != dialect_.cells || !emptyFrom(first + namedCells_)) {
    fail(
        "{}: the row has {} cell(s), where {} were expected with the delimiter {:?}. If the row is right, see "
        "{{.delimiter}} and {{.skipRows}}",
        whereIs(tokenizer_.startOf(first)), end - first, end - first == dialect_.cells ? namedCells_ : dialect_.cells,
        dialect_.delimiter);
  }
  return true;
}

}  // namespace faro::detail
