#include "frame/csv/printer.hpp"

#include <algorithm>
#include <cctype>

#include "faro/io/text_writer.hpp"
#include "frame/csv/inference.hpp"
#include "frame/text/dates.hpp"
#include "frame/text/numbers.hpp"

namespace faro::detail {

CsvPrinter::CsvPrinter(char delimiter, std::vector<std::size_t> columns) : columns_(std::move(columns)) {
  if (columns_.empty()) fail("a frame with no columns cannot be written");
  if (std::isalnum(static_cast<unsigned char>(delimiter)) != 0 ||
      std::string_view("\"\r\n.+-: \\").find(delimiter) != std::string_view::npos) {
    fail("the delimiter cannot be {:?}, which numbers, dates or quotes use", delimiter);
  }
  dialect_.delimiter = delimiter;
  // Any delimiter that a reader might guess is quoted, whichever this file has.
  for (const unsigned char byte : std::string(",;\t|\"\r\n") + delimiter) special_[byte] = true;
}

bool CsvPrinter::needsQuotes(std::string_view text) const {
  if (text.empty() || std::ranges::any_of(text, [&](unsigned char byte) { return special_[byte]; })) return true;
  if (text[0] == ' ' || text[0] == '#' || text[0] == '\xef' || text[0] == '\xc2' || text.starts_with("sep="))
    return true;
  Evidence evidence;
  evidence.observe({.text = text}, dialect_, defaults_);
  return !evidence.provesText();
}

void CsvPrinter::printText(std::string_view text, Bytes& out) const {
  if (!needsQuotes(text)) {
    out.append(text);
    return;
  }
  out.append("\"");
  for (std::size_t quote = 0; (quote = text.find('"')) != std::string_view::npos; text.remove_prefix(quote + 1)) {
    out.append(text.substr(0, quote + 1));
    out.append("\"");
  }
  out.append(text);
  out.append("\"");
}

void CsvPrinter::printCell(const Column& column, std::size_t row, Bytes& out) const {
  switch (column.type()) {
    case Type::boolean: printScalar(out, column.get<bool>(row)); break;
    case Type::int64: printScalar(out, column.get<std::int64_t>(row)); break;
    case Type::float64: writeReal(out, column.get<double>(row)); break;
    case Type::string: printText(column.get<std::string_view>(row), out); break;
    case Type::date: writeDate(out, column.get<std::int32_t>(row)); break;
    case Type::timestamp: writeTimestamp(out, column.get<std::int64_t>(row)); break;
  }
}

std::string CsvPrinter::header(const std::vector<std::string>& names) const {
  Bytes out;
  for (const std::size_t column : columns_) {
    printText(names[column], out);
    *out.extend(1) = column == columns_.back() ? '\n' : dialect_.delimiter;
  }
  return std::string(out.view());
}

void CsvPrinter::print(const Chunk& chunk, std::size_t first, std::size_t end, Bytes& out) const {
  for (std::size_t row = first; row < end; ++row) {
    const std::size_t start = out.size();
    for (const std::size_t index : columns_) {
      if (const Column& column = *chunk.columns[index]; !column.isNull(row)) printCell(column, row, out);
      *out.extend(1) = dialect_.delimiter;
    }
    out.truncate(out.size() - 1);
    // A row of nothing but delimiters would be skipped as empty.
    out.append(columns_.size() > 1 && out.size() - start < columns_.size() ? "\\N\n" : "\n");
  }
}

}  // namespace faro::detail
