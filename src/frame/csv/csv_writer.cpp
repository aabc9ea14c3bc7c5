#include <numeric>

#include "faro/exec/gather.hpp"
#include "faro/ops/layout.hpp"
#include "frame/csv/csv.hpp"
#include "frame/csv/folder_writer.hpp"
#include "frame/csv/printer.hpp"
#include "frame/text/strings.hpp"
#include "io/parts.hpp"
#include "io/save.hpp"
#include "io/shared_file.hpp"
#include "io/streams.hpp"

namespace faro::detail {
namespace {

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
  const auto stage = [&] { return refusingToReplace(std::make_unique<StagedOutput>(path), path, options.overwrite); };
  save(texts, step, fmt::format("the file {:?}", path), stage, [&](const std::string& staged) {
    const StorePtr share = Store::filledBy(runtime.storage(), [&](Store& store) {
      OutputStream out(
          [&](std::string_view bytes) { store.put(0, {.bytes = bytes, .count = bytes.empty() ? 0U : 1U}); },
          compressionOf(path));
      if (options.header && runtime.comm().rank() == 0) out.write(printer.header(plan.names()));
      texts->scanOwned(step, [&](Batch batch) {
        for (const std::string& text : batch.as<std::string>()) out.write(text);
      });
      out.write("", true);
    });
    const Slice all{.store = share.get(), .first = 0, .end = 1};
    const std::vector<std::uint64_t> sizes = gatherAll<std::uint64_t>(runtime.comm(), {all.extent().bytes});
    std::uint64_t offset = std::reduce(sizes.begin(), sizes.begin() + runtime.comm().rank());
    SharedFile file(runtime.comm(), staged);
    RunReader runs(all);
    while (const std::optional<Run> run = runs.next())
      file.write(std::exchange(offset, offset + run->bytes.size()), run->bytes);
    file.close();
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
