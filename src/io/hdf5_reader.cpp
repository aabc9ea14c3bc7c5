#include "faro/io/hdf5_reader.hpp"

#include <algorithm>
#include <numeric>

#include "io/file_source.hpp"
#include "io/hdf5/column_reader.hpp"
#include "io/hdf5/files.hpp"

namespace faro::detail {
namespace {

using hdf5::ColumnReader;

constexpr std::size_t kHdf5ReadBytes = 256 * kKiB;

/// What to read from each file.
struct Request {
  Names datasets;
  Hdf5Options options;
  Hdf5Target target;

  std::vector<ColumnReader> open(hid_t file, const std::string& path, std::size_t cacheLimit) const {
    std::vector<ColumnReader> columns;
    for (const std::string& name : datasets) {
      const Shape& shape = datasets.size() == 1 ? target.shape : target.shape.parts[columns.size()];
      columns.emplace_back(file, path, name, shape, options, cacheLimit / datasets.size());
    }
    return columns;
  }
};

std::size_t rowBytesOf(const std::vector<ColumnReader>& columns) {
  std::size_t bytes = 0;
  for (const ColumnReader& column : columns) bytes += column.rowBytes();
  return std::max<std::size_t>(1, bytes);
}

class Hdf5Source final : public FileSource {
 public:
  Hdf5Source(Survey survey, Request request) : FileSource(std::move(survey)), request_(std::move(request)) {}

 private:
  void read(const Split& split, Runtime& runtime, Sink sink) const override {
    if (split.begin == split.end) return;
    hdf5::Handle file;
    std::vector<ColumnReader> columns;
    {
      const hdf5::Quiet quiet;
      file = hdf5::openToRead(fileOf(split).path);
      columns = request_.open(file, fileOf(split).path, runtime.pool().workBytes());
      for (const ColumnReader& column : columns) column.checkReadable(fileOf(split).path, split.begin, split.end);
    }
    const std::size_t mostRows = std::max<std::size_t>(1, kHdf5ReadBytes / rowBytesOf(columns));
    // Strings and lists may be of any size, so their reads start small and follow what has been seen.
    std::size_t rows = std::ranges::any_of(columns, &ColumnReader::hasPointers) ? 1 : mostRows;
    std::uint64_t row = split.begin;
    std::vector<Run> runs;
    const auto next = [&]() -> std::span<const Run> {
      const std::size_t count = std::min<std::uint64_t>(rows, split.end - row);
      if (count == 0) return {};
      const hdf5::Quiet quiet;
      runs.clear();
      std::size_t bytes = 0;
      for (ColumnReader& column : columns) bytes += runs.emplace_back(column.read(row, count)).bytes.size();
      row += count;
      rows = std::clamp<std::size_t>(count * kHdf5ReadBytes / bytes, 1, std::min(mostRows, 4 * count));
      return runs;
    };
    if (columns.size() > 1) {
      request_.target.decodeColumns(runtime.comm(), next, sink);
    } else {
      request_.target.type->decode(
          runtime.comm(), [&] { return next().empty() ? std::nullopt : std::optional(runs[0]); }, sink);
    }
  }

  Request request_;
};

/// All of a file's rows, to be cut only between chunks.
Stretch stretchOf(const std::vector<ColumnReader>& columns, const Request& request, const std::string& path) {
  Stretch stretch{.end = columns[0].rows()};
  for (std::size_t i = 0; i < columns.size(); ++i) {
    columns[i].checkReadable(path, 0, columns[i].rows());
    if (columns[i].rows() != stretch.end) {
      fail("the datasets in {} differ in length: {:?} has {} rows, and {:?} has {}", path, request.datasets[0],
           stretch.end, request.datasets[i], columns[i].rows());
    }
    // Columns with unlike chunks may share no boundary, and then the largest chunks decide.
    constexpr std::uint64_t kMostWidening = 16;
    const std::uint64_t larger = std::max(stretch.grain, columns[i].rowsPerChunk());
    const std::uint64_t shared = std::lcm(stretch.grain, columns[i].rowsPerChunk());
    stretch.grain = shared <= kMostWidening * larger ? shared : larger;
  }
  return stretch;
}

Survey surveyOf(const std::vector<InputFile>& files, const Request& request, int parallelism) {
  const hdf5::Quiet quiet;
  const Hdf5Options& options = request.options;
  std::vector<Stretch> stretches;
  std::uint64_t before = 0;
  std::uint64_t bytes = 0;
  for (int index = 0; std::cmp_less(index, files.size()); ++index) {
    const std::string& path = files[index].path;
    const hdf5::Handle file = hdf5::openToRead(path);
    const auto absent = [&](const std::string& name) {
      return hdf5::kindOf(file, name) == H5I_BADID && H5Lexists(file, name.c_str(), H5P_DEFAULT) <= 0;
    };
    const bool lastChance = stretches.empty() && std::cmp_equal(index + 1, files.size());
    if (options.skipMissing && !lastChance && std::ranges::all_of(request.datasets, absent)) continue;
    const std::vector<ColumnReader> columns = request.open(file, path, 0);
    Stretch& stretch = stretches.emplace_back(stretchOf(columns, request, path));
    const std::uint64_t after = before + stretch.end;
    stretch.file = index;
    stretch.begin = std::clamp<std::uint64_t>(options.rows.begin, before, after) - before;
    stretch.end = std::clamp<std::uint64_t>(options.rows.end, before, after) - before;
    bytes += (stretch.end - stretch.begin) * rowBytesOf(columns);
    before = after;
  }
  const std::int64_t furthest = options.rows.end == RowRange().end ? options.rows.begin : options.rows.end;
  if (std::cmp_greater(furthest, before)) fail("the range of rows reaches {}, but there are only {}", furthest, before);
  return {.files = files,
          .plan = cutEvenly(stretches,
                            options.partitions != 0 ? options.partitions : defaultBlockCount(bytes, parallelism))};
}

}  // namespace

NodePtr readHdf5(const std::shared_ptr<Runtime>& runtime, const Step& step, const Paths& paths, const Names& datasets,
                 const Hdf5Options& options, Hdf5Target target) {
  const std::size_t members = target.decodeColumns != nullptr ? target.shape.parts.size() : 1;
  if (datasets.size() != members && (datasets.size() != 1 || (target.typesGiven > 1 && options.fields.empty()))) {
    fail("{}: {} dataset name(s) were given for {} column(s)", step.text(), datasets.size(), members);
  }
  if (datasets.size() > 1 && !options.fields.empty())
    fail("{}: fields can be given for only one dataset at a time", step.text());
  if (options.rows.begin < 0 || options.rows.end < options.rows.begin) {
    fail("{}: [{}, {}) is not a range of rows", step.text(), options.rows.begin, options.rows.end);
  }
  const std::string arguments =
      fmt::format("with datasets {}, fields {}, rows [{}, {}), {} partitions, skipMissing {} and raw {}",
                  hdf5::listNames(datasets), hdf5::listNames(options.fields), options.rows.begin, options.rows.end,
                  options.partitions, options.skipMissing, options.raw);
  const RecordType& type = *target.type;
  Request request{.datasets = datasets, .options = options, .target = std::move(target)};
  Survey survey = lookFromRoot(*runtime, step, paths, arguments, [&](const std::vector<InputFile>& files) {
    return surveyOf(files, request, runtime->defaultParallelism());
  });
  return std::make_shared<Node>(
      runtime, readerOf(step, type, std::make_shared<Hdf5Source>(std::move(survey), std::move(request)), true));
}

}  // namespace faro::detail
