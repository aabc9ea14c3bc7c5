#include "frame/csv/inference.hpp"

#include <algorithm>
#include <cmath>

#include "frame/csv/null_marks.hpp"
#include "frame/csv/scanner.hpp"
#include "frame/text/dates.hpp"
#include "frame/text/iso_moment.hpp"
#include "frame/text/long_decimal.hpp"
#include "frame/text/numbers.hpp"
#include "frame/text/strings.hpp"

namespace faro::detail {
namespace {

/// The bits of an Evidence. A fact is true of a column if it is true of any cell.
enum Fact : std::uint32_t {
  notWithPoint = 1U << 0,  // not a number if the decimal mark is a point
  notWithComma = 1U << 1,
  notBoolean = 1U << 2,
  notDayFirst = 1U << 3,
  notMonthFirst = 1U << 4,
  isValue = 1U << 5,
  isNullCell = 1U << 6,
  isMissingCell = 1U << 7,
  isBare = 1U << 8,  // not quoted
  holdsDelimiter = 1U << 9,
  realWithPoint = 1U << 10,
  realWithComma = 1U << 11,
  pointIsAmbiguous = 1U << 12,  // 1.234
  commaIsAmbiguous = 1U << 13,  // 1,234
  hasDigits = 1U << 14,
  isPlainlyReal = 1U << 15,
  mayBeCode = 1U << 16,
  isTooWideForReal = 1U << 17,
  hasPlus = 1U << 18,
  hasMinus = 1U << 19,
  orderMatters = 1U << 20,
  hasTime = 1U << 21,
  losesDigits = 1U << 22,  // would lose digits as a number, as 007 or a 20-digit integer would
  startsLikeNumber = 1U << 23,
};

constexpr std::uint32_t kNotNumber = notWithPoint | notWithComma;
constexpr std::uint32_t kNotDate = notDayFirst | notMonthFirst;
constexpr std::uint32_t kText = kNotNumber | notBoolean | kNotDate;

bool hasAll(std::uint32_t facts, std::uint32_t wanted) { return (facts & wanted) == wanted; }

std::uint32_t when(bool holds, std::uint32_t facts) { return holds ? facts : 0; }

/// In ASCII, digits, signs, points and blanks all come no later than '9', and letters come after.
bool mayStartNumber(char byte) { return static_cast<unsigned char>(byte) <= '9'; }

bool isTooWide(std::int64_t integer) {
  constexpr std::int64_t kWidestExact = std::int64_t{1} << 53;
  return integer > kWidestExact || integer < -kWidestExact;
}

/// Whether it starts with a letter, and cannot be a word such as true, NaN or None.
bool isPlainlyAWord(std::string_view text) {
  constexpr std::size_t kLongestWord = std::string_view("infinity").size();
  const auto isLetter = [](char byte) { return (byte | ' ') >= 'a' && (byte | ' ') <= 'z'; };
  if (text.empty() || !isLetter(text[0])) return false;
  const char first = static_cast<char>(text[0] | ' ');
  return (first != 'f' && first != 'i' && first != 'n' && first != 't') ||
         (text.size() > kLongestWord && isLetter(text.back()));
}

std::uint32_t numberFacts(std::string_view text) {
  const std::optional<Number> withPoint = readNumber(text, '.');
  const std::optional<Number> withComma =
      text.find_first_of(".,") == std::string_view::npos ? withPoint : readNumber(text, ',');
  if (!withPoint && !withComma) return kNotNumber;
  const Number& number = withPoint ? *withPoint : *withComma;
  const bool spelledOut = text.ends_with("NaN") || text.ends_with("Inf") || text.ends_with("Infinity");
  return when(!withPoint, notWithPoint) | when(!withComma, notWithComma) |
         when(withPoint && !withPoint->isWhole, realWithPoint) | when(withComma && !withComma->isWhole, realWithComma) |
         when(withPoint && withComma && withPoint->isWhole != withComma->isWhole,
              number.isWhole ? commaIsAmbiguous : pointIsAmbiguous) |
         when(!number.isWord, hasDigits) |
         when(number.isWord ? spelledOut : !number.isWhole && !number.mayBeCode, isPlainlyReal) |
         when(number.mayBeCode, mayBeCode) | when(number.integer && isTooWide(*number.integer), isTooWideForReal) |
         when(number.isPadded || (number.isWhole && !number.integer), losesDigits) | when(number.hasPlus, hasPlus) |
         when(number.real < 0, hasMinus);
}

std::uint32_t dateFacts(std::string_view text) {
  const std::optional<Moment> dayFirst = readMoment(text, true);
  const std::optional<Moment> monthFirst = dayFirst && !dayFirst->dependsOnOrder ? dayFirst : readMoment(text, false);
  if (!dayFirst && !monthFirst) return kNotDate;
  const Moment& moment = dayFirst ? *dayFirst : *monthFirst;
  return when(!dayFirst, notDayFirst) | when(!monthFirst, notMonthFirst) | when(moment.isAmbiguous(), orderMatters) |
         when(moment.micros.has_value(), hasTime);
}

struct PlainRun {
  std::size_t end;
  bool hasNegative;
  bool hasReal;
};

/// Scans consecutive plain numbers from `row`. Unless `KnowsPoint`, it stops at one such as 1.234, whose point may
/// separate thousands. It is not inlined, so that its variables stay in registers.
template <bool KnowsPoint>
[[gnu::noinline]] PlainRun plainRunFrom(const Tokenizer::CellsOfRows cells, std::size_t row, std::size_t rows,
                                        char point) {
  unsigned signs = 0;
  unsigned reals = 0;
  for (; row < rows; ++row) {
    const std::string_view text = cells[row];
    if (text.size() > PlainNumber::kMaxBytes) {
      if (!KnowsPoint || !LongDecimal(text, point).valid()) break;
      signs |= text[0] == '-' ? 1 : 0;
      continue;
    }
    const PlainNumber number(text, point);
    if (!number.valid() || (!KnowsPoint && number.mayBeGrouped())) break;
    signs |= number.isNegative() ? 1 : 0;
    reals |= KnowsPoint || number.isWhole() ? 0 : 1;
  }
  return {.end = row, .hasNegative = signs != 0, .hasReal = reals != 0};
}

/// Skips consecutive ISO dates and times from `row`, and gives their facts.
[[gnu::noinline]] std::uint32_t skipIsoMoments(const Tokenizer::CellsOfRows cells, std::size_t& row, std::size_t rows) {
  std::uint32_t facts = 0;
  std::size_t at = row;
  for (; at < rows; ++at) {
    const std::optional<Moment> moment = readIsoMoment(cells[at]);
    if (!moment) break;
    facts |= isValue | isBare | startsLikeNumber | kNotNumber | notBoolean | when(moment->micros.has_value(), hasTime);
  }
  row = at;
  return facts;
}

char decidePoint(std::uint32_t facts, const Dialect& dialect) {
  if (hasAll(facts, notWithPoint)) return ',';
  if (hasAll(facts, notWithComma) || (facts & (pointIsAmbiguous | commaIsAmbiguous)) == 0) return '.';
  if (dialect.point != 0) return dialect.point;
  if (!hasAll(facts, commaIsAmbiguous) && dialect.delimiter != ';') return '.';
  fail("its numbers, written like 1{}234, may have decimals or thousands: name the decimal mark with {{.decimal}}",
       hasAll(facts, commaIsAmbiguous) ? ',' : '.');
}

/// Chooses long, double or string. Cells such as 12E3, +15551234567 or nan are numbers only beside plainer numbers.
Type decideNumber(std::uint32_t facts, char point, const Dialect& dialect) {
  // Points separate thousands only where the decimal mark is a comma. Elsewhere, 192.168.100.200 is an address.
  const bool strayPoints =
      point == ',' && !hasAll(facts, realWithComma) && dialect.point != ',' && dialect.delimiter != ';';
  if (strayPoints) return Type::string;
  if (!hasAll(facts, point == '.' ? realWithPoint : realWithComma))
    return hasAll(facts, hasPlus) && !hasAll(facts, hasMinus) ? Type::string : Type::int64;
  const bool plain = hasAll(facts, isPlainlyReal) || (hasAll(facts, hasDigits) && !hasAll(facts, mayBeCode));
  return plain && !hasAll(facts, isTooWideForReal) ? Type::float64 : Type::string;
}

}  // namespace

CsvCell CsvCell::of(std::string_view raw, const Dialect& dialect, std::string& spare) {
  if (!isQuoted(raw) || dialect.quote == Quote::none) return {.text = raw, .point = dialect.point};
  return {.text = unquoted(raw, dialect.quote, spare), .quoted = !dialect.quotesAll, .point = dialect.point};
}

bool CsvCell::isNull(const CsvOptions& options) const {
  if (!quoted && (text.empty() || text == "\\N")) return true;
  return isNullMark(text, point, options);
}

bool CsvCell::isMissing() const {
  constexpr std::array<std::string_view, 10> kWords = {"",     "\\N",  "NA",   "N/A",  "n/a",
                                                       "#N/A", "NULL", "null", "None", "<NA>"};
  return std::ranges::contains(kWords, trimmed(text));
}

void Evidence::observe(CsvCell cell, const Dialect& dialect, const CsvOptions& options) {
  if (cell.isNull(options)) {
    facts |= isNullCell;
    return;
  }
  facts |= when(!cell.text.empty() && mayStartNumber(cell.text[0]), startsLikeNumber);
  if (provesText()) return;
  const bool isWord = isPlainlyAWord(cell.text);
  if (!isWord && cell.isMissing()) {
    facts |= isMissingCell;
    return;
  }
  const std::string_view text = trimmed(cell.text);
  facts |= isValue | when(!cell.quoted, isBare) | when(text.contains(dialect.delimiter), holdsDelimiter);
  if (isWord) facts |= kNotNumber | notBoolean | when(std::ranges::none_of(text, isDigit), kNotDate);
  if (!hasAll(facts, kNotNumber)) facts |= numberFacts(text);
  if (!hasAll(facts, notBoolean)) facts |= when(!readBoolean(text), notBoolean);
  if (!hasAll(facts, kNotDate)) facts |= dateFacts(text);
}

void Evidence::observe(const CsvScanner& scanner, std::size_t cell, const CsvOptions& options) {
  constexpr std::uint32_t kPlain = isValue | isBare | hasDigits | notBoolean | kNotDate;
  const char point = scanner.dialect().point == ',' ? ',' : '.';
  const std::uint32_t real =
      isPlainlyReal | (point == '.' ? realWithPoint | notWithComma : realWithComma | notWithPoint);
  const Tokenizer::CellsOfRows cells = scanner.column(cell);
  // The fast path. Returns the first row from `row` that needs the full `observe`, or else `rows`.
  const auto skipPlain = [&, cells, point](std::size_t row, const std::size_t rows) {
    if (provesText()) {
      const std::string_view null = scanner.dialect().quotesAll ? R"("\N")" : R"(\N)";
      const std::size_t longestNull = hasAll(facts, isNullCell) ? 0 : null.size();
      bool mayBeNumber = false;
      for (; row < rows; ++row) {
        const std::string_view text = cells[row];
        if (text.size() <= longestNull) break;
        mayBeNumber |= mayStartNumber(text[text[0] == '"' ? 1 : 0]);
      }
      facts |= when(mayBeNumber, startsLikeNumber);
      return row;
    }
    if (!hasAll(facts, kNotDate)) facts |= skipIsoMoments(cells, row, rows);
    for (; row < rows; ++row) {
      if (cells[row].size() <= PlainNumber::kMaxBytes || hasAll(facts, real)) {
        const PlainRun run = (hasAll(facts, real) ? plainRunFrom<true> : plainRunFrom<false>)(cells, row, rows, point);
        facts |= when(run.end > row, kPlain) | when(run.hasNegative, hasMinus) | when(run.hasReal, real);
        row = run.end;
        if (row == rows) break;
      }
      const std::string_view text = cells[row];
      const LongNumber number(text, point);
      if (!number.valid) break;
      facts |= kPlain | when(text[0] == '-', hasMinus) |
               (number.integer ? when(isTooWide(*number.integer), isTooWideForReal) : real);
    }
    return row;
  };
  std::string spare;
  const NullMarkFilter marks(options);
  const auto nextMarkFrom = [&](std::size_t row) {
    if (options.nullValues.empty() || hasAll(facts, kText | isNullCell)) return scanner.rows();
    // Unquoting can fail, so a quoted cell is left to the slow path, which names its line.
    const auto mayBeMark = [&](std::string_view raw) {
      return marks.mayMatch(raw) && (raw.starts_with('"') || isNullMark(raw, scanner.dialect().point, options));
    };
    while (row < scanner.rows() && !mayBeMark(cells[row])) ++row;
    return row;
  };
  for (std::size_t row = 0, mark = nextMarkFrom(0); !hasAll(facts, kText | isNullCell | startsLikeNumber); ++row) {
    if (row > mark) mark = nextMarkFrom(row);
    if (row < mark) row = skipPlain(row, mark);
    if (row == scanner.rows()) return;
    try {
      observe(CsvCell::of(cells[row], scanner.dialect(), spare), scanner.dialect(), options);
    } catch (const Error& error) {
      fail("{}: {}", scanner.where(row), error.what());
    }
  }
}

bool Evidence::hasValues() const { return hasAll(facts, isValue); }

bool Evidence::provesText() const { return hasAll(facts, kText); }

bool Evidence::mayBeTyped() const {
  return hasAll(facts, isValue) && !provesText() && (facts & (isBare | holdsDelimiter)) != 0;
}

bool Evidence::dependsOnPoint() const { return (facts & (pointIsAmbiguous | commaIsAmbiguous)) != 0; }

char Evidence::point() const {
  if (!hasAll(facts, isBare) || hasAll(facts, kNotNumber)) return 0;
  if (hasAll(facts, notWithPoint | realWithComma)) return ',';
  return hasAll(facts, notWithComma | realWithPoint) ? '.' : '\0';
}

Reading Evidence::decide(const Dialect& dialect, const CsvOptions& options, std::optional<Type> given) const {
  const std::uint32_t all = facts | when(options.decimal == ',', notWithPoint) |
                            when(options.decimal == '.', notWithComma) |
                            when(options.dateOrder == DateOrder::dayFirst, notMonthFirst) |
                            when(options.dateOrder == DateOrder::monthFirst, notDayFirst);
  const bool givenNumber = given == Type::int64 || given == Type::float64;
  const bool givenTime = given == Type::date || given == Type::timestamp;
  // A column whose cells are all quoted is text, unless delimiters inside them made the quotes necessary.
  const bool quotesExcused =
      hasAll(all, holdsDelimiter) && (!hasAll(all, notWithPoint) || !hasAll(all, kNotDate) || options.decimal != 0);
  const bool open = !given && hasValues() && (hasAll(all, isBare) || quotesExcused);
  Reading reading;
  if (givenNumber || (open && !hasAll(all, kNotNumber) && !hasAll(all, losesDigits))) {
    const bool bothFail = hasAll(all, kNotNumber);  // parsing will then reject a cell, and name its line
    reading.point = bothFail ? (dialect.point == ',' ? ',' : '.') : decidePoint(all, dialect);
    reading.type = decideNumber(all, reading.point, dialect);
  } else if (givenTime || (open && !hasAll(all, kNotDate))) {
    if (hasAll(all, orderMatters) && (all & kNotDate) == 0)
      fail("its dates, written like 01/02/2024, may have the day or the month first: say which with {{.dateOrder}}");
    reading.dayFirst = options.dateOrder == DateOrder::dayFirst || !hasAll(all, notDayFirst);
    reading.type = hasAll(all, hasTime) ? Type::timestamp : Type::date;
  } else if (open && !hasAll(all, notBoolean)) {
    reading.type = Type::boolean;
  }
  reading.type = given.value_or(reading.type);
  reading.nullable =
      hasAll(all, isNullCell) || (reading.type != Type::string && (hasAll(all, isMissingCell) || provesText()));
  reading.mayHoldNumbers = !given && (all & (hasDigits | startsLikeNumber)) != 0;
  reading.onlyNulls = !given && (all & (isValue | isMissingCell)) == 0;
  return reading;
}

}  // namespace faro::detail
