#include <fcntl.h>

#include <cstdio>
#include <filesystem>
#include <numeric>
#include <set>

#include "faro/exec/gather.hpp"
#include "faro/ops/layout.hpp"
#include "frame/column_names.hpp"
#include "frame/csv/folders.hpp"
#include "frame/csv/printer.hpp"
#include "frame/plan/steps.hpp"
#include "frame/sources.hpp"
#include "frame/text/strings.hpp"
#include "io/parts.hpp"
#include "io/save.hpp"

namespace faro::detail {
namespace {

namespace fs = std::filesystem;

/// A step whose records are the text of some rows each.
NodePtr printed(const Step& step, const Stream& stream, const CsvPrinter& printer) {
  return derive({.step = step,
                 .type = &kRecordType<std::string>,
                 .inputs = {stream.node},
                 .compute = [printer](const Task& task) {
                   Bytes bytes;
                   std::string text;
                   readChunks(task, [&](const Chunk& chunk) {
                     bytes.clear();
                     printer.print(chunk, 0, chunk.rows, bytes);
                     text = bytes.view();
                     task.out(Batch::of(std::span(&text, 1)));
                   });
                 }});
}

/// Each rank stores its share, so that it can learn where that goes in the file. Compressed shares may be joined too.
void writeOneFile(const Plan& plan, const Stream& stream, const Step& step, const std::string& path,
                  const CsvSaveOptions& options, char delimiter) {
  const CsvPrinter printer(delimiter, indicesOf(plan.all()));
  const NodePtr texts = printed(step, stream, printer);
  Runtime& runtime = *plan.runtime();
  const auto stage = [&] {
    return refusingToReplace(std::make_unique<StagedOutput>(path, StagedOutput::Start::empty), path, options.overwrite);
  };
  save(texts, step, fmt::format("the file {:?}", path), stage, [&](const std::string& staged) {
    const StorePtr share = Store::filledBy(runtime.storage(), [&](Store& store) {
      OutputStream out(
          [&](std::string_view bytes) { store.put(0, {.bytes = bytes, .count = bytes.empty() ? 0U : 1U}); },
          compressionOf(path));
      if (options.header && runtime.comm().rank() == 0) out.write(printer.header(plan.names()));
      texts->scanOwned(step, [&](Batch batch) { out.write(batch.as<std::string>()[0]); });
      out.write("", true);
    });
    const Slice all{.store = share.get(), .first = 0, .end = 1};
    const std::vector<std::uint64_t> sizes = gatherAll<std::uint64_t>(runtime.comm(), {all.extent().bytes});
    std::uint64_t offset = std::reduce(sizes.begin(), sizes.begin() + runtime.comm().rank());
    const File file(staged, O_WRONLY);
    RunReader runs(all);
    while (const std::optional<Run> run = runs.next())
      file.write(std::exchange(offset, offset + run->bytes.size()), run->bytes);
    file.sync();
  });
}

/// Writes one partition's rows, which come sorted by their folder, so that one file is open at a time.
class PartWriter {
 public:
  PartWriter(const Plan& plan, const std::vector<std::size_t>& keys, const CsvPrinter& printer,
             const CsvSaveOptions& options, fs::path root, int partition)
      : plan_(plan),
        keys_(keys),
        printer_(printer),
        options_(options),
        root_(std::move(root)),
        name_(partName(partition, ".csv", options.compression)) {}

  void add(const Chunk& chunk) {
    for (std::size_t first = 0, end = 0; first < chunk.rows; first = end) {
      for (end = keys_.empty() ? chunk.rows : first + 1; end < chunk.rows && sameFolder(chunk, first, end);) ++end;
      open(folderOf(chunk, first));
      bytes_.clear();
      printer_.print(chunk, first, end, bytes_);
      file_->write(bytes_.view());
    }
  }

  void open(const fs::path& folder) {
    if (file_ && folder == folder_) return;
    close();
    folder_ = folder;
    std::error_code raced;  // another rank may make it at the same moment, and any real failure shows just below
    fs::create_directories(root_ / folder, raced);
    file_.emplace(root_ / folder / name_, options_.compression);
    if (options_.header) file_->write(printer_.header(plan_.names()));
  }

  void close() {
    if (!file_) return;
    file_->write("", true);
    file_.reset();
    for (fs::path folder = folder_; !folder.empty(); folder = folder.parent_path())
      File(root_ / folder, O_RDONLY).sync();
  }

 private:
  bool sameFolder(const Chunk& chunk, std::size_t a, std::size_t b) const {
    return std::ranges::all_of(keys_, [&](std::size_t key) {
      const Column& column = *chunk.columns[key];
      return column.isNull(a) == column.isNull(b) &&
             withCell(column.type(), [&]<class Cell>(Cell) { return column.get<Cell>(a) == column.get<Cell>(b); });
    });
  }

  fs::path folderOf(const Chunk& chunk, std::size_t row) const {
    fs::path folder;
    for (const std::size_t key : keys_) {
      Value value = chunk.columns[key]->value(row);
      if (auto* real = std::get_if<double>(&value)) *real = canonical(*real);
      folder /= folderFor(plan_.names()[key], value.index() == 0 ? std::nullopt : std::optional(toString(value)));
    }
    return folder;
  }

  const Plan& plan_;
  const std::vector<std::size_t>& keys_;
  const CsvPrinter& printer_;
  const CsvSaveOptions& options_;
  fs::path root_;
  std::string name_;
  fs::path folder_;
  std::optional<OutputStream> file_;
  Bytes bytes_;
};

void writeFolder(const PlanPtr& plan, const Step& step, const std::string& path, const CsvSaveOptions& options,
                 char delimiter) {
  std::vector<std::size_t> keys;
  Needs inFiles = plan->all();
  withContext(step.text(), [&] {
    for (const std::string& name : options.partitionBy)
      inFiles[keys.emplace_back(columnIndex(plan->names(), name))] = false;
    if (std::set(keys.begin(), keys.end()).size() < keys.size() || keys.size() == inFiles.size())
      fail("partitionBy must name each column once, and leave at least one for the files");
  });
  const Stream stream =
      (keys.empty() ? plan : arrangePlan(plan, step, Arrangement::sortedWithin, Columns(options.partitionBy), {}))
          ->open(plan->all());
  const CsvPrinter printer(delimiter, indicesOf(inFiles));
  const auto stage = [&] {
    std::unique_ptr<StagedOutput> output = stageParts(path, options.overwrite);
    if (options.header)
      OutputStream(fs::path(output->path()) / kSchemaFile, Compression::none)
          .write(schemaText(fieldsOf(*plan, stream)), true);
    return output;
  };
  save(stream.node, step, fmt::format("the folder {:?} by {:x}", path, hashOf(keys)), stage,
       [&](const std::string& staged) {
         bool wrote = keys.empty();
         for (auto [partition, end] = stream.node->owned(); partition < end; ++partition) {
           PartWriter part(*plan, keys, printer, options, staged, partition);
           if (keys.empty()) part.open("");
           stream.node->scan(partition, step, [&](Batch batch) {
             for (const Chunk& chunk : batch.as<Chunk>()) part.add(chunk);
             wrote = true;
           });
           part.close();
         }
         Comm& comm = plan->runtime()->comm();
         if (comm.agree("the folders that were written", wrote ? 1 : 0) == 0 && comm.rank() == 0) {
           // With no rows there are no folders, so one part keeps the columns' names.
           const std::string header =
               options.header ? CsvPrinter(delimiter, indicesOf(plan->all())).header(plan->names()) : "";
           OutputStream(fs::path(staged) / partName(0, ".csv", Compression::none), Compression::none)
               .write(header, true);
         }
       });
}

}  // namespace

void writeCsv(const PlanPtr& plan, const Step& step, const std::string& path, const CsvSaveOptions& options) {
  const std::string name = lowerCase(compressionOf(path) == Compression::none ? path : path.substr(0, path.rfind('.')));
  const char delimiter = options.delimiter != 0 ? options.delimiter : (name.ends_with(".tsv") ? '\t' : ',');
  if (!options.partitionBy.empty() || !(name.ends_with(".csv") || name.ends_with(".tsv"))) {
    writeFolder(plan, step, path, options, delimiter);
    return;
  }
  if (options.compression != Compression::none && options.compression != compressionOf(path)) {
    fail("{}: to compress one file, end its name in {}", step.text(), extensionFor(options.compression));
  }
  writeOneFile(*plan, plan->open(plan->all()), step, path, options, delimiter);
}

void printCsv(const PlanPtr& plan, const Step& step, const CsvSaveOptions& options) {
  const CsvPrinter printer(options.delimiter != 0 ? options.delimiter : ',', indicesOf(plan->all()));
  // Stored first, so that a failure prints nothing.
  const NodePtr texts = stored(step, coalesced(step, printed(step, plan->open(plan->all()), printer), 1));
  act(texts, step, [&] {
    if (plan->runtime()->comm().rank() != 0) return;
    if (options.header) writeToStandardOutput(printer.header(plan->names()));
    texts->scanOwned(step, [](Batch batch) {
      for (const std::string& text : batch.as<std::string>()) writeToStandardOutput(text);
    });
  });
}

}  // namespace faro::detail
