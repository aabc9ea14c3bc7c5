#include "faro/io/text_reader.hpp"

#include <algorithm>
#include <utility>

#include "io/file_source.hpp"
#include "io/text_scanner.hpp"

namespace faro::detail {
namespace {

class TextSource final : public FileSource {
 public:
  TextSource(const std::shared_ptr<Runtime>& runtime, Survey found, TextOptions options)
      : FileSource(std::move(found), Unit::bytes), options_(std::move(options)), texts_(runtime, survey()) {}

  bool cutsCompressedFiles() const { return texts_.cutsCompressedFiles(); }
  void prepareTexts() { texts_.prepare(options_.delimiter.empty() ? "\n" : options_.delimiter); }

  // Each rank counts the lines of its own splits, except where no split follows that would need the count.
  void numberRows(Node& reader) override {
    prepareTexts();
    Comm& comm = reader.runtime().comm();
    std::vector<std::uint64_t> counts;
    for (auto [partition, end] = reader.owned(); partition < end; ++partition) {
      for (const Split& split : splitsOf(partition))
        counts.push_back(split.end == fileOf(split).size ? 0 : countLines(split, reader.runtime()));
    }
    counts = gatherAll(comm, counts);
    std::uint64_t before = 0;
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (splits()[i].begin == 0) before = 0;
      before += std::exchange(counts[i], before);
    }
    linesBefore_ = std::move(counts);
  }

  bool readsAnyRange() const override { return options_.linesPerRecord == 1 && !cutsCompressedFiles(); }
  std::uint64_t firstRow(const Split& split) const override {
    return (linesBefore_[&split - splits().data()] + options_.linesPerRecord - 1) / options_.linesPerRecord;
  }

 private:
  std::uint64_t countLines(const Split& split, Runtime& runtime) const {
    constexpr std::uint64_t kLinesPerPoll = 4096;
    fileOf(split).checkUnchanged();
    std::uint64_t count = 0;
    TextScanner(texts_.of(split), options_.delimiter).forEach([&](std::string_view /*line*/) {
      if (++count % kLinesPerPoll == 0) runtime.comm().poll(Clock::now());
    });
    return count;
  }

  void read(const Split& split, Runtime& runtime, Sink sink) const override {
    TextScanner scanner(texts_.of(split), options_.delimiter);
    ByteMeter meter(runtime, split);
    const auto pass = [&](Batch batch) {
      sink(batch);
      meter.reach(scanner.fileOffset());
    };
    Emitter<std::string> emit(runtime.comm(), pass);
    if (options_.linesPerRecord == 1) {
      scanner.forEach([&](std::string_view line) { emit(line); });
    } else {
      readRecords(scanner, split, emit);
    }
    emit.flush();
  }

  void readRecords(TextScanner& scanner, const Split& split, Emitter<std::string>& emit) const {
    const std::uint64_t borrowed = (firstRow(split) * options_.linesPerRecord) - linesBefore_[&split - splits().data()];
    for (std::uint64_t i = 0; i < borrowed && scanner.inSplit(); ++i) scanner.next();
    while (scanner.inSplit()) {
      const std::optional<std::string_view> line = scanner.next();
      if (!line) break;
      refill(emit.slot(), *line);
      if (!completeRecord(scanner, emit.slot(), fileOf(split))) break;
      emit.commit();
    }
  }

  /// Returns false if there were only blank lines, which editors leave at the ends of files.
  bool completeRecord(TextScanner& scanner, std::string& record, const InputFile& file) const {
    for (int count = 1; count < options_.linesPerRecord; ++count) {
      const std::optional<std::string_view> line = scanner.next();
      if (!line && record.find_first_not_of('\n') == std::string::npos) return false;
      if (!line)
        fail("the last record of {} has {} of its {} lines: is the file truncated?", file.path, count,
             options_.linesPerRecord);
      record += '\n';
      record += *line;
    }
    return true;
  }

  TextOptions options_;
  SplitTexts texts_;
  std::vector<std::uint64_t> linesBefore_;
};

class WholeFileSource final : public FileSource {
 public:
  explicit WholeFileSource(Survey survey) : FileSource(std::move(survey), Unit::bytes) {}

 private:
  void read(const Split& split, Runtime& runtime, Sink sink) const override {
    constexpr std::size_t kReadBytes = 64 * kKiB;
    const ByteMeter meter(runtime, split);
    std::pair<std::string, std::string> record(fileOf(split).path, "");
    record.second.reserve(fileOf(split).size);
    InputStream input(record.first, 0, &runtime.storage());
    for (Bytes bytes; input.readInto(bytes, kReadBytes); bytes.clear()) {
      record.second += bytes.view().substr(record.second.empty() ? checkTextStart(bytes.view(), record.first) : 0);
    }
    passAll(runtime.comm(), Batch::of(std::span(&record, 1)), sink);
  }
};

std::vector<Stretch> allOf(const std::vector<InputFile>& files) {
  std::vector<Stretch> stretches;
  stretches.reserve(files.size());
  for (int index = 0; const InputFile& file : files) stretches.push_back({.file = index++, .end = file.size});
  return stretches;
}

}  // namespace

NodePtr readText(const std::shared_ptr<Runtime>& runtime, const Step& step, const Paths& paths,
                 const TextOptions& options) {
  if (options.blockSize < 0 || options.minPartitions < 0)
    fail("{}: blockSize and minPartitions cannot be negative", step.text());
  if (options.linesPerRecord < 1)
    fail("{}: linesPerRecord must be at least 1, not {}", step.text(), options.linesPerRecord);
  if (options.linesPerRecord > 1 && !options.delimiter.empty())
    fail("{}: give linesPerRecord or a delimiter, not both", step.text());
  const std::string arguments = fmt::format("with blockSize {}, linesPerRecord {} and delimiter {:?}",
                                            options.blockSize, options.linesPerRecord, options.delimiter);
  Survey survey =
      lookFromRoot(*runtime, step, paths, arguments, options.minPartitions, [&](const std::vector<InputFile>& files) {
        return Survey{.files = files,
                      .plan = planText(files, allOf(files), *runtime, options.blockSize, options.minPartitions)};
      });
  const auto source = std::make_shared<TextSource>(runtime, std::move(survey), options);
  Recipe recipe = readerOf(step, kRecordType<std::string>, source);
  if (source->cutsCompressedFiles()) recipe.prepare = [source](Node& /*node*/) { source->prepareTexts(); };
  if (options.linesPerRecord > 1) recipe.prepare = [](Node& node) { node.files()->numberRows(node); };
  return std::make_shared<Node>(runtime, std::move(recipe));
}

NodePtr readWholeFiles(const std::shared_ptr<Runtime>& runtime, const Step& step, const Paths& paths, int partitions) {
  Survey survey = lookFromRoot(*runtime, step, paths, "whole", partitions, [&](const std::vector<InputFile>& files) {
    constexpr std::uint64_t kOpeningBytes = 4 * kKiB;  // opening a file costs about as much as reading this
    std::vector<Stretch> stretches;
    stretches.reserve(files.size());
    for (int index = 0; const InputFile& file : files) {
      stretches.push_back({.file = index++, .end = file.size + kOpeningBytes, .grain = file.size + kOpeningBytes});
    }
    const std::int64_t count =
        partitions > 0 ? partitions : defaultBlockCount(lengthOf(stretches), runtime->defaultParallelism());
    return Survey{.files = files, .plan = cutEvenly(stretches, count)};
  });
  const auto source = std::make_shared<WholeFileSource>(std::move(survey));
  return std::make_shared<Node>(runtime, readerOf(step, kRecordType<std::pair<std::string, std::string>>, source));
}

}  // namespace faro::detail
