#pragma once

#include "frame/physical/chunk_shuffle.hpp"

namespace faro::detail {

/// Tells the rows of hot keys from the others, in a shuffle that had a sketch. Those that a rank sent before it knew
/// that their key was hot, or without ever knowing, are *strays*: they are in the key's usual bucket.
class HotRows {
 public:
  HotRows(const Node& shuffled, const KeyRouting& routing, const HotKeys& hot);

  /// The rows whose keys are spread on that side, or else the cold ones.
  Chunk only(const Chunk& chunk, int spreadSide);
  /// Passes on the cold rows of some buckets, as readStored does.
  void readCold(const Slice& buckets, ChunkSink sink, const bool& stop = false);
  /// These pass on the rows of the keys that are spread on that side: the rank's strays, or what was spread.
  void readStrays(int spreadSide, ChunkSink sink);
  void readSpread(PartitionRange partitions, int spreadSide, ChunkSink sink);

 private:
  void read(const Slice& buckets, int spreadSide, ChunkSink sink, const bool& stop = false);

  const Node& shuffled_;
  const KeyRouting& routing_;
  const HotKeys& hot_;
  std::vector<std::uint64_t> strayBuckets_;  // within any partition, in order
  Hashes hashes_;
};

}  // namespace faro::detail
