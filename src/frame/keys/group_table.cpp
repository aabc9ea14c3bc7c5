#include "frame/keys/group_table.hpp"

#include <algorithm>

#include "frame/text/cell_text.hpp"

namespace faro::detail {
namespace {

constexpr std::uint32_t kUnknownGroup = ~std::uint32_t{0};

std::uint64_t nextHash(std::uint64_t hash) { return mix(hash + kStir); }

/// Sets `rows` to those below `count` that pass the test, with no branch on it.
template <class Test>
void rowsWhere(std::size_t count, RowNumbers& rows, const Test test) {
  rows.resize(count);
  std::uint32_t* const to = rows.data();
  std::size_t found = 0;
  for (std::size_t row = 0; row < count; ++row) {
    to[found] = row;
    found += static_cast<std::size_t>(test(row));
  }
  rows.resize(found);
}

/// Appends those of `rows` whose key differs from their candidate group's key: the hash collisions.
void addMismatches(const Vector& key, const Vector& known, const RowSpan rows, const std::uint32_t* const groups,
                   RowNumbers& mismatches) {
  const auto check = [&](const auto isSame) {
    for (const std::uint32_t row : rows) {
      if (!isSame(row, groups[row])) [[unlikely]]
        mismatches.push_back(row);
    }
  };
  if (key.coding().dictionary && key.coding().dictionary == known.coding().dictionary) {
    key.codes().visit([&]<class Code>(const Code* ours) {
      check([ours, theirs = known.codes().as<Code>()](std::size_t a, std::size_t b) { return ours[a] == theirs[b]; });
    });
    return;
  }
  withCell(key.type(), [&]<class Cell>(Cell) {
    if constexpr (std::is_same_v<Cell, std::string_view>) {
      withTexts(known, [&](const auto theirs) {
        check([theirs, ours = cellsOf<Cell>(*key.flat())](std::size_t a, std::size_t b) {
          return equalLongCells(ours(a), theirs(b));
        });
      });
    } else if (const DictionaryPtr& dictionary = known.coding().dictionary) {
      known.codes().visit([&, words = dictionary->hashes.data()](const auto* theirs) {
        check([=, ours = cellsOf<Cell>(*key.flat())](std::size_t a, std::size_t b) {
          return wordOf(ours(a)) == (theirs[b] == 0 ? 0 : words[theirs[b]]);
        });
      });
    } else {
      check([ours = cellsOf<Cell>(*key.flat()), theirs = cellsOf<Cell>(*known.flat())](std::size_t a, std::size_t b) {
        return wordOf(ours(a)) == wordOf(theirs(b));
      });
    }
  });
  if (!key.mayHaveNulls() && !known.mayHaveNulls()) return;
  // A null's cell is zero or empty, so the comparison above could not tell a null from those values.
  const Column& ours = *key.flat();
  if (known.isCoded()) {
    known.codes().visit([&](const auto* theirs) {
      check([&](std::size_t a, std::size_t b) { return ours.isNull(a) == (theirs[b] == 0); });
    });
  } else {
    check([&, &theirs = *known.flat()](std::size_t a, std::size_t b) { return ours.isNull(a) == theirs.isNull(b); });
  }
}

Vector withoutSignedZeros(const Vector& key) {
  const Column& given = *key.flat();
  Column plain(Type::float64);
  plain.fill<double>(key.size(), [cellAt = cellsOf<double>(given)](std::size_t row) { return canonical(cellAt(row)); });
  if (given.hasNulls()) RowSet::presentIn(given).markPresent(plain);
  return share(std::move(plain));
}

}  // namespace

void GroupTable::clear() {
  keys_.clear();
  index_.clear();
  array_.clear();
  perfectHash_ = {};
  hasCollisions_ = arrayIsComplete_ = false;
  rowsSeen_ = nextArrayTrial_ = cellsMade_ = 0;
}

void GroupTable::lookUp(const Chunk& keys, RowNumbers& groups, bool inserts) {
  groups.resize(keys.rows);
  rowsSeen_ += keys.rows;
  if (keys.columns.empty() || keys.rows == 0 || (size() == 0 && !inserts)) {
    std::ranges::fill(groups, 0);
    if (inserts && size() == 0 && keys.rows > 0) addGroups(keys, {0});
    return;
  }
  const auto mayBeCoded = [](const Vector& key) {
    return key.isCoded() || (!hasBytes(key.type()) && key.type() != Type::float64);
  };
  if ((!array_.empty() || rowsSeen_ >= nextArrayTrial_) && std::ranges::all_of(keys.columns, mayBeCoded)) {
    const Chunk coded = keys.narrowed();
    if (perfectHash_.covers(coded.columns) || prepareArray(coded)) {
      lookUpInArray(keys, coded, groups, inserts);
      return;
    }
  }
  const std::size_t before = size();
  lookUpByHash(keys, groups, inserts);
  if (size() > before) arrayIsComplete_ = false;
}

bool GroupTable::prepareArray(const Chunk& coded) {
  if (rowsSeen_ < nextArrayTrial_) return false;
  // The array's size is bounded by the number of rows, so that building it stays cheap beside the lookups.
  constexpr std::uint64_t kCellsPerRow = 8;
  const std::uint64_t affordable = std::max({kChunkRows, kCellsPerRow * rowsSeen_, cellsInAdvance_});
  const std::size_t maxCells = std::min(maxCells_, affordable);
  std::optional<PerfectHash> wider = perfectHash_.widenedFor(coded.columns, maxCells);
  if (!wider || cellsMade_ > kCellsPerRow * affordable) {
    nextArrayTrial_ = 2 * rowsSeen_;
    return false;
  }
  const Chunk known = keys_.view().narrowed();
  if (size() > 0) {
    const std::optional<PerfectHash> both = wider->widenedFor(known.columns, maxCells);
    if (both && both->covers(coded.columns)) wider = both;
  }
  perfectHash_ = std::move(*wider);
  array_.assign(perfectHash_.cells(), 0);
  cellsMade_ += array_.size() + size();
  arrayIsComplete_ = size() == 0 || perfectHash_.covers(known.columns);
  if (size() > 0 && arrayIsComplete_) {
    RowNumbers cells(size());
    perfectHash_.cellsOf(known.columns, cells.data());
    for (std::uint32_t group = 0; const std::uint32_t cell : cells) array_[cell] = ++group;
  }
  return true;
}

void GroupTable::lookUpInArray(const Chunk& keys, const Chunk& coded, RowNumbers& groups, bool inserts) {
  cells_.resize(keys.rows);
  perfectHash_.cellsOf(coded.columns, cells_.data());
  std::uint32_t* const array = array_.data();
  std::uint32_t* const to = groups.data();
  gatherCells(array, cells_, to);
  const std::uint32_t onMiss = arrayIsComplete_ && !inserts ? size() : kUnknownGroup;
  const std::uint32_t largest = vectorised([=, rows = keys.rows] {
    std::uint32_t most = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      to[row] = std::min(to[row] - 1, onMiss);
      most = std::max(most, to[row]);
    }
    return most;
  });
  if (largest != kUnknownGroup) return;
  RowNumbers missed = RowSet::where(keys.rows, [to](std::size_t row) { return to[row] == kUnknownGroup; }).numbers();
  if (arrayIsComplete_) {
    auto count = static_cast<std::uint32_t>(size());
    std::size_t fresh = 0;
    for (const std::uint32_t row : missed) {
      std::uint32_t& cell = array[cells_[row]];
      const auto isNew = static_cast<std::uint32_t>(cell == 0);
      count += isNew;
      cell |= count & -isNew;
      to[row] = cell - 1;
      missed[fresh] = row;
      fresh += isNew;
    }
    missed.resize(fresh);
    addGroups(keys, missed);
    return;
  }
  RowNumbers found(missed.size());
  lookUpByHash(keys.take(missed), found, inserts);
  for (std::size_t i = 0; i < missed.size(); ++i) {
    to[missed[i]] = found[i];
    array[cells_[missed[i]]] = found[i] + 1;
  }
}

void GroupTable::lookUpByHash(const Chunk& keys, RowNumbers& groups, bool inserts) {
  indexAllGroups();
  hashRows(keys, hashes_);
  lookUpHashes(keys, hashes_, groups, inserts, false);
}

void GroupTable::lookUpHashes(const Chunk& keys, Hashes& hashes, RowNumbers& groups, bool inserts, bool isRetry) {
  const std::size_t before = size();
  fresh_.clear();
  if (inserts) {
    index_.reserve(expectedGroups_);
    index_.insert(hashes, groups.data(), fresh_);
    addGroups(keys, fresh_);
  } else {
    index_.find(hashes, groups.data());
  }

  // For a single numeric key, equal hashes mean equal keys, unless one of them is a null.
  const Chunk known = keys_.view();
  const bool hashesTell = keys.columns.size() == 1 && !hasBytes(keys.columns[0].type()) && !hasCollisions_ && !isRetry;
  if (fresh_.size() == keys.rows) return;
  if (hashesTell) {
    if (!keys.columns[0].mayHaveNulls() && !known.columns[0].mayHaveNulls()) return;
    const auto isLikeNull = [all = hashes.data(), null = hashOfNull()](std::size_t row) { return all[row] == null; };
    rows_ = RowSet::where(keys.rows, isLikeNull).numbers();
    std::erase_if(rows_, [&](std::uint32_t row) { return groups[row] == size(); });
  } else if (inserts) {
    RowSet repeats = RowSet::all(keys.rows);
    for (const std::uint32_t row : fresh_) repeats.remove(row);
    rows_ = repeats.numbers();
  } else {
    rowsWhere(keys.rows, rows_, [before, all = groups.data()](std::size_t row) { return all[row] < before; });
  }
  RowNumbers mismatches;
  for (std::size_t i = 0; i < keys.columns.size() && !rows_.empty(); ++i)
    addMismatches(keys.columns[i], known.columns[i], rows_, groups.data(), mismatches);
  if (mismatches.empty()) return;

  std::ranges::sort(mismatches);
  mismatches.erase(std::ranges::unique(mismatches).begin(), mismatches.end());
  hasCollisions_ |= inserts;
  Hashes again;
  for (const std::uint32_t row : mismatches) again.push_back(nextHash(hashes[row]));
  RowNumbers found(mismatches.size());
  lookUpHashes(keys.take(mismatches), again, found, inserts, true);
  scatterCells(found.data(), mismatches, groups.data());
}

// Adds to the hash index the groups that were created through the array. Their keys are known to be distinct.
void GroupTable::indexAllGroups() {
  const std::size_t first = index_.size();
  if (first == size()) return;
  index_.reserve(size());
  hashRows(keys_.view().slice(first, size() - first), hashes_);
  for (std::uint64_t hash : hashes_) {
    for (std::uint32_t number = 0;; hash = nextHash(hash)) {
      fresh_.clear();
      index_.insert({&hash, 1}, &number, fresh_);
      if (!fresh_.empty()) break;
      hasCollisions_ = true;
    }
  }
}

void GroupTable::addGroups(const Chunk& keys, const RowNumbers& rows) {
  if (rows.empty()) return;
  Chunk added = rows.size() == keys.rows ? keys : keys.take(rows);
  for (Vector& key : added.columns) {
    if (key.type() == Type::float64 && !key.isCoded()) key = withoutSignedZeros(key);
  }
  keys_.append(added);
}

}  // namespace faro::detail
