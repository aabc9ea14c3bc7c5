#include "frame/parquet/parquet_scan.hpp"

#include <numeric>

#include "faro/partition/ownership.hpp"
#include "frame/expr/common_types.hpp"
#include "frame/parquet/leaf_reader.hpp"
#include "frame/parquet/library.hpp"
#include "frame/physical/file_scan.hpp"
#include "store/reservation.hpp"

namespace faro::detail {
namespace {

/// The rows [first, end) of a row group, and the partition that reads them.
struct GroupPiece {
  GroupSize group;
  std::uint64_t first;
  std::uint64_t end;
  int partition;

  std::uint64_t rows() const { return end - first; }
  /// Roughly how many stored bytes so many of its rows take.
  std::uint64_t bytesOf(std::uint64_t count) const {
    return static_cast<std::uint64_t>(Wide{group.storedBytes} * count / group.rows);
  }
};

/// Shares the rows evenly. A large row group is cut into slices, each of which goes to the partition of its middle row.
/// A piece's reader has to pass over all the pages before it, so few partitions may share a group. The slices are
/// therefore quarters, unless a partition is so large that it takes many finer ones.
std::vector<GroupPiece> piecesOf(const std::vector<GroupSize>& groups, int partitions) {
  constexpr std::uint64_t kMinRowsToCut = 1 << 17;
  constexpr std::uint64_t kFineSlices = 32;
  std::uint64_t total = 0;
  for (const GroupSize& group : groups) total += group.rows;
  std::vector<GroupPiece> pieces;
  std::uint64_t before = 0;
  for (const GroupSize& group : groups) {
    const std::uint64_t slices = total / partitions >= group.rows / 2 ? kFineSlices : 4;
    const std::uint64_t length = group.rows < kMinRowsToCut ? group.rows : (group.rows + slices - 1) / slices;
    for (std::uint64_t first = 0; first < group.rows; first += length) {
      const std::uint64_t end = std::min(first + length, group.rows);
      const auto partition = static_cast<int>(Wide{before + std::midpoint(first, end - 1)} * partitions / total);
      if (first == 0 || pieces.back().partition != partition)
        pieces.push_back({.group = group, .first = first, .end = end, .partition = partition});
      pieces.back().end = end;
    }
    before += group.rows;
  }
  return pieces;
}

SplitPlan planOf(const std::vector<GroupPiece>& pieces, int partitions) {
  SplitPlan plan{.splits = {}, .partitions = partitions};
  for (const GroupPiece& piece : pieces) {
    plan.splits.push_back(
        {.partition = piece.partition, .file = piece.group.file, .begin = 0, .end = piece.bytesOf(piece.rows())});
  }
  return plan;
}

/// One column of one row group, in the table's type.
class GroupColumn {
 public:
  GroupColumn(const ParquetSource& source, const ParquetFile& file, const GroupSize& group, std::size_t column,
              Type type, Recoder* recoder)
      : file_(file), own_(source.columns->in(file, column)) {
    if (own_ == nullptr || own_->slot().onlyNulls) {
      constant_ = source.columns->valueFor(group.file, column, type);
      return;
    }
    if (own_->type != type) conversion_ = conversionTo(type, own_->type.value());
    guarded([&] { reader_.emplace(file, group.index, *own_, recoder); });
  }

  std::size_t cellBytes() {
    std::size_t bytes = 0;
    if (reader_) guarded([&] { bytes = reader_->cellBytes(); });
    return bytes;
  }

  std::optional<Vector> dictionary() {
    std::optional<Vector> strings;
    if (reader_) guarded([&] { strings = reader_->dictionary(); });
    return strings;
  }

  Vector read(std::uint64_t first, std::size_t rows) {
    if (!reader_) return Vector::constant(constant_, rows);
    Vector cells;
    guarded([&] {
      cells = reader_->read(first, rows);
      if (conversion_) cells = (*conversion_)({.rows = rows, .columns = {cells}});
    });
    return cells;
  }

 private:
  void guarded(FunctionRef<void()> body) const {
    readingParquet([&] { return fmt::format("the column {:?} of {}", own_->name, file_.path); }, body);
  }

  const ParquetFile& file_;
  const ArrowColumn* own_;
  ColumnPtr constant_;
  std::optional<BoundExpr> conversion_;
  std::optional<LeafReader> reader_;
};

class GroupScan {
 public:
  GroupScan(std::shared_ptr<ParquetSource> source, ScanRequest request, std::vector<GroupPiece> pieces)
      : source_(std::move(source)),
        request_(std::move(request)),
        pieces_(std::move(pieces)),
        recoders_(request_.slots.size()) {}

  /// Collective. Merges the row groups' own dictionaries, since later nodes need one for the whole table.
  void findDictionaries(Node& reader) {
    std::uint64_t rows = 0;
    for (const GroupPiece& piece : pieces_) rows += piece.rows();
    Positions coded = firstPositions(request_.slots.size());
    std::erase_if(coded, [&](std::size_t i) { return !request_.slots[i].dictionary; });
    DictionarySearch search(source_->runtime, coded.size(), rows);
    for (const Split& split : reader.files()->splitsOf(reader.owned())) {
      const GroupPiece& piece = pieces_[&split - reader.files()->splits().data()];
      const GroupSize& group = piece.group;
      const std::shared_ptr<const ParquetFile> file = source_->open(group.file);
      for (std::size_t i = 0; i < coded.size(); ++i) {
        if (const auto strings = search.isOpen(i) ? columnOf(*file, group, coded[i]).dictionary() : std::nullopt)
          search.add(i, *strings, piece.rows());
      }
      source_->runtime->comm().poll(Clock::now());
    }
    for (std::size_t i = 0; std::optional<Recoder>& found : search.finish()) {
      if (found) *request_.slots[coded[i]].dictionary = found->dictionary;
      recoders_[coded[i++]] = std::move(found);
    }
  }

  void read(std::size_t split, Sink sink) {
    Runtime& runtime = *source_->runtime;
    const GroupPiece& piece = pieces_[split];
    const GroupSize& group = piece.group;
    const std::shared_ptr<const ParquetFile> file = source_->open(group.file);
    const ParquetPlugin& library = parquetLibrary();
    const std::size_t heldByOthers = library.bytesInUse();
    Reservation memory(runtime.storage());
    const auto countPages = [&, what = "a page of each column of " + file->path] {
      memory.growTo(library.bytesInUse() - std::min(heldByOthers, library.bytesInUse()), what);
    };
    std::vector<GroupColumn> columns;
    columns.reserve(recoders_.size());
    std::size_t rowBytes = 0;
    while (columns.size() < recoders_.size()) {
      rowBytes += columns.emplace_back(columnOf(*file, group, columns.size())).cellBytes();
      countPages();
    }
    ByteMeter meter(runtime, {.end = piece.bytesOf(piece.rows())});
    ColumnScan wanted = request_.wanted;
    for (std::uint64_t first = piece.first, rows = 0; first < piece.end; first += rows) {
      rows = std::min<std::uint64_t>(chunkRowsFor(rowBytes), piece.end - first);
      const auto cellsOf = [&](std::size_t i) {
        Vector cells = columns[i].read(first, rows);
        countPages();
        return cells;
      };
      wanted.pass(rows, cellsOf, [&](const Chunk& chunk) { passChunk(sink, chunk); });
      meter.reach(piece.bytesOf(first - piece.first));
      runtime.comm().poll(Clock::now());
    }
  }

 private:
  GroupColumn columnOf(const ParquetFile& file, const GroupSize& group, std::size_t i) {
    return {*source_,
            file,
            group,
            request_.wanted.columns()[i],
            request_.slots[i].type,
            recoders_[i] ? &*recoders_[i] : nullptr};
  }

  std::shared_ptr<ParquetSource> source_;
  ScanRequest request_;
  std::vector<GroupPiece> pieces_;
  std::vector<std::optional<Recoder>> recoders_;
};

}  // namespace

NodePtr scanRowGroups(const std::shared_ptr<ParquetSource>& source, const ScanRequest& request,
                      const std::vector<GroupSize>& groups) {
  const ParquetSurvey& survey = source->survey;
  const int partitions = checkedPartitionCount(
      defaultBlockCount(survey.uncompressedBytes, source->runtime->defaultParallelism()), "the input");
  std::vector<GroupPiece> pieces = piecesOf(groups, partitions);
  Survey layout{.files = survey.files, .plan = planOf(pieces, partitions)};
  const std::string skipping = fmt::format(", {} of {} row groups", groups.size(), survey.groups.size());
  const bool skipsAny = groups.size() < survey.groups.size();
  const auto scan = std::make_shared<GroupScan>(source, request, std::move(pieces));
  const auto read = [scan](std::size_t split, Runtime& /*runtime*/, Sink sink) { scan->read(split, sink); };
  Recipe recipe = fileScanRecipe(source->step, sourceOf(std::move(layout), read), source->columns->names(),
                                 request.wanted.columns());
  if (skipsAny) recipe.identity.arguments += skipping;
  if (std::ranges::any_of(request.slots, [](const Slot& slot) { return slot.dictionary != nullptr; }))
    recipe.prepare = [scan](Node& reader) { scan->findDictionaries(reader); };
  return std::make_shared<Node>(source->runtime, std::move(recipe));
}

}  // namespace faro::detail
