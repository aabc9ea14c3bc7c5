#include "frame/window/top_filter.hpp"

#include "frame/keys/changes.hpp"
#include "frame/keys/selection.hpp"
#include "frame/text/cell_text.hpp"

namespace faro::detail {

TopFilter::TopFilter(const WindowSpec& spec, WindowResult::Kind numbering, std::uint64_t count, std::size_t limit,
                     double expectedRows, ChunkSink sink)
    : spec_(spec),
      numbering_(numbering),
      count_(count),
      limit_(limit),
      expectedRows_(expectedRows),
      sink_(sink),
      table_(limit / 4),
      sorter_(ordersAfterGroups(spec)) {}

CellWords TopFilter::leadWords(const Chunk& chunk) const {
  CellWords words(chunk.rows);
  if (spec_.orderKeys.empty()) return words;
  const Column& column = *chunk.columns[spec_.orderKeys[0]].flat();
  const SortOrder order = spec_.orders[0];
  withCell(column.type(), [&]<class Cell>(Cell) {
    vectorised([to = std::span(words), cellAt = cellsOf<Cell>(column), flip = -std::uint64_t{order.descending}] {
      for (std::size_t row = 0; row < to.size(); ++row) {
        if constexpr (std::is_same_v<Cell, std::string_view>) {
          to[row] = leadOf(cellAt(row)) ^ flip;
        } else {
          to[row] = toWord<Cell>(cellAt(row) + Cell()) ^ flip;  // the sum makes -0.0 tie with 0.0
        }
      }
    });
  });
  (~RowSet::presentIn(column)).forEach([&](std::size_t row) { words[row] = order.nullsFirst ? 0 : ~std::uint64_t{0}; });
  return words;
}

std::size_t TopFilter::bytes() const {
  return table_.bytes() + (2 * held_.bytes()) + (held_.rows() * (sorter_.bytesPerRow() + sizeof(std::uint64_t)));
}

void TopFilter::add(const Chunk& chunk) {
  if (isFutile_) return sink_(chunk);
  rowsSeen_ += chunk.rows;
  table_.insert(chunk.only(spec_.partitionKeys), found_);
  bars_.resize(table_.size(), ~std::uint64_t{0});
  const CellWords words = leadWords(chunk);
  const auto reachesBar = [own = words.data(), bars = bars_.data(), groups = found_.data()](std::size_t row) {
    return own[row] <= bars[groups[row]];
  };
  const RowSet rivals = RowSet::where(chunk.rows, reachesBar);
  rivals.forEach([&](std::size_t row) { groups_.push_back(found_[row]); });
  held_.append(chunk.filtered(rivals));

  constexpr std::uint64_t kRowsToJudgeBy = 1 << 16;
  isFutile_ = expectedRows_ > 0 && rowsSeen_ >= kRowsToJudgeBy && 2 * table_.size() > rowsSeen_ &&
              likelyDistinct(rowsSeen_, table_.size()) * static_cast<double>(count_) > expectedRows_;
  // Pruning pays once it can drop most of the rows.
  const bool isDue = static_cast<double>(held_.rows()) >
                     3 * std::max(wantedRows(), static_cast<double>(std::max(prunedRows_, kChunkRows)));
  if (!isDue && !isFutile_ && bytes() <= limit_) return;
  prune();
  const bool isFull = bytes() > 3 * limit_ / 4;
  isFutile_ |= (isFull || rowsSeen_ >= kRowsToJudgeBy) && held_.rows() > 3 * rowsSeen_ / 4;
  if (isFull || isFutile_) drain();
}

void TopFilter::prune() {
  if (held_.rows() == prunedRows_) return;
  if (numbering_ != WindowResult::Kind::denseRank) pruneByBars();
  if (numbering_ == WindowResult::Kind::denseRank || static_cast<double>(held_.rows()) > 1.25 * wantedRows())
    pruneBySorting();
  prunedRows_ = held_.rows();
}

void TopFilter::pruneByBars() {
  const CellWords words = leadWords(held_.view());
  CellWords buffer;
  std::size_t group = 0;
  forEachGroupOf(words, groups_, table_.size(), buffer, [&](std::span<std::uint64_t> own) {
    if (own.size() >= count_) {
      selectInPlace(own, count_ - 1);
      bars_[group] = own[count_ - 1];
    }
    ++group;
  });
  keepOnly(RowSet::where(words.size(), [&](std::size_t row) { return words[row] <= bars_[groups_[row]]; }).numbers());
}

void TopFilter::keepOnly(RowNumbers rows) {
  RowNumbers groups(rows.size());
  gatherCells(groups_.data(), rows, groups.data());
  groups_ = std::move(groups);
  ChunkBuilder best;
  best.append(held_.view().take(std::move(rows)));
  held_ = std::move(best);
}

void TopFilter::pruneBySorting() {
  const Chunk all = held_.view();
  Chunk keys = all.only(spec_.orderKeys);
  keys.columns.insert(keys.columns.begin(), vectorOfGroups(groups_, table_.size()));
  const RowSpan order = sorter_.sort(keys);
  const RowSet newPeers = numbering_ == WindowResult::Kind::rowNumber
                              ? RowSet::all(all.rows)
                              : ChangeFinder().startsIn(keys.take(RowNumbers(order.begin(), order.end())));
  const CellWords words = leadWords(all);
  RowNumbers kept;
  std::uint64_t row = 0;
  std::uint64_t rank = 0;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const std::uint32_t group = groups_[order[i]];
    if (i == 0 || group != groups_[order[i - 1]]) row = rank = 0;
    ++row;
    if (newPeers.has(i)) rank = numbering_ == WindowResult::Kind::denseRank ? rank + 1 : row;
    if (rank > count_) continue;
    kept.push_back(order[i]);
    if ((numbering_ == WindowResult::Kind::denseRank ? rank : row) >= count_) bars_[group] = words[order[i]];
  }
  keepOnly(std::move(kept));
}

void TopFilter::drain() {
  prune();
  forEachSlice(held_.view(), held_.bytes(), sink_);
  held_.clear();
  groups_.clear();
  table_.clear();
  bars_.clear();
  prunedRows_ = 0;
  rowsSeen_ = 0;
}

}  // namespace faro::detail
