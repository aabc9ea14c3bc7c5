#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "frame/physical/key_sketch.hpp"
#include "frame/physical/stream.hpp"

// Routes chunks' rows into buckets, on this rank or on their owners. Rows stay in columns all the way.

namespace faro::detail {

/// Gives each row of a chunk its bucket.
using AssignRows = FunctionRef<void(const Chunk&, std::uint32_t* buckets)>;

/// Deals into a new store on this rank.
StorePtr dealChunksLocally(Runtime& runtime, const Dictionaries& dictionaries, std::size_t buckets, ChunkSource source,
                           AssignRows assign);
/// Collective. Deals into the buckets of `target`, on whichever ranks own them.
StorePtr dealChunksToOwners(Node& target, const Dictionaries& dictionaries, ChunkSource source, AssignRows assign);
/// Collective. Deals rows to so many partitions in turn, each of which is a bucket.
StorePtr spreadChunks(Runtime& runtime, int partitions, const Dictionaries& dictionaries, ChunkSource source);
/// Collective. Gives every rank all the rows, in bucket 0 and in the order of their ranks.
StorePtr broadcastChunks(Runtime& runtime, const Dictionaries& dictionaries, ChunkSource source);

/// As bucketBitsFor, but with fewer buckets if rows are so wide that each would get only a few at a time.
int chunkBucketBits(Runtime& runtime, int partitions, std::size_t rowBytes);

/// How a keyed shuffle treats rows.
struct KeyRouting {
  KeyPlacementPtr placement;
  Positions placementKeys;
  Positions bucketKeys{};  ///< their hash picks a bucket of the partition
  /// A row that has a null in one of these matches nothing, so such rows are spread evenly.
  Positions spreadsNullsOf{};
  bool isInPlace = false;
  Dictionaries dictionaries{};
  /// Rows that were to be in place are shuffled after all if this comes true.
  std::shared_ptr<const bool> wasSplit{};
  /// With this, each partition has one more bucket. The rows of the keys that it finds hot go to those, in turn.
  std::shared_ptr<KeySketch> sketch{};

  bool mayMove() const { return !isInPlace || wasSplit; }
  /// Once the steps before are ready.
  bool staysInPlace() const { return isInPlace && !(wasSplit && *wasSplit); }
};

/// The two parts of a partition of a keyed shuffle: its buckets by hash, and the one for rows that were spread.
Slice hashedPart(const Node& shuffled, const KeyRouting& routing, int partition);
Slice spreadPart(const Node& shuffled, int partition);

/// Brings the rows that agree in the keys together: where they are if they are in place, and else by hash.
std::pair<Partitioned, KeyRouting> routingByKeys(const Stream& input, const std::vector<ColumnId>& keys,
                                                 bool isInPlace);

/// Reads some partitions of a step's inputs, and passes on what is to be shuffled.
using ChunkFeed = std::function<void(Node& step, PartitionRange partitions, ChunkSink sink)>;
void feedFirstInput(Node& step, PartitionRange partitions, ChunkSink sink);

/// As feedFirstInput, and shows the rows to the routing's sketch if it has one and they are shuffled.
ChunkFeed sketchingFeed(const KeyRouting& routing);

/// The recipe of a step that stores the rows in buckets by key. Rows that are in place stay on their rank.
Recipe keyedShuffle(const Step& step, std::vector<NodePtr> inputs, const KeyRouting& routing, int bucketBits,
                    ChunkFeed feed = feedFirstInput);
/// Splits a bucket of such a step, as a SplitBucket.
StorePtr splitByKey(Runtime& runtime, const KeyRouting& routing, const Slice& bucket, std::uint64_t depth,
                    std::size_t fanOut);

/// Runs a kernel on each bucket of a task's input, which is such a step, and splits those that it refuses.
void runOnKeyBuckets(const Task& task, const KeyRouting& routing,
                     FunctionRef<bool(const Slice&, bool mustFinish)> kernel);

/// Where a keyed step goes: where one of its inputs is already, or by hash. Those that are not placed are null.
KeyPlacementPtr choosePlacement(const std::vector<std::pair<NodePtr, KeyPlacementPtr>>& inputs);

}  // namespace faro::detail
