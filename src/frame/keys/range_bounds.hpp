#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "faro/partition/splitters.hpp"
#include "frame/keys/sorting.hpp"

namespace faro::detail {

/// Finds where cells sort among a few known ones. A rank is odd if the cell equals a known one or is null, and even if
/// it falls between two.
class CellRanker {
 public:
  CellRanker(const Column& known, SortOrder order);

  void rank(const Vector& cells, std::uint32_t* ranks) const;

 private:
  void rankFlat(const Column& cells, std::uint32_t* ranks) const;
  void rankTexts(const Column& cells, std::uint32_t* ranks) const;

  SortOrder order_;
  std::size_t count_ = 0;
  std::vector<std::string> texts_;
  std::string commonPrefix_;
  WordSearch search_;
  // A dictionary's strings are ranked once, when enough rows have come for that to pay.
  mutable std::uint64_t rowsSeen_ = 0;
  mutable DictionaryPtr dictionary_;
  mutable RowNumbers dictionaryRanks_;
};

/// Sorted rows of keys that cut all others into ranges. It ranks a column at a time, and looks at a further column only
/// for the rows that tie with a bound so far.
class RangeBounds {
 public:
  /// `ranges - 1` bounds that cut a sample into even parts, or none if it is empty.
  RangeBounds(const Chunk& sample, std::size_t ranges, const SortOrders& orders);

  std::size_t size() const { return size_; }
  /// It has no columns if there are no bounds.
  const Chunk& rows() const { return rows_; }
  /// For each row, twice the number of bounds before it, plus 1 if it equals a bound.
  void locate(const Chunk& keys, std::uint32_t* places) const;

 private:
  struct Level {
    CellRanker ranker;
    WordSearch search;  // of each bound's place by the earlier columns, and then its rank in this one
  };

  void locateFrom(std::size_t level, const Chunk& keys, std::uint32_t* places) const;

  std::size_t size_ = 0;
  Chunk rows_;
  std::vector<Level> levels_;
  RowNumbers placeOfRank_;  // in the first column, which needs no search
};

}  // namespace faro::detail
