#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>

#include "faro/shuffle/hot_keys.hpp"
#include "frame/column/row_set.hpp"
#include "frame/keys/hashing.hpp"
#include "frame/logical/table.hpp"

namespace faro::detail {

/// The rows whose keys are spread on that side, or else the cold ones.
RowSet rowsOfHotKeys(const HotKeys& hot, const Hashes& hashes, int spreadSide);

/// Finds the commonest keys among the rows that a rank sends into a shuffle, from a sample, while they pass.
class KeySketch {
 public:
  /// It passes over rows that have a null in any of the `ignored` columns.
  KeySketch(const HotRule& rule, const Estimate& input, Positions keys, Positions ignored = {});

  void restart();
  void see(const Chunk& chunk);

  const HotRule& rule() const { return rule_; }
  /// Those that are hot by what this rank has seen so far.
  const HotKeys& hotHere() const { return hotHere_; }
  /// Collective. For all ranks' rows.
  KeyCounts counts(Comm& comm) const;

 private:
  void count(std::uint64_t hash, double rows);

  HotRule rule_;
  double expectedRows_;
  Positions keys_;
  Positions ignored_;
  double rows_ = 0;
  std::uint64_t nextPick_ = 0;  // from the start of the next chunk
  std::uint64_t picks_ = 0;
  double stride_ = 1;
  boost::unordered_flat_map<std::uint64_t, double> counts_;
  HotKeys hotHere_;
  Hashes hashes_;
};

}  // namespace faro::detail
