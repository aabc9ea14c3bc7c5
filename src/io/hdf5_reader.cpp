#include "faro/io/hdf5_reader.hpp"

#include <fcntl.h>

#include <algorithm>
#include <bit>

#include "io/file_source.hpp"
#include "io/hdf5/column_reader.hpp"
#include "io/hdf5/files.hpp"
#include "io/hdf5/read_budget.hpp"

namespace faro::detail {
namespace {

using hdf5::ColumnReader;

constexpr std::size_t kHdf5ReadBytes = 256 * kKiB;
/// Beyond this many columns, the size of a read grows with their number.
constexpr std::size_t kManyColumns = 256;

class Hdf5Source final : public FileSource, public std::enable_shared_from_this<Hdf5Source> {
 public:
  Hdf5Source(Hdf5Survey survey, std::vector<Hdf5Column> columns, bool raw, DecodeColumns decode)
      : FileSource({.files = std::move(survey.files), .plan = std::move(survey.plan)}, Unit::rows),
        plain_(std::move(survey.plain)),
        columns_(std::move(columns)),
        raw_(raw),
        decode_(std::move(decode)) {}

 private:
  /// A file that is open for all of this rank's rows in it, from some split on.
  struct Opened {
    std::weak_ptr<const FileSource> source;
    int index;
    std::uint64_t begin;
    std::uint64_t end;
    std::optional<hdf5::OpenFile> file{};
    std::optional<File> plainFile{};
    std::optional<Reservation> memory{};
    std::vector<ColumnReader> columns{};
  };

  void addColumn(Opened& opened, const std::string& path, const Hdf5Column& wanted) const {
    const hdf5::PlainDataset* const plain = plain_ ? plain_->find(path, wanted.dataset) : nullptr;
    if (plain != nullptr && plain->isFaros == wanted.isFaros) {
      opened.columns.emplace_back(opened.plainFile ? *opened.plainFile : opened.plainFile.emplace(path, O_RDONLY), path,
                                  wanted, *plain);
    } else {
      opened.columns.emplace_back(opened.file ? *opened.file : opened.file.emplace(path), wanted, raw_,
                                  columns_.size());
    }
  }

  static std::shared_ptr<Opened>& keptOpen(Runtime& runtime) {
    return runtime.actionState().get<std::shared_ptr<Opened>>();
  }

  /// Opening costs more than reading a small partition, so the last file stays open for the next.
  std::shared_ptr<Opened> open(const Split& split, Runtime& runtime) const {
    std::shared_ptr<Opened> last = std::exchange(keptOpen(runtime), nullptr);
    if (last && last->source.lock().get() == this && last->index == split.file && last->begin <= split.begin)
      return last;
    const std::span<const Split> ours =
        splitsOf({.first = split.partition, .end = std::max(split.partition + 1, runtime.owned(partitions()).end)});
    const auto after = std::ranges::upper_bound(ours, split.file, {}, &Split::file);
    const std::uint64_t end = std::prev(after)->end;
    const hdf5::Quiet quiet;
    const auto opened = std::make_shared<Opened>(weak_from_this(), split.file, split.begin, end);
    opened->columns.reserve(columns_.size());
    for (const Hdf5Column& wanted : columns_) addColumn(*opened, fileOf(split).path, wanted);
    const hdf5::ColumnMemory memory = shareMemory(opened->columns, split.begin, end, runtime.pool().workBytes(),
                                                  opened->memory.emplace(runtime.storage()));
    hdf5::GlobalHeap::ByFile heaps;
    for (ColumnReader& column : opened->columns) column.startReading(split.begin, end, memory, heaps);
    return opened;
  }

  void read(const Split& split, Runtime& runtime, Sink sink) const override {
    if (split.begin == split.end) return;
    const std::shared_ptr<Opened> opened = open(split, runtime);
    std::vector<ColumnReader>& columns = opened->columns;
    const std::size_t readBytes = kHdf5ReadBytes * std::max(kManyColumns, columns.size()) / kManyColumns;
    const std::size_t mostRows = std::max<std::size_t>(1, readBytes / rowBytesOf(columns));
    // Strings and lists may be of any size, so their reads start at one row and adapt to the sizes seen.
    std::size_t rows = std::ranges::any_of(columns, &ColumnReader::hasPointers) ? 1 : mostRows;
    std::uint64_t row = split.begin;
    std::vector<Run> runs;
    const auto next = [&]() -> std::span<const Run> {
      std::size_t count = std::min<std::uint64_t>(rows, split.end - row);
      if (count == 0) return {};
      const hdf5::Quiet quiet;
      for (runs.clear(); runs.size() < columns.size();) {
        if (const std::optional<Run> run = columns[runs.size()].read(row, count)) {
          runs.push_back(*run);
        } else {
          runs.clear();
          count = (count + 7) / 8;
        }
      }
      std::size_t bytes = 0;
      for (std::size_t i = 0; i < runs.size(); ++i) bytes += runs[i].bytes.size() + columns[i].heapBytes();
      row += count;
      // A power of two cuts evenly into a frame's chunks.
      rows = std::bit_floor(std::clamp<std::size_t>(count * readBytes / bytes, 1, std::min(mostRows, 4 * count)));
      return runs;
    };
    decode_(runtime.comm(), next, sink);
    if (split.end < opened->end) keptOpen(runtime) = opened;
  }

  std::shared_ptr<const hdf5::PlainDatasets> plain_;
  std::vector<Hdf5Column> columns_;
  bool raw_;
  DecodeColumns decode_;
};

}  // namespace

std::shared_ptr<FileSource> hdf5Source(Hdf5Survey survey, std::vector<Hdf5Column> columns, bool raw,
                                       DecodeColumns decode) {
  return std::make_shared<Hdf5Source>(std::move(survey), std::move(columns), raw, std::move(decode));
}

NodePtr readHdf5(const std::shared_ptr<Runtime>& runtime, const Step& step, const Paths& paths, const Names& datasets,
                 const Hdf5Options& options, Hdf5Target target) {
  const std::size_t members = target.decodeMembers != nullptr ? target.shape.parts.size() : 1;
  if (datasets.size() != members && (datasets.size() != 1 || (target.typesGiven > 1 && options.fields.empty()))) {
    fail("{}: {} dataset name(s) were given for {} column(s)", step.text(), datasets.size(), members);
  }
  if (datasets.size() > 1 && !options.fields.empty())
    fail("{}: fields can be given for only one dataset at a time", step.text());
  if (options.rows.begin < 0 || options.rows.end < options.rows.begin) {
    fail("{}: [{}, {}) is not a range of rows", step.text(), options.rows.begin, options.rows.end);
  }
  const std::string arguments = fmt::format("with datasets {}, fields {}, rows [{}, {}), skipMissing {} and raw {}",
                                            hdf5::listNames(datasets), hdf5::listNames(options.fields),
                                            options.rows.begin, options.rows.end, options.skipMissing, options.raw);
  std::vector<Hdf5Column> columns;
  for (const std::string& name : datasets) {
    columns.push_back({.dataset = name,
                       .fields = options.fields,
                       .shape = datasets.size() == 1 ? target.shape : target.shape.parts[columns.size()]});
  }
  const auto look = [&] {
    const auto columnsIn = [&](hdf5::OpenFile& /*file*/, const std::string& /*firstPath*/) { return columns; };
    return surveyHdf5(*runtime, paths, arguments, columnsIn, options);
  };
  const auto source = hdf5Source(lookTogether(*runtime, step, paths, arguments, options.partitions, look), columns,
                                 options.raw, datasets.size() == 1 ? target.decodeWhole : target.decodeMembers);
  return std::make_shared<Node>(runtime, readerOf(step, *target.type, source));
}

}  // namespace faro::detail
