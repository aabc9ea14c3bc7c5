#include "frame/csv/sniffer.hpp"

#include <algorithm>
#include <span>

#include "frame/csv/csv_input.hpp"
#include "frame/csv/inference.hpp"
#include "frame/csv/sample_rows.hpp"
#include "frame/csv/tokenizer.hpp"
#include "frame/text/dates.hpp"
#include "frame/text/numbers.hpp"
#include "frame/text/strings.hpp"

// Finds the header among a file's first rows. Whatever is skipped must plainly not be data.

namespace faro::detail {
namespace {

using RowSpan = std::span<const SampleRow>;

class Sniffer {
 public:
  Sniffer(const std::string& path, const CsvOptions& options)
      : path_(path), options_(options), sample_(sampleRows(path, options, dialect_)), width_(usualWidth(sample_)) {}

  Dialect run() {
    RowSpan rows = sample_;
    while (!rows.empty() && rows[0].filled == 0 && (width_ > 1 || options_.header.value_or(true)))
      rows = rows.subspan(1);
    if (rows.empty()) return dialect_;
    if (!options_.skipRows) rows = withoutTitles(rows);
    dialect_.quotesAll = std::ranges::all_of(rows, [](const SampleRow& row) {
      return std::ranges::all_of(row.cells, [](const std::string& cell) { return cell.empty() || isQuoted(cell); });
    });
    dialect_.cells = rows[0].cells.size();
    dialect_.dataStart = rows[0].start;
    if (options_.header ? *options_.header : isHeader(rows)) {
      takeHeader(rows);
    } else {
      for (std::size_t i = 0; i < dialect_.cells; ++i) dialect_.names.push_back(fmt::format("_c{}", i));
    }
    findPoint(rows);
    return dialect_;
  }

 private:
  std::string where(const SampleRow& row) const {
    return fmt::format("{}, line {}", path_, lineAt(path_, options_.encoding, dialect_.newline, row.start));
  }

  Evidence evidenceOf(RowSpan rows, std::size_t cell) const {
    Evidence evidence;
    std::string spare;
    for (const SampleRow& row : rows) {
      if (row.cells.size() != width_ || cell >= width_) continue;
      try {
        const CsvCell read = CsvCell::of(row.cells[cell], dialect_, spare);
        evidence.observe(read, dialect_, options_);
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): reading the cell will report it, with its line
      }
    }
    return evidence;
  }

  /// How the first row's cells compare with the columns of numbers, booleans and dates below them.
  struct Contrast {
    int textOverTyped = 0;
    int typedOverTyped = 0;
  };

  Contrast contrastOf(RowSpan rows) const {
    Contrast contrast;
    for (std::size_t cell = 0; cell < std::min(width_, rows[0].cells.size()); ++cell) {
      const std::string& raw = rows[0].cells[cell];
      Evidence top;
      top.observe({.text = isQuoted(raw) && dialect_.quotesAll ? std::string_view(raw).substr(1, raw.size() - 2) : raw},
                  dialect_, options_);
      const Evidence below = evidenceOf(rows.subspan(1), cell);
      if (top.hasValues() && (below.hasValues() ? below.mayBeTyped() : rows.size() == 1 && top.mayBeTyped())) {
        ++(!top.mayBeTyped() ? contrast.textOverTyped : contrast.typedOverTyped);
      }
    }
    return contrast;
  }

  bool isComment(RowSpan rows) const {
    return width_ > 1 && rows.size() > 1 && rows[0].isComment &&
           (rows[0].cells.size() != width_ || contrastOf(rows.subspan(1)).textOverTyped > 0);
  }

  bool mayBeTitle(RowSpan rows) const {
    const SampleRow& row = rows[0];
    if (width_ < 2 || rows.size() < 2 || trimmed(row.cells[0]).empty()) return false;
    if (row.filled == 1 || (row.filled == 2 && width_ >= 4 && (row.cells.size() == 2 || row.cells[2].empty())))
      return true;
    return row.cells.size() < width_ &&
           std::ranges::count(rows.first(std::min<std::size_t>(rows.size() - 1, 8)), 0, &SampleRow::filled) > 0;
  }

  RowSpan withoutTitles(RowSpan rows) const {
    while (rows.size() > 1 && width_ > 1 && (rows[0].filled == 0 || isComment(rows))) rows = rows.subspan(1);
    if (options_.header == false) return rows;
    RowSpan rest = rows;
    std::size_t fullest = 0;
    bool setApart = false;
    for (; rest.size() > 1 && (rest[0].filled == 0 || isComment(rest) || mayBeTitle(rest)); rest = rest.subspan(1)) {
      setApart = rest[0].filled == 0;
      if (!rest[0].isComment && rest[0].cells.size() >= width_) fullest = std::max(fullest, rest[0].filled);
    }
    if (rest.size() == rows.size()) return rows;
    // What follows must plainly be a header, or the rows above it may be the table's own.
    const Contrast contrast = contrastOf(rest);
    const bool titlesAreBare =
        std::all_of(rows.begin(), rest.begin(), [](const SampleRow& row) { return row.cells.size() == 1; });
    const bool isHeader =
        contrast.textOverTyped > 0 || (contrast.typedOverTyped == 0 && (setApart || (titlesAreBare && width_ > 2)));
    if (isHeader && rest[0].filled > std::max<std::size_t>(1, fullest)) return rest;
    if (rows[0].filled == 1 && rows[0].cells.size() > 2 && rest[0].filled > 2 && options_.header != true) {
      fail(
          "{}: this row may be a title or part of the table: say how many lines are above the table with {{.skipRows}}",
          where(rows[0]));
    }
    return rows;
  }

  /// Columns are often named by years, dates or a count.
  static bool namesRise(const SampleRow& row, std::size_t count) {
    std::vector<double> steps;
    for (const std::string& cell : row.cells) {
      const std::optional<Number> number = readNumber(trimmed(cell));
      if (const std::optional<Moment> moment = readMoment(trimmed(cell), true)) steps.push_back(moment->days);
      if (number && number->integer &&
          (std::cmp_equal(*number->integer, steps.size()) || (number->real >= 1800 && number->real <= 2200)))
        steps.push_back(number->real);
    }
    return steps.size() == count && std::ranges::adjacent_find(steps, std::greater_equal()) == steps.end();
  }

  bool isHeader(RowSpan rows) const {
    const auto [textOverTyped, typedOverTyped] = contrastOf(rows);
    if (typedOverTyped == 0) return true;
    const bool rises = namesRise(rows[0], typedOverTyped);
    if (textOverTyped > 0 ? !rises && textOverTyped <= typedOverTyped : rises && typedOverTyped > 1) {
      fail("{}: this row may be a header or data: say which with {{.header}}", where(rows[0]));
    }
    return textOverTyped > 0;
  }

  void takeHeader(RowSpan& rows) {
    const SampleRow& header = rows[0];
    std::vector<std::string>& names = dialect_.names;
    std::string spare;
    withContext(where(header), [&] {
      for (const std::string& raw : header.cells) names.emplace_back(trimmed(CsvCell::of(raw, dialect_, spare).text));
      if (!std::ranges::all_of(names, isUtf8))
        fail("the header is not UTF-8: name its encoding, such as windows-1252, with {{.encoding}}");
    });
    if (header.cells[0].starts_with("# ")) names[0].erase(0, 2);  // as NumPy writes it
    rows = rows.subspan(1);
    if (!options_.skipAfterHeader && rows.size() > 2) {
      // Merged cells leave gaps in the upper row of a header. One word over numbers is otherwise just a bad cell.
      const bool hasGaps =
          header.filled < header.cells.size() && rows[0].filled == header.cells.size() && !names[0].empty();
      const Contrast second = contrastOf(rows);
      if (second.textOverTyped > (hasGaps ? 0 : 1) && second.typedOverTyped == 0) {
        fail(
            "{}: this row has text where those below have numbers. If it is part of the header, set "
            "{{.skipAfterHeader}} to 1, and if it is data, to 0",
            where(rows[0]));
      }
    }
    const std::size_t skipped = std::min<std::size_t>(rows.size(), options_.skipAfterHeader.value_or(0));
    dialect_.dataStart = skipped > 0 ? rows[skipped - 1].end : header.end;
    rows = rows.subspan(skipped);

    const auto isEmptyBelow = [&](std::size_t cell) {
      return std::ranges::all_of(rows, [&](const SampleRow& row) {
        return cell >= row.cells.size() || trimmed(row.cells[cell]).empty() || row.cells[cell] == R"("")";
      });
    };
    if (width_ == names.size() + 1 && isEmptyBelow(names.size())) dialect_.cells = width_;
    while (names.size() > 1 && names.back().empty() && isEmptyBelow(names.size() - 1)) names.pop_back();
    if (width_ == names.size()) dialect_.cells = width_;
    nameUniquely(names);
  }

  /// As Spark does.
  static void nameUniquely(std::vector<std::string>& names) {
    std::map<std::string, int> uses;
    for (const std::string& name : names) ++uses[name];
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (!names[i].empty() && uses[names[i]] == 1) continue;
      std::string unique = (names[i].empty() ? "_c" : names[i]) + std::to_string(i);
      while (!uses.try_emplace(unique, 1).second) unique += '_';
      names[i] = unique;
    }
  }

  void findPoint(RowSpan rows) {
    std::string marks;
    for (std::size_t cell = 0; cell < dialect_.names.size(); ++cell) {
      if (const char mark = evidenceOf(rows, cell).point(); mark != 0 && marks.find(mark) == std::string::npos)
        marks += mark;
    }
    dialect_.point = marks.size() == 1 ? marks[0] : '\0';
    if (options_.decimal != 0) dialect_.point = options_.decimal;
  }

  const std::string& path_;
  const CsvOptions& options_;
  Dialect dialect_;
  SampleRows sample_;
  std::size_t width_;
};

}  // namespace

Dialect sniffDialect(const std::string& path, const CsvOptions& options) { return Sniffer(path, options).run(); }

}  // namespace faro::detail
