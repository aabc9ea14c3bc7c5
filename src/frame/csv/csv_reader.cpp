#include <algorithm>
#include <exception>
#include <optional>

#include "frame/csv/cells.hpp"
#include "frame/csv/csv.hpp"
#include "frame/csv/csv_columns.hpp"
#include "frame/physical/file_scan.hpp"

// A query reads CSV files up to three times: to find which splits start inside quotes, to infer the types of the
// columns that it uses, and to parse their values. The results of the first two passes are kept for later queries.

namespace faro::detail {
namespace {

class CsvTable final : public Table, public std::enable_shared_from_this<CsvTable> {
 public:
  explicit CsvTable(const std::shared_ptr<CsvSplits>& splits)
      : splits_(splits),
        survey_(splits->survey()),
        options_(splits->options()),
        columns_(splits),
        readings_(survey_.names.size()) {}

  Slots slotsOf(const Positions& columns) override {
    splits_->prepareTexts();
    Positions untyped = columns;
    std::erase_if(untyped, [&](std::size_t column) { return readings_[column].has_value(); });
    // Many files have no quotes, so type inference runs first on that guess, which saves a pass if it holds.
    std::optional<std::vector<Evidence>> evidence;
    if (!splits_->knowsQuotes() && !untyped.empty()) evidence = observe(untyped);
    if (evidence) splits_->noteNoQuotes();
    if (!splits_->knowsQuotes()) splits_->findQuotes();
    if (!untyped.empty()) decideTypes(untyped, evidence ? *evidence : *observe(untyped));

    Slots slots;
    for (const std::size_t column : columns) slots.push_back(*readings_[column]);
    return slots;
  }

  NodePtr scan(const ScanRequest& request) override {
    const ColumnScan& wanted = request.wanted;
    const auto read = [table = shared_from_this(), wanted](std::size_t split, Runtime& /*runtime*/, Sink sink) {
      table->read(split, wanted, sink);
    };
    return std::make_shared<Node>(splits_->runtime(), fileScanRecipe(splits_->step(), sourceOf(survey_.layout, read),
                                                                     survey_.names, wanted.columns()));
  }

  Estimate estimate() const override {
    return Estimate::ofFiles(sizeOfFiles(survey_.layout.files), survey_.names.size());
  }

 private:
  /// An action. Gathers type evidence. Before `knowsQuotes()`, returns nothing if it meets a quote or a malformed row.
  std::optional<std::vector<Evidence>> observe(const std::vector<std::size_t>& columns) const {
    std::vector<Evidence> evidence(columns.size());
    bool holds = true;
    std::exception_ptr malformed;
    const auto look = [&](std::size_t split) {
      const CsvFile& file = splits_->fileOf(split);
      const auto observeRows = [&](const CsvScanner& scanner) {
        for (std::size_t i = 0; i < columns.size(); ++i) {
          const CsvPlace& place = file.places[columns[i]];
          place.cell ? evidence[i].observe(scanner, *place.cell, options_)
                     : evidence[i].observe(folderCell(place), file.dialect, options_);
        }
        return true;
      };
      try {
        holds = holds && splits_->forEachBatch(split, observeRows);
      } catch (const Error&) {
        if (splits_->knowsQuotes()) malformed = std::current_exception();
        holds = false;
      }
    };
    splits_->lookOver(fmt::format("the types of columns {:x}", hashOf(columns)), look, [&] {
      holds = splits_->runtime()->comm().agree("the quotes", holds ? 0 : 1) == 0;
      // Failing at once would interrupt the lower ranks, which may be about to find an earlier bad row.
      if (malformed) std::rethrow_exception(malformed);
      gatherEach(splits_->runtime()->comm(), std::vector(evidence), [&](const std::vector<Evidence>& theirs) {
        for (std::size_t i = 0; i < columns.size(); ++i) evidence[i].facts |= theirs[i].facts;
      });
    });
    return holds ? std::optional(evidence) : std::nullopt;
  }

  void decideTypes(const std::vector<std::size_t>& columns, const std::vector<Evidence>& evidence) {
    const int first = splits_->all().empty() ? 0 : splits_->all().front().file;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      withContext(fmt::format("{}, column {:?}", survey_.layout.files[first].path, survey_.names[columns[i]]), [&] {
        readings_[columns[i]] =
            evidence[i].decide(survey_.files[first].dialect, options_, survey_.givenTypes[columns[i]]);
        if (readings_[columns[i]]->type != Type::string && evidence[i].dependsOnPoint() && options_.decimal == 0 &&
            marksMayDiffer(first)) {
          readings_[columns[i]].reset();
          fail(
              "the files may differ in their decimal marks, which changes numbers like 1.234: read them one by one, or "
              "name the mark with {{.decimal}}");
        }
      });
      Reading& reading = *readings_[columns[i]];
      if (reading.type == Type::string || reading.type == Type::float64)
        reading.origins = {columns_.originOf(columns[i], reading)};
    }
  }

  bool marksMayDiffer(int first) const {
    const Dialect& ours = survey_.files[first].dialect;
    return std::ranges::any_of(survey_.files, [&](const CsvFile& file) {
      return file.namedCells > 1 &&
             (file.dialect.delimiter != ours.delimiter || (file.dialect.point == ',') != (ours.point == ','));
    });
  }

  Vector cellsOf(std::size_t split, const CsvScanner& scanner, std::size_t column) const {
    const Reading& reading = *readings_[column];
    const CsvPlace& place = splits_->fileOf(split).places[column];
    if (place.cell) return readColumn(scanner, *place.cell, reading, options_, survey_.names[column]);
    Column one(reading.type);
    withContext(splits_->pathOf(split), [&] { pushCell(one, folderCell(place), reading, options_); });
    return Vector::constant(share(std::move(one)), scanner.rows());
  }

  void read(std::size_t split, ColumnScan wanted, Sink sink) const {
    splits_->forEachBatch(split, [&](const CsvScanner& scanner) {
      wanted.pass(
          scanner.rows(), [&](std::size_t i) { return cellsOf(split, scanner, wanted.columns()[i]); },
          [&](const Chunk& chunk) { passChunk(sink, chunk); });
      return true;
    });
  }

  std::shared_ptr<CsvSplits> splits_;
  const CsvSurvey& survey_;
  const CsvOptions& options_;
  CsvColumns columns_;
  std::vector<std::optional<Reading>> readings_;
};

void checkOptions(const CsvOptions& options) {
  if (options.delimiter == '"' || options.delimiter == '\n' || options.delimiter == '\r')
    fail("the delimiter cannot be {:?}", options.delimiter);
  for (const auto& [name, type] : options.types) {
    if (isList(type)) fail("the column {:?} cannot be read as a list: read it as a string, and use split", name);
  }
  if (options.decimal != 0 && options.decimal != '.' && options.decimal != ',')
    fail("the decimal mark must be '.' or ',', not {:?}", options.decimal);
  if (options.blockSize < 0 || options.skipRows.value_or(0) < 0 || options.skipAfterHeader.value_or(0) < 0 ||
      options.skipFooter.value_or(0) < 0)
    fail("a block size or a number of rows cannot be negative");
}

}  // namespace

Frame csvFrame(const std::shared_ptr<Runtime>& runtime, const Step& step, const Paths& paths,
               const CsvOptions& options) {
  withContext(step.text(), [&] { checkOptions(options); });
  const auto settings =
      std::tuple(options.delimiter, options.header, options.skipRows, options.skipAfterHeader, options.inferSchema,
                 options.types, std::vector<std::string>(options.nullValues), options.decimal, options.dateOrder,
                 options.encoding, options.blockSize, options.quote, options.skipFooter, options.comments);
  CsvSurvey survey =
      lookFromRoot(*runtime, step, paths, fmt::format("with options {:x}", hashOf(settings)), 0,
                   [&](const std::vector<InputFile>& files) { return surveyCsv(*runtime, files, paths, options); });
  const auto table = std::make_shared<CsvTable>(std::make_shared<CsvSplits>(runtime, step, survey, options));
  return Frame::of(runtime, step, table, survey.names, {.inputs = digestOf(survey.layout.files)});
}

}  // namespace faro::detail
