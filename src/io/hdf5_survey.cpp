#include <algorithm>
#include <numeric>
#include <optional>
#include <set>

#include "io/hdf5/column_reader.hpp"
#include "io/hdf5/files.hpp"
#include "io/hdf5_columns.hpp"

namespace faro::detail {
namespace {

struct FileRows {
  std::uint64_t count = 0;
  std::uint64_t grain = 1;  ///< splits must fall on multiples of this, between chunks
  std::uint64_t rowBytes = 0;
  std::set<std::string> parts{};  ///< other files that hold some of the rows
};

/// Nothing if no columns are wanted, or if `mayLack` is set and the file has none of the datasets.
std::optional<FileRows> rowsIn(hdf5::OpenFile& file, const std::vector<Hdf5Column>& wanted, bool raw, bool mayLack,
                               hdf5::PlainDatasets& plain) {
  const auto absent = [&](const std::string& name) {
    return file.kindOf(name) == H5I_BADID && !hdf5::hasLink(file, name);
  };
  if (wanted.empty() || (mayLack && std::ranges::all_of(wanted, absent, &Hdf5Column::dataset))) return std::nullopt;
  std::vector<hdf5::ColumnReader> columns;
  columns.reserve(wanted.size());
  for (const Hdf5Column& column : wanted) columns.emplace_back(file, column, raw, wanted.size());
  FileRows rows{.count = columns[0].rows(), .rowBytes = rowBytesOf(columns)};
  for (std::size_t i = 0; i < columns.size(); ++i) {
    hdf5::Sources sources = columns[i].checkSources(0, columns[i].rows());
    if (auto dataset = sources.files == std::set{file.path()} ? columns[i].asPlain(wanted[i]) : std::nullopt)
      plain.add(file.path(), wanted[i].dataset, std::move(*dataset));
    rows.parts.merge(sources.files);
    rows.parts.merge(sources.patterns);
    if (columns[i].rows() != rows.count) {
      fail("the datasets in {} differ in length: {:?} has {} rows, and {:?} has {}", file.path(), wanted[0].dataset,
           rows.count, wanted[i].dataset, columns[i].rows());
    }
    // Columns with different chunk sizes may rarely share a boundary, and then the largest chunks decide.
    constexpr std::uint64_t kMaxWidening = 16;
    const std::uint64_t larger = std::max(rows.grain, columns[i].rowsPerChunk());
    const std::uint64_t shared = std::lcm(rows.grain, columns[i].rowsPerChunk());
    rows.grain = shared <= kMaxWidening * larger ? shared : larger;
  }
  rows.parts.erase(file.path());
  return rows;
}

SplitPlan planFor(const std::vector<std::optional<FileRows>>& found, const Hdf5Options& options, int parallelism) {
  std::vector<Stretch> stretches;
  std::uint64_t before = 0;
  std::uint64_t bytes = 0;
  for (int index = 0; std::cmp_less(index, found.size()); ++index) {
    if (!found[index]) continue;
    const std::uint64_t after = before + found[index]->count;
    stretches.push_back({.file = index,
                         .begin = std::clamp<std::uint64_t>(options.rows.begin, before, after) - before,
                         .end = std::clamp<std::uint64_t>(options.rows.end, before, after) - before,
                         .grain = found[index]->grain});
    bytes += (stretches.back().end - stretches.back().begin) * found[index]->rowBytes;
    before = after;
  }
  const std::int64_t furthest = options.rows.end == RowRange().end ? options.rows.begin : options.rows.end;
  if (std::cmp_greater(furthest, before)) fail("the range of rows reaches {}, but there are only {}", furthest, before);
  return cutEvenly(stretches, options.partitions != 0 ? options.partitions : defaultBlockCount(bytes, parallelism));
}

}  // namespace

Hdf5Survey surveyHdf5(Runtime& runtime, const Paths& paths, const std::string& arguments, ColumnsIn columnsIn,
                      const Hdf5Options& options) {
  Comm& comm = runtime.comm();
  const hdf5::Quiet quiet;
  auto files = fromRoot<std::vector<InputFile>>(comm, [&] { return registerInputs(runtime, paths, arguments); });
  const auto plain = std::make_shared<hdf5::PlainDatasets>();
  const auto inspect = [&](const InputFile& input, bool mayLack) {
    hdf5::OpenFile file(input.path);
    return rowsIn(file, columnsIn(file, files.front().path), options.raw, mayLack, *plain);
  };
  // A rank may have to open the first file too, so a smaller share of files is not worth handing out.
  constexpr std::size_t kMinShare = 4;
  const std::size_t share = std::max(kMinShare, (files.size() + comm.size() - 1) / comm.size());
  std::vector<std::optional<FileRows>> found;
  for (std::size_t i = share * comm.rank(); i < files.size() && found.size() < share; ++i) {
    found.push_back(inspect(files[i], options.skipMissing));
    comm.poll(Clock::now());
  }
  if (files.size() > share) found = gatherOnRoot(comm, std::move(found));
  Survey survey = fromRoot<Survey>(comm, [&] {
    // If no file has the datasets, inspect the last one again, to throw an error that lists what it has.
    if (std::ranges::none_of(found, [](const auto& rows) { return rows.has_value(); }))
      found.back() = inspect(files.back(), false);
    for (std::size_t i = 0; i < files.size(); ++i) {
      if (found[i] && !found[i]->parts.empty())
        files[i].digest +=
            digestOf(registerInputs(runtime, std::vector(found[i]->parts.begin(), found[i]->parts.end())));
    }
    return Survey{.files = files, .plan = planFor(found, options, runtime.defaultParallelism())};
  });
  return {std::move(survey), plain};
}

}  // namespace faro::detail
