#include "frame/physical/hash_join.hpp"

#include <algorithm>

#include "faro/core/config.hpp"

namespace faro::detail {

HashJoiner::HashJoiner(Comm& comm, const JoinSpec& spec, int buildSide, std::size_t limit, std::uint64_t expectedProbes)
    : comm_(comm),
      spec_(spec),
      buildSide_(buildSide),
      probeSide_(1 - buildSide),
      limit_(limit),
      expectsManyProbes_(expectedProbes >= 16 * kChunkRows),
      table_(spec.keys[buildSide], spec.nullRejectingKeys, limit / 4, expectedProbes) {
  for (const int side : {0, 1}) {
    for (const Slot& slot : spec.slots[side]) nulls_[side].push_back(repeated(slot.type, {}, 1));
  }
}

Chunk HashJoiner::nullsOf(int side, std::size_t rows) const {
  Chunk chunk{.rows = rows};
  for (const ColumnPtr& null : nulls_[side]) chunk.columns.push_back(Vector::constant(null, rows));
  return chunk;
}

Chunk HashJoiner::paired(const Chunk& probe, const Chunk& build) const {
  Chunk both = probeSide_ == 0 ? probe : build;
  const std::vector<Vector>& right = probeSide_ == 0 ? build.columns : probe.columns;
  both.columns.append_range(right);
  return both;
}

/// Whether an unmatched probe row is paired with the table's extra row of nulls, and so keeps its place in the chunk.
bool HashJoiner::padsInPlace() const {
  return spec_.kind.matches && spec_.kind.keepsLone(probeSide_) && !spec_.condition && !hasBlocks_;
}

void HashJoiner::finishTable() {
  table_.finish(nullsOf(buildSide_, padsInPlace() ? 1 : 0));
  filter_ = probeFilter();
}

/// A filter of the build side's keys, if unmatched probe rows may be dropped and are enough to pay for making it.
std::optional<ProbeFilter> HashJoiner::probeFilter() const {
  const bool mayDrop = !spec_.kind.keepsLone(probeSide_) && !hasBlocks_ && !spec_.keys[0].empty();
  const std::size_t maxBytes = std::min(kMiB, limit_ / 16);
  if (!mayDrop || !expectsManyProbes_ || !KeyFilter::canHold(table_.size(), maxBytes)) return std::nullopt;
  KeyFilter filter(table_.size(), maxBytes);
  const Chunk keys = table_.rows().only(spec_.keys[buildSide_]);
  forEachSlice(keys, keys.rows * table_.maxRowBytes(), [&](const Chunk& slice) { filter.add(slice); });
  return ProbeFilter(std::move(filter));
}

bool HashJoiner::build(BuildSource source) {
  hasBlocks_ = false;
  table_.clear();
  bool isFull = false;
  const auto add = [&](const Chunk& chunk) {
    table_.add(chunk);
    isFull = table_.rowsAdded() > 1 && table_.bytes() > limit_;
  };
  source(add, isFull);
  if (!isFull) finishTable();
  return !isFull;
}

void HashJoiner::joinInBlocks(BuildSource build, ChunkSource probe, ChunkSink out) {
  hasBlocks_ = true;
  probeMatched_.clear();
  table_.clear();
  const auto add = [&](const Chunk& chunk) {
    if (table_.bytes() > limit_) {
      finishTable();
      probeBlock(probe, out, false);
      table_.clear();
    }
    table_.add(chunk);
  };
  build(add, false);
  finishTable();
  probeBlock(probe, out, true);
}

std::vector<std::uint8_t> HashJoiner::matchesOf(BuildSource build, ChunkSource probe) {
  std::vector<std::uint8_t>& matched = allBuildMatched_.emplace();
  joinInBlocks(build, probe, [](const Chunk& /*none*/) {});
  return std::move(matched);
}

void HashJoiner::probeBlock(ChunkSource source, ChunkSink out, bool isLast) {
  buildMatched_.assign(spec_.tracksMatches(buildSide_) ? table_.size() + 1 : 0, 0);
  probeRow_ = 0;
  const auto probeChunk = [&](const Chunk& chunk) {
    table_.find(chunk.only(spec_.keys[probeSide_]), groups_);
    if (spec_.condition || (spec_.kind.matches && !table_.isUnique())) {
      emitProbeRows(chunk, matchAll(chunk, out), isLast, out);
    } else {
      emitProbeRows(chunk, spec_.kind.matches ? matchOnce(chunk, out) : findMatches(), isLast, out);
    }
  };
  const auto probeInSlices = [&](const Chunk& chunk) {
    forEachSlice(chunk, chunk.rows * table_.maxRowBytes(), probeChunk);
  };
  const auto likelyRows = [&](ChunkSink sink) {
    source([&](const Chunk& whole) { sink(filter_.value().apply(whole, spec_.keys[probeSide_])); });
  };
  filter_ ? coalesceChunks(likelyRows, probeInSlices) : source(probeInSlices);
  emitBuildRows(out);
}

RowSet HashJoiner::findMatches() {
  const std::uint32_t none = table_.noGroup();
  const RowSet found =
      RowSet::where(groups_.size(), [none, groups = groups_.data()](std::size_t row) { return groups[row] != none; });
  if (buildMatched_.empty()) return found;
  found.forEach([&](std::size_t row) {
    const RowSpan rows = table_.isUnique() ? RowSpan(&groups_[row], 1) : table_.rowsOf(groups_[row]);
    if (buildMatched_[rows[0]] != 0) return;
    for (const std::uint32_t match : rows) buildMatched_[match] = 1;
  });
  return found;
}

RowSet HashJoiner::matchOnce(const Chunk& chunk, ChunkSink out) {
  RowSet found = findMatches();
  if (padsInPlace() || found.isAll()) {
    out(paired(chunk, table_.rows().take(groups_)).only(spec_.outputs));
    return RowSet::all(chunk.rows);
  }
  const Selection probeRows = selectionOf(found.numbers());
  RowNumbers buildRows(probeRows->size());
  gatherCells(groups_.data(), *probeRows, buildRows.data());
  out(paired(chunk.take(probeRows), table_.rows().take(std::move(buildRows))).only(spec_.outputs));
  return found;
}

RowSet HashJoiner::matchAll(const Chunk& chunk, ChunkSink out) {
  RowSet unmatched = RowSet::all(chunk.rows);
  const std::size_t most = chunkRowsFor(table_.maxRowBytes() + chunk.maxRowBytes());
  RowNumbers probeRows(most);
  RowNumbers buildRows(most);
  std::size_t count = 0;
  const auto flush = [&] {
    const auto selected = [&](const RowNumbers& rows) {
      return RowNumbers(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(count));
    };
    const Chunk pairs = paired(chunk.take(selected(probeRows)), table_.rows().take(selected(buildRows)));
    const RowSet holds = spec_.condition ? RowSet::trueIn(*(*spec_.condition)(pairs)) : RowSet::all(count);
    if (spec_.tracksMatches(probeSide_)) holds.forEach([&](std::size_t pair) { unmatched.remove(probeRows[pair]); });
    if (!buildMatched_.empty()) holds.forEach([&](std::size_t pair) { buildMatched_[buildRows[pair]] = 1; });
    if (spec_.kind.matches) out(pairs.only(spec_.outputs).filtered(holds));
    count = 0;
    comm_.poll(Clock::now());
  };
  const std::uint32_t none = table_.noGroup();
  for (std::uint32_t row = 0; row < chunk.rows; ++row) {
    if (groups_[row] == none) continue;
    for (const std::uint32_t match : table_.isUnique() ? RowSpan(&groups_[row], 1) : table_.rowsOf(groups_[row])) {
      probeRows[count] = row;
      buildRows[count] = match;
      if (++count == most) flush();
    }
  }
  if (count > 0) flush();
  return ~unmatched;
}

void HashJoiner::emitProbeRows(const Chunk& chunk, RowSet matched, bool isLast, ChunkSink out) {
  if (!spec_.tracksMatches(probeSide_)) return;
  if (hasBlocks_) {
    const std::size_t first = std::exchange(probeRow_, probeRow_ + chunk.rows);
    probeMatched_.resize(std::max(probeMatched_.size(), probeRow_));
    matched.forEach([&](std::size_t row) { probeMatched_[first + row] = true; });
    matched = RowSet::where(chunk.rows, [&](std::size_t row) -> bool { return probeMatched_[first + row]; });
  }
  if (isLast) emitUnpaired(chunk, matched, out);
}

void HashJoiner::emitUnpaired(const Chunk& chunk, const RowSet& matched, ChunkSink out) const {
  const RowSet given = spec_.kind.matchedLeft ? matched : ~matched;
  if (given.count() == 0) return;
  const Chunk rows = chunk.filtered(given);
  out(paired(rows, nullsOf(buildSide_, rows.rows)).only(spec_.outputs));
}

void HashJoiner::emitBuildRows(ChunkSink out) {
  if (allBuildMatched_) allBuildMatched_->append_range(std::span(buildMatched_).first(table_.size()));
  if (buildMatched_.empty() || allBuildMatched_) return;
  const auto isGiven = [wanted = spec_.kind.matchedLeft, matched = buildMatched_.data()](std::size_t row) {
    return (matched[row] != 0) == wanted;
  };
  forEachTaken(table_.rows(), RowSet::where(table_.size(), isGiven).numbers(), table_.maxRowBytes(),
               [&](const Chunk& rows) { out(paired(nullsOf(probeSide_, rows.rows), rows).only(spec_.outputs)); });
}

}  // namespace faro::detail
