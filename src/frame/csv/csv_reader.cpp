#include <algorithm>
#include <optional>

#include "frame/csv/cells.hpp"
#include "frame/csv/csv.hpp"
#include "frame/csv/csv_survey.hpp"

// A query reads a table up to three times: for where its quotes are, for the types of the columns that it uses, and
// for their values. What the first two find is kept for later queries.

namespace faro::detail {
namespace {

class CsvTable : public std::enable_shared_from_this<CsvTable> {
 public:
  CsvTable(std::shared_ptr<Runtime> runtime, const Step& step, CsvSurvey survey, CsvOptions options)
      : runtime_(std::move(runtime)),
        step_(step),
        survey_(std::move(survey)),
        options_(std::move(options)),
        readings_(survey_.names.size()) {}

  Stream open(const Needs& needs) {
    std::vector<std::size_t> untyped = indicesOf(needs);
    std::erase_if(untyped, [&](std::size_t column) { return readings_[column].has_value(); });
    // Many files have no quotes, and that shows while their types are found.
    std::optional<std::vector<Evidence>> evidence;
    if (startsInside_.empty() && !untyped.empty()) evidence = observe(untyped);
    if (evidence) startsInside_.assign(splits().size() + 1, false);
    if (startsInside_.empty()) findQuotes();
    if (!untyped.empty()) decideTypes(untyped, evidence ? *evidence : *observe(untyped));

    Stream stream{.node = nullptr, .slots = Slots(needs.size())};
    for (const std::size_t column : indicesOf(needs)) stream.slots[column] = *readings_[column];
    const auto read = [table = shared_from_this(), columns = indicesOf(needs)](
                          std::size_t split, Runtime& /*runtime*/, Sink sink) { table->read(split, columns, sink); };
    stream.node = std::make_shared<Node>(runtime_, readerOf(step_, kRecordType<Chunk>, sourceOf(survey_.layout, read)));
    return stream;
  }

 private:
  const std::vector<Split>& splits() const { return survey_.layout.plan.splits; }

  CsvScanner scannerFor(std::size_t split) const {
    const int file = splits()[split].file;
    return {survey_.layout.files[file].path, options_.encoding, survey_.files[file].dialect,
            survey_.files[file].namedCells,  splits()[split],   runtime_->comm()};
  }

  /// An action. Visits this rank's splits, and then calls `gather`.
  void lookOver(const std::string& purpose, FunctionRef<void(std::size_t split)> visit,
                FunctionRef<void()> gather) const {
    const auto look = [visit](std::size_t split, Runtime& /*runtime*/, Sink /*sink*/) { visit(split); };
    Recipe recipe = readerOf(step_, kRecordType<Chunk>, sourceOf(survey_.layout, look));
    recipe.role = Role::survey;
    const auto node = std::make_shared<Node>(runtime_, std::move(recipe));
    const auto body = [&] {
      node->scanOwned(step_, [](Batch /*batch*/) {});
      gather();
    };
    act(node, step_, body, purpose);
  }

  /// Until the quotes have been found, it stops and gives false if it meets one.
  bool forEachBatch(std::size_t split, FunctionRef<void(const CsvScanner&)> visit) const {
    CsvScanner scanner = scannerFor(split);
    const bool guesses = startsInside_.empty();
    if (!guesses && startsInside_[split]) scanner.startInsideQuotes();
    for (ByteMeter meter(*runtime_, splits()[split]); scanner.next() && !(guesses && scanner.sawQuotes());
         meter.reach(scanner.fileOffset()))
      visit(scanner);
    return !(guesses && scanner.sawQuotes());
  }

  void findQuotes() {
    const auto endsFile = [&](std::size_t split) {
      return split + 1 == splits().size() || splits()[split + 1].file != splits()[split].file;
    };
    std::vector<std::array<bool, 2>> crossings;
    const auto cross = [&](std::size_t split) {
      const ByteMeter meter(*runtime_, splits()[split]);
      crossings.push_back(endsFile(split) ? std::array{false, false} : scannerFor(split).crossQuotes());
    };
    lookOver("the quotes", cross, [&] { crossings = gatherAll(runtime_->comm(), crossings); });
    startsInside_ = {false};
    for (const std::array<bool, 2>& crossing : crossings)
      startsInside_.push_back(crossing[startsInside_.back() ? 1 : 0]);
  }

  /// An action. Until the quotes have been found, it gives nothing if there are any, or if a row looks wrong.
  std::optional<std::vector<Evidence>> observe(const std::vector<std::size_t>& columns) const {
    std::vector<Evidence> evidence(columns.size());
    bool holds = true;
    const auto look = [&](std::size_t split) {
      const CsvFile& file = survey_.files[splits()[split].file];
      const auto observeRows = [&](const CsvScanner& scanner) {
        for (std::size_t i = 0; i < columns.size(); ++i) {
          const CsvPlace& place = file.places[columns[i]];
          place.cell ? evidence[i].observe(scanner, *place.cell, options_)
                     : evidence[i].observe(folderCell(place), file.dialect, options_);
        }
      };
      try {
        holds = holds && forEachBatch(split, observeRows);
      } catch (const Error&) {
        if (!startsInside_.empty()) throw;
        holds = false;
      }
    };
    lookOver(fmt::format("the types of columns {:x}", hashOf(columns)), look, [&] {
      holds = runtime_->comm().agree("the quotes", holds ? 0 : 1) == 0;
      gatherEach(runtime_->comm(), std::vector(evidence), [&](const std::vector<Evidence>& theirs) {
        for (std::size_t i = 0; i < columns.size(); ++i) evidence[i].facts |= theirs[i].facts;
      });
    });
    return holds ? std::optional(evidence) : std::nullopt;
  }

  void decideTypes(const std::vector<std::size_t>& columns, const std::vector<Evidence>& evidence) {
    const int first = splits().empty() ? 0 : splits().front().file;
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
    }
  }

  bool marksMayDiffer(int first) const {
    const Dialect& ours = survey_.files[first].dialect;
    return std::ranges::any_of(survey_.files, [&](const CsvFile& file) {
      return file.namedCells > 1 &&
             (file.dialect.delimiter != ours.delimiter || (file.dialect.point == ',') != (ours.point == ','));
    });
  }

  /// Text that is quoted is never taken for a null.
  static CsvCell folderCell(const CsvPlace& place) {
    if (!place.folderValue) return {};
    return {.text = *place.folderValue, .quoted = CsvCell{.text = *place.folderValue}.isNull({})};
  }

  void read(std::size_t split, const std::vector<std::size_t>& columns, Sink sink) const {
    const CsvFile& file = survey_.files[splits()[split].file];
    forEachBatch(split, [&](const CsvScanner& scanner) {
      Chunk chunk(scanner.rows(), std::vector<ColumnPtr>(readings_.size()));
      for (const std::size_t column : columns) {
        const Reading& reading = *readings_[column];
        if (const CsvPlace& place = file.places[column]; place.cell) {
          chunk.columns[column] = readColumn(scanner, *place.cell, reading, options_, survey_.names[column]);
        } else {
          Column one(reading.type);
          withContext(survey_.layout.files[splits()[split].file].path,
                      [&] { pushCell(one, folderCell(place), reading, options_); });
          chunk.columns[column] = repeated(reading.type, one.value(0), chunk.rows);
        }
      }
      sink(Batch::of(std::span(&chunk, 1)));
    });
  }

  std::shared_ptr<Runtime> runtime_;
  Step step_;
  CsvSurvey survey_;
  CsvOptions options_;
  std::vector<bool> startsInside_;
  std::vector<std::optional<Reading>> readings_;
};

void checkOptions(const CsvOptions& options) {
  if (options.delimiter == '"' || options.delimiter == '\n' || options.delimiter == '\r')
    fail("the delimiter cannot be {:?}", options.delimiter);
  if (options.decimal != 0 && options.decimal != '.' && options.decimal != ',')
    fail("the decimal mark must be '.' or ',', not {:?}", options.decimal);
  if (options.blockSize < 0 || options.skipRows.value_or(0) < 0 || options.skipAfterHeader.value_or(0) < 0)
    fail("a block size or a number of rows cannot be negative");
}

}  // namespace

PlanPtr csvPlan(const std::shared_ptr<Runtime>& runtime, const Step& step, const Paths& paths,
                const CsvOptions& options) {
  withContext(step.text(), [&] { checkOptions(options); });
  const auto settings = std::tuple(options.delimiter, options.header, options.skipRows, options.skipAfterHeader,
                                   options.inferSchema, options.types, std::vector<std::string>(options.nullValues),
                                   options.decimal, options.dateOrder, options.encoding, options.blockSize);
  CsvSurvey survey = lookFromRoot(*runtime, step, paths, fmt::format("with options {:x}", hashOf(settings)), 0,
                                  [&](const std::vector<InputFile>& files) {
                                    return surveyCsv(files, paths, options, runtime->defaultParallelism());
                                  });
  const auto table = std::make_shared<CsvTable>(runtime, step, survey, options);
  auto plan =
      std::make_shared<Plan>(runtime, step, survey.names, [table](const Needs& needs) { return table->open(needs); });
  plan->bytes = sizeOfFiles(survey.layout.files);
  return plan;
}

}  // namespace faro::detail
