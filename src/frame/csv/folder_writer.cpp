#include "frame/csv/folder_writer.hpp"

#include <fcntl.h>

#include <filesystem>

#include "frame/csv/folders.hpp"
#include "frame/csv/printer.hpp"
#include "frame/logical/operations.hpp"
#include "frame/physical/key_check.hpp"
#include "frame/physical/planner.hpp"
#include "frame/text/column_names.hpp"
#include "io/parts.hpp"
#include "io/save.hpp"
#include "io/streams.hpp"

namespace faro::detail {
namespace {

namespace fs = std::filesystem;

/// Writes one partition's rows, which come sorted by their folder, so that one file is open at a time.
class PartWriter {
 public:
  PartWriter(const Frame& frame, const std::vector<std::size_t>& keys, const CsvPrinter& printer,
             std::string_view header, const CsvSaveOptions& options, fs::path root, int partition)
      : frame_(frame),
        keys_(keys),
        printer_(printer),
        header_(header),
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
    // Another rank may make them at the same moment, and any real failure shows just below.
    for (fs::path made = root_; const fs::path& name : folder) mkdir((made /= name).c_str(), ACCESSPERMS);
    file_.emplace(root_ / folder / name_, options_.compression);
    file_->write(header_);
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
      const Column& column = *chunk.columns[key].flat();
      return column.isNull(a) == column.isNull(b) &&
             withCell(column.type(), [&]<class Cell>(Cell) { return column.get<Cell>(a) == column.get<Cell>(b); });
    });
  }

  fs::path folderOf(const Chunk& chunk, std::size_t row) const {
    fs::path folder;
    for (const std::size_t key : keys_) {
      Value value = chunk.columns[key].flat()->value(row);
      if (auto* real = std::get_if<double>(&value)) *real = canonical(*real);
      folder /= folderFor(frame_.names[key], value.index() == 0 ? std::nullopt : std::optional(toString(value)));
    }
    return folder;
  }

  const Frame& frame_;
  const std::vector<std::size_t>& keys_;
  const CsvPrinter& printer_;
  std::string_view header_;
  const CsvSaveOptions& options_;
  fs::path root_;
  std::string name_;
  fs::path folder_;
  std::optional<OutputStream> file_;
  Bytes bytes_;
};

}  // namespace

void writeFolder(const Frame& frame, const Step& step, const std::string& path, const CsvSaveOptions& options) {
  Positions keys;
  Positions inFiles = firstPositions(frame.ids.size());
  withContext(step.text(), [&] {
    for (const std::string& name : options.partitionBy)
      std::erase(inFiles, keys.emplace_back(columnIndex(frame.names, name)));
    if (keys.size() + inFiles.size() > frame.ids.size() || inFiles.empty())
      fail("partitionBy must name each column once, and leave at least one for the files");
  });
  const Stream stream = planQuery(
      keys.empty() ? frame : sortRows(frame, step, Columns(options.partitionBy), {.isWithinPartitions = true}));
  std::vector<Bound> folders;
  for (const std::size_t key : keys) folders.push_back(stream.layout(frame.ids[key]));
  checkKeys(folders, step);
  const CsvPrinter printer(options, inFiles);
  const std::vector<Field> fields = fieldsOf(frame, stream);
  checkNoLists(fields, "CSV");
  const std::string header = options.header ? printer.header(fields, true) : "";
  const auto stage = [&] {
    std::unique_ptr<StagedOutput> output = stageParts(path, options.overwrite);
    if (options.header)
      OutputStream(fs::path(output->path()) / kSchemaFile, Compression::none).write(schemaText(fields), true);
    return output;
  };
  save(
      stream.node, step, fmt::format("the folder {:?} by {:x}", path, hashOf(keys)), stage,
      [&](const std::string& staged) {
        bool wrote = keys.empty();
        for (auto [partition, end] = stream.node->owned(); partition < end; ++partition) {
          PartWriter part(frame, keys, printer, header, options, staged, partition);
          if (keys.empty()) part.open("");
          stream.node->scan(partition, step, [&](Batch batch) {
            for (const Chunk& chunk : batch.as<Chunk>()) part.add(chunk);
            wrote = true;
          });
          part.close();
        }
        Comm& comm = frame.runtime->comm();
        if (comm.agree("the folders that were written", wrote ? 1 : 0) == 0 && comm.rank() == 0) {
          // With no rows there are no folders, so one part keeps the columns' names.
          const std::string names =
              options.header ? CsvPrinter(options, firstPositions(frame.ids.size())).header(fields, false) : "";
          OutputStream(fs::path(staged) / partName(0, ".csv", Compression::none), Compression::none).write(names, true);
        }
      });
}

}  // namespace faro::detail
