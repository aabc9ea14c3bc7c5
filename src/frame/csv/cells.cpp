#include "frame/csv/cells.hpp"

#include <cmath>
#include <cstring>

#include "frame/csv/null_marks.hpp"
#include "frame/text/dates.hpp"
#include "frame/text/iso_moment.hpp"
#include "frame/text/long_decimal.hpp"
#include "frame/text/numbers.hpp"
#include "frame/text/strings.hpp"
#include "frame/text/value_text.hpp"

namespace faro::detail {
namespace {

template <class Cell>
std::optional<Cell> parseCell(std::string_view text, const Reading& reading) {
  if constexpr (std::is_same_v<Cell, bool>) {
    return readBoolean(text);
  } else if (reading.type == Type::date || reading.type == Type::timestamp) {
    const std::optional<Moment> moment = readMoment(text, reading.dayFirst);
    if (!moment || (reading.type == Type::date && moment->micros.value_or(0) != 0)) return std::nullopt;
    return static_cast<Cell>(reading.type == Type::date ? moment->days : moment->timestamp());
  } else if (reading.type == Type::interval) {
    return readInterval(text).transform([](std::int64_t micros) { return static_cast<Cell>(micros); });
  } else if (reading.type == Type::uint64) {
    const std::optional<std::uint64_t> whole = readUnsigned(text);
    return whole ? std::optional(static_cast<Cell>(cellOfUnsigned(*whole))) : std::nullopt;
  } else {
    const std::optional<Number> number = readNumber(text, reading.point);
    if (!number) return std::nullopt;
    if constexpr (std::is_same_v<Cell, double>) {
      return number->real;
    } else {
      const bool whole =
          !number->integer && std::abs(number->real) < 0x1p53 && number->real == std::trunc(number->real);
      return whole ? std::optional(static_cast<Cell>(number->real)) : std::optional<Cell>(number->integer);
    }
  }
}

/// Throws for a cell that is not of the column's type, unless it is a marker such as NA.
void checkIsMissing(CsvCell cell, Type type) {
  if (!cell.isMissing()) fail("{:?} is not a {}", cell.text.substr(0, 80), nameOf(type));
}

/// Nothing for a null.
template <class Cell>
std::optional<Cell> valueOf(CsvCell cell, const Reading& reading, const CsvOptions& options) {
  if (cell.isNull(options)) return std::nullopt;
  if constexpr (std::is_same_v<Cell, std::string_view>) {
    return cell.text;
  } else {
    const std::optional<Cell> value = parseCell<Cell>(trimmed(cell.text), reading);
    if (!value) checkIsMissing(cell, reading.type);
    return value;
  }
}

/// Parses consecutive PlainNumbers and LongDecimals from `row`, and returns the first row that is neither. It is not
/// inlined, so that its variables stay in registers.
template <class Cell>
[[gnu::noinline]] std::size_t readPlainRun(const Tokenizer::CellsOfRows cells, std::size_t row, std::span<Cell> values,
                                           char point) {
  for (; row < values.size(); ++row) {
    const std::string_view text = cells[row];
    if (text.size() > PlainNumber::kMaxBytes) {
      if (std::is_integral_v<Cell>) break;
      const LongDecimal number(text, point);
      const std::optional<double> value = number.valid() ? number.real() : std::nullopt;
      if (!value) break;
      values[row] = static_cast<Cell>(*value);
      continue;
    }
    const PlainNumber number(text, point);
    if (!number.valid() || (std::is_integral_v<Cell> && !number.isWhole())) break;
    values[row] = std::is_integral_v<Cell> ? static_cast<Cell>(number.integer()) : static_cast<Cell>(number.real());
  }
  return row;
}

/// An upper bound on a column's text. The batch's size is a quick bound, but wastes memory if there are many columns.
std::size_t roomFor(const CsvScanner& scanner, const Tokenizer::CellsOfRows& cells) {
  constexpr std::size_t kFewColumns = 32;
  if (scanner.dialect().cells <= kFewColumns) return scanner.bytes();
  std::size_t bytes = 0;
  for (std::size_t row = 0; row < scanner.rows(); ++row) bytes += cells[row].size();
  return bytes;
}

/// Keeps `row` at the row being parsed, so that an error can name its line.
template <class Cell>
void fillColumn(Column& column, const CsvScanner& scanner, std::size_t cell, const Reading& reading,
                const CsvOptions& options, std::size_t& row) {
  std::string spare;
  std::vector<std::size_t> nulls;
  const Tokenizer::CellsOfRows cells = scanner.column(cell);
  const auto slowly = [&](std::size_t at) __attribute__((noinline)) {
    row = at;
    const std::optional<Cell> value =
        valueOf<Cell>(CsvCell::of(scanner.column(cell)[at], scanner.dialect(), spare), reading, options);
    if (!value) nulls.push_back(at);
    return value.value_or(Cell());
  };
  const NullMarkFilter marks(options);
  const auto isMark = [&](std::string_view raw) {
    return marks.mayMatch(raw) && isNullMark(raw, scanner.dialect().point, options);
  };
  const bool isNumber = reading.type == Type::int64 || reading.type == Type::float64;
  if constexpr (std::is_same_v<Cell, std::string_view>) {
    constexpr std::size_t kShortBytes = 32;
    column.fillText(
        scanner.rows(), roomFor(scanner, cells) + kShortBytes, [&slowly, &marks, cells](std::size_t at, char* to) {
          const std::string_view raw = cells[at];
          if (raw.empty() || raw.size() > kShortBytes || marks.mayMatch(raw) || raw[0] == '"' || raw[0] == '\\')
            return slowly(at).copy(to, raw.size());
          std::memcpy(to, raw.data(),
                      kShortBytes);  // a fixed length needs no branch, and both sides have room
          return raw.size();
        });
  } else if (reading.type == Type::date || reading.type == Type::timestamp) {
    column.fill<Cell>(scanner.rows(), [&slowly, &isMark, cells, isDate = reading.type == Type::date](std::size_t at) {
      const std::optional<Moment> moment = readIsoMoment(cells[at]);
      if (!moment || (isDate && moment->micros) || isMark(cells[at])) return slowly(at);
      return static_cast<Cell>(isDate ? moment->days : moment->timestamp());
    });
  } else if (!isNumber) {
    column.fill<Cell>(scanner.rows(), slowly);
  } else if constexpr (std::is_same_v<Cell, double> || std::is_same_v<Cell, std::int64_t>) {
    const std::span values(column.allocate<Cell>(scanner.rows()), scanner.rows());
    for (std::size_t at = 0; at < values.size(); ++at) {
      at = readPlainRun(cells, at, values, reading.point);
      if (at < values.size() && !(reading.point == '.' && readExactly(cells[at], values[at]))) values[at] = slowly(at);
    }
    for (std::size_t at = 0; at < values.size() && !options.nullValues.empty(); ++at) {
      if (isMark(cells[at])) values[at] = slowly(at);
    }
  }
  for (const std::size_t null : nulls) column.setNull(null);
  if (!nulls.empty() && !reading.nullable) fail("the file changed while the job was using it");
}

}  // namespace

void pushCell(Column& column, CsvCell cell, const Reading& reading, const CsvOptions& options) {
  if (isReadAsValue(reading.type)) {
    const std::optional<Value> value = cell.isNull(options) ? Value() : readValue(reading.type, cell.text);
    if (!value) checkIsMissing(cell, reading.type);
    column.pushValue(value.value_or(Value()));
    return;
  }
  withCell(reading.type, [&]<class Cell>(Cell) {
    const std::optional<Cell> value = valueOf<Cell>(cell, reading, options);
    value ? column.push(*value) : column.pushNull();
  });
}

ColumnPtr readColumn(const CsvScanner& scanner, std::size_t cell, const Reading& reading, const CsvOptions& options,
                     const std::string& name) {
  Column column(reading.type);
  std::size_t row = 0;
  try {
    if (isReadAsValue(reading.type)) {
      for (std::string spare; row < scanner.rows(); ++row)
        pushCell(column, CsvCell::of(scanner.column(cell)[row], scanner.dialect(), spare), reading, options);
      return share(std::move(column));
    }
    withCell(reading.type, [&]<class Cell>(Cell) { fillColumn<Cell>(column, scanner, cell, reading, options, row); });
    if (!isAscii(column.text())) {
      for (row = 0; row < column.size(); ++row) {
        if (!isUtf8(column.get<std::string_view>(row)))
          fail("the text is not UTF-8: name its encoding, such as windows-1252, with {{.encoding}}");
      }
    }
  } catch (const Error& error) {
    fail("{}, column {:?}: {}", scanner.where(row), name, error.what());
  }
  return share(std::move(column));
}

}  // namespace faro::detail
