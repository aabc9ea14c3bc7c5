#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "frame/column/builder.hpp"
#include "frame/keys/hash_index.hpp"
#include "frame/keys/perfect_hash.hpp"

namespace faro::detail {

/// Estimates the number of distinct keys long before all have been seen. Among n rows drawn from d keys, about n^2 / 2d
/// repeat an earlier key, and this solves for d.
inline double likelyDistinct(std::uint64_t rows, std::uint64_t groups) {
  const auto draws = static_cast<double>(rows);
  return draws * draws / (2 * std::max(1.0, draws - static_cast<double>(groups)));
}

/// Maps each distinct key to a dense group number, for aggregations and joins. Nulls equal each other.
///
///   keys ─► PerfectHash ─► array ─────────────────────► group   (small integer ranges, dictionary codes)
///   keys ─► hash ─► HashIndex ─► compare key columns ─► group   (any keys)
///
/// If two keys share a hash, the later key is rehashed until its hash is unique.
///
/// While the array holds every group, no key is hashed. Otherwise the array caches the HashIndex's answers, so that a
/// dictionary code is looked up by hash only once. The path is chosen for each chunk.
class GroupTable {
 public:
  /// The array takes at most `maxArrayBytes`. A large `expectedRows` lets a large array be allocated sooner.
  explicit GroupTable(std::size_t maxArrayBytes, std::uint64_t expectedRows = 0)
      : maxCells_(maxArrayBytes / sizeof(std::uint32_t)), cellsInAdvance_(2 * expectedRows) {}

  std::size_t size() const { return keys_.rows(); }
  std::size_t bytes() const { return keys_.bytes() + index_.bytes() + (array_.size() * sizeof(std::uint32_t)); }
  /// A row of keys for each group, with -0.0 stored as 0.0. Valid until the table changes.
  Chunk keys() const { return keys_.view(); }
  /// An upper bound on the number of groups while the keys fit the array, or 0 if there is no such bound.
  std::size_t maxGroups() const { return arrayIsComplete_ ? array_.size() : 0; }

  /// Sets `groups` to each row's group number, and adds a group for each new key.
  void insert(const Chunk& keys, RowNumbers& groups) { lookUp(keys, groups, true); }
  /// Looks keys up without adding groups: an unknown key gets `size()`. No `insert` may follow until `clear`.
  void find(const Chunk& keys, RowNumbers& groups) { lookUp(keys, groups, false); }
  /// The number of groups to reserve room for, if the keys turn out to need hashing.
  void expectGroups(std::size_t groups) { expectedGroups_ = groups; }
  /// How large the array may be before any rows have paid for it.
  void allowCellsInAdvance(std::uint64_t cells) { cellsInAdvance_ = cells; }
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
  std::uint64_t cellsInAdvance_;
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
