#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "frame/column/builder.hpp"
#include "frame/keys/hash_index.hpp"
#include "frame/keys/perfect_hash.hpp"

namespace faro::detail {

/// Among n draws from d values, about n^2 / 2d repeat an earlier one. That tells d long before all have been seen.
inline double likelyDistinct(std::uint64_t rows, std::uint64_t groups) {
  const auto draws = static_cast<double>(rows);
  return draws * draws / (2 * std::max(1.0, draws - static_cast<double>(groups)));
}

/// Numbers the distinct rows of some keys from 0, for aggregations and joins. Nulls equal each other.
///
/// Any keys can be found by hash: a HashIndex gives a candidate, whose keys are then compared a column at a time. If
/// two keys share a hash, the later one is hashed again until it is alone.
///
/// Where the keys' values allow, a PerfectHash indexes an array of group numbers. While the array has every group, no
/// key is hashed at all. Otherwise it remembers what the index answered, which spares hashing a dictionary's strings
/// twice. The data decides, chunk by chunk.
class GroupTable {
 public:
  /// The array takes at most `maxArrayBytes`. It is tried sooner if many rows are expected.
  explicit GroupTable(std::size_t maxArrayBytes, std::uint64_t expectedRows = 0)
      : maxCells_(maxArrayBytes / sizeof(std::uint32_t)), expectedRows_(expectedRows) {}

  std::size_t size() const { return keys_.rows(); }
  std::size_t bytes() const { return keys_.bytes() + index_.bytes() + (array_.size() * sizeof(std::uint32_t)); }
  /// Each group's keys, where a zero has no sign. Valid until the next change.
  Chunk keys() const { return keys_.view(); }
  /// How many groups there can be, or 0 if that is not known.
  std::size_t maxGroups() const { return arrayIsComplete_ ? array_.size() : 0; }

  /// Gives each row its group, which is added if it is new.
  void insert(const Chunk& keys, RowNumbers& groups) { lookUp(keys, groups, true); }
  /// A row that has no group gets `size()`. Nothing may be inserted afterwards, until `clear`.
  void find(const Chunk& keys, RowNumbers& groups) { lookUp(keys, groups, false); }
  /// For so many groups, should they need hashing.
  void expectGroups(std::size_t groups) { expectedGroups_ = groups; }
  void clear();

 private:
  void lookUp(const Chunk& keys, RowNumbers& groups, bool inserts);
  bool prepareArray(const Chunk& coded);
  void lookUpInArray(const Chunk& keys, const Chunk& coded, RowNumbers& groups, bool inserts);
  void lookUpByHash(const Chunk& keys, RowNumbers& groups, bool inserts);
  void lookUpHashes(const Chunk& keys, Hashes& hashes, RowNumbers& groups, bool inserts, bool isRetry);
  void indexAllGroups();
  void addGroups(const Chunk& keys, const RowNumbers& rows);

  ChunkBuilder keys_;
  HashIndex index_;
  bool hasCollisions_ = false;
  PerfectHash perfectHash_;
  PageVector<std::uint32_t> array_;  // a group's number plus 1, or 0 if it is not known
  bool arrayIsComplete_ = false;
  std::size_t maxCells_;
  std::uint64_t expectedRows_;
  std::size_t expectedGroups_ = 0;
  std::uint64_t rowsSeen_ = 0;
  std::uint64_t nextArrayTrial_ = 0;
  std::uint64_t cellsMade_ = 0;
  Hashes hashes_;
  RowNumbers cells_;
  RowNumbers rows_;
  RowNumbers fresh_;
};

}  // namespace faro::detail
