#include "frame/parquet/leaf_reader.hpp"

#include "frame/column/lists.hpp"

namespace faro::detail {

LeafReader::LeafReader(const ParquetFile& file, int group, const ArrowColumn& column, Recoder* recoder)
    : pages_(file.footer->decoder(group, column.leaf)),
      values_(file.footer->leaves()[column.leaf], column.form.format),
      chunk_(file.footer->chunk(group, column.leaf)),
      rows_(file.rowsOfGroups[group]),
      holdsLists_(isList(column.type.value())),
      hasNulls_(values_.leaf().valueLevel > 0 && chunk_.statistics.nulls != 0),
      recoder_(recoder),
      elements_(values_.type()) {
  if (!holdsLists_ && chunk_.levels != rows_) fail("it is damaged: it has {} values for {} rows", chunk_.levels, rows_);
}

Vector LeafReader::read(std::uint64_t first, std::size_t rows) {
  if (!holdsLists_ && next_ < first) {
    if (!pages_->skip(std::exchange(next_, first), first)) fail("it is damaged: it ends before its last row");
  }
  while (next_ < first) next_ += readRows(std::min<std::uint64_t>(first - next_, chunkRowsFor(cellBytes()))).size();
  next_ += rows;
  return readRows(rows);
}

std::size_t LeafReader::cellBytes() {
  const std::size_t stored = chunk_.uncompressedBytes / std::max<std::uint64_t>(1, rows_);
  if (!values_.pointIntoPages() && !holdsLists_) return sizeof(std::int64_t);
  // The size of dictionary codes says little about the size of the decoded values.
  std::size_t value = sizeof(std::int64_t) + values_.leaf().length;
  if (recoder_ != nullptr) {
    value += recoder_->dictionary->longestText;
  } else if (chunk_.codedPages > 0 && dictionary()) {
    value += dictionary_->longestText();
  }
  return stored + (value * (chunk_.levels / std::max<std::uint64_t>(1, rows_)));
}

std::optional<Vector> LeafReader::dictionary() {
  if (dictionary_ || !pages_->hasMore() || !pages_->isCoded()) return dictionary_;
  const std::span<const char> entries = pages_->dictionary();
  Column cells = values_.read(entries.data(), entries.size() / values_.decodedBytes());
  checkIsText(cells);
  if (hasNulls_) {
    cells.copyBorrowed();
    cells.pushNull();
  }
  dictionary_ = share(std::move(cells));
  if (recoder_ != nullptr) dictionary_ = recoder_->recode(*dictionary_);
  if (values_.type() != Type::float64) dictionary_ = dictionary_->narrowed();
  return dictionary_;
}

void LeafReader::loadPage() {
  if (!pages_->hasMore()) fail("it is damaged: it ends before its last row");
}

// If the statistics count no nulls, definition levels are not decoded at all.
std::int16_t* LeafReader::levelsFor(std::size_t rows) {
  if (!hasNulls_) return nullptr;
  definitions_.resize(rows);
  return definitions_.data();
}

RowSet LeafReader::presentRows(std::size_t rows) const {
  if (!hasNulls_) return RowSet::all(rows);
  return RowSet::where(rows, [levels = definitions_.data(), full = values_.leaf().valueLevel](std::size_t row) {
    return levels[row] == full;
  });
}

Vector LeafReader::readRows(std::size_t rows) {
  if (holdsLists_) return readLists(rows);
  loadPage();
  if (!pages_->isCoded()) return readPlain(rows);
  Vector coded = readCoded(rows);
  if (coded.size() == rows) return coded;
  Column both(values_.type());
  both.append(*coded.flat());
  both.append(*readPlain(rows - coded.size()));
  return share(std::move(both));
}

ColumnPtr LeafReader::readPlain(std::size_t rows) {
  const std::size_t width = values_.decodedBytes();
  char* const decoded = decoded_.reset(rows * width);
  std::int16_t* const levels = levelsFor(rows);
  Column cells(values_.type());
  std::size_t waiting = 0;
  for (std::size_t done = 0; done < rows;) {
    loadPage();
    const auto [read, values] =
        pages_->read(rows - done, hasNulls_ ? levels + done : nullptr, nullptr, decoded + (waiting * width));
    if (read == 0) fail("it is damaged: a page has too few values");
    done += read;
    waiting += values;
    if (done < rows && !values_.pointIntoPages()) continue;
    Column part = values_.read(decoded, std::exchange(waiting, 0));
    cells.size() == 0 ? void(cells = std::move(part)) : cells.append(part);
  }
  checkIsText(cells);
  const RowSet present = presentRows(rows);
  if (present.count() != cells.size()) fail("it is damaged: a page has too few values");
  return spreadOut(share(std::move(cells)), present, rows);
}

/// Stops early at a page that is not dictionary-encoded.
Vector LeafReader::readCoded(std::size_t rows) {
  const Vector entries = dictionary().value();
  const auto size = static_cast<std::uint32_t>(entries.size() - (hasNulls_ ? 1 : 0));
  if (codes_.use_count() != 1) codes_ = std::make_shared<RowNumbers>();
  RowNumbers& codes = *codes_;
  codes.resize(rows);
  std::int16_t* const levels = levelsFor(rows);
  std::size_t done = 0;
  std::size_t found = 0;
  while (done < rows && pages_->hasMore() && pages_->isCoded()) {
    const auto [read, values] =
        pages_->readCodes(rows - done, hasNulls_ ? levels + done : nullptr, codes.data() + found);
    if (read == 0) fail("it is damaged: a page has too few values");
    done += read;
    found += values;
  }
  const RowSet present = presentRows(done);
  const std::uint32_t largest =
      vectorised([all = RowSpan(codes).first(found)] { return std::ranges::fold_left(all, 0U, std::ranges::max); });
  if (present.count() != found || (found > 0 && largest >= size))
    fail("it is damaged: a code is missing, or is not in its dictionary");
  if (found < done) {
    RowNumbers spread(done, size);
    present.forEach([from = codes.data(), to = spread.data()](std::size_t row) mutable { to[row] = *from++; });
    codes = std::move(spread);
  }
  codes.resize(done);
  return entries.take(codes_);
}

void LeafReader::decodeMoreElements() {
  const std::size_t before = definitions_.size();
  const std::size_t count = chunkRowsFor(chunk_.uncompressedBytes / std::max<std::uint64_t>(1, chunk_.levels));
  definitions_.resize(before + count);
  repetitions_.resize(before + count);
  const auto [levels, values] =
      pages_->read(count, &definitions_[before], &repetitions_[before], decoded_.reset(count * values_.decodedBytes()));
  definitions_.resize(before + levels);
  repetitions_.resize(before + levels);
  if (levels == 0 ||
      std::cmp_not_equal(std::ranges::count(std::span(definitions_).subspan(before), values_.leaf().valueLevel),
                         values))
    fail("it is damaged: a page has too few values");
  const Column part = values_.read(decoded_.data(), values);
  checkIsText(part);
  elements_.append(part);
}

// Each level stands for a list's element, or for an empty or null list. Repetition level 0 starts a new row.
ColumnPtr LeafReader::readLists(std::size_t rows) {
  const ParquetLeaf& leaf = values_.leaf();
  RowNumbers starts;
  RowSet present = RowSet::all(rows);
  std::vector<std::uint8_t> hasValue;
  std::size_t used = 0;
  for (; used < definitions_.size() || pages_->hasMore(); ++used) {
    if (used == definitions_.size()) decodeMoreElements();
    if (repetitions_[used] == 0) {
      if (starts.size() == rows) break;
      if (definitions_[used] < leaf.elementLevel - 1) present.remove(starts.size());
      starts.push_back(hasValue.size());
    }
    if (definitions_[used] >= leaf.elementLevel) hasValue.push_back(definitions_[used] == leaf.valueLevel ? 1 : 0);
  }
  if (starts.size() < rows || starts[0] != 0) fail("it is damaged: it ends before its last row");
  starts.push_back(hasValue.size());

  const RowSet given =
      RowSet::where(hasValue.size(), [flags = hasValue.data()](std::size_t i) { return flags[i] != 0; });
  Column lists = listsOf({.cells = spreadOut(sliceRows(elements_, 0, given.count()), given, hasValue.size()),
                          .starts = std::move(starts)});
  present.markPresent(lists);
  Column rest(values_.type());
  rest.append(*sliceRows(elements_, given.count(), elements_.size() - given.count()));
  elements_ = std::move(rest);
  for (auto* levels : {&definitions_, &repetitions_})
    levels->erase(levels->begin(), levels->begin() + static_cast<std::ptrdiff_t>(used));
  return share(std::move(lists));
}

}  // namespace faro::detail
