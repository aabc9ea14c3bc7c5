#include "frame/keys/key_placement.hpp"

#include "faro/partition/hash_partitioner.hpp"

namespace faro::detail {

// One integer goes where a dataset's would, so runs of them spread exactly evenly.
void HashKeyPlacement::place(const Chunk& keys, const Hashes* hashes, std::uint32_t* out) const {
  const Type type = keys.columns.size() == 1 ? keys.columns[0].type() : Type::string;
  if (type == Type::int64) {
    const Keys cells{
        .first = keys.columns[0].flat()->cells<char>(), .stride = sizeof(std::int64_t), .count = keys.rows};
    hashPartitions<std::int64_t>(cells, partitions(), out);
    return;
  }
  Hashes own;
  if (hashes == nullptr) hashRows(keys, own);
  const std::uint64_t count = partitions();
  for (const std::uint64_t hash : hashes != nullptr ? *hashes : own) *out++ = scaleTo(mix(hash), count);
}

void RangeKeyPlacement::placeInBuckets(const Chunk& keys, int bucketBits, std::uint32_t* buckets) const {
  ranges_->bounds.value().locate(keys, buckets);
  const int dropped = 1 + std::max(0, ranges_->bits - bucketBits);
  const int added = std::max(0, bucketBits - ranges_->bits);
  for (std::uint32_t& bucket : std::span(buckets, keys.rows)) bucket = bucket >> dropped << added;
}

}  // namespace faro::detail
