#include "faro/shuffle/shuffle.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "core/vectorised.hpp"
#include "faro/store/writers.hpp"
#include "shuffle/exchange.hpp"

namespace faro::detail {
namespace {

using Hashes = std::array<std::uint64_t, kMaxBatchRecords>;

/// Appends the hash's leading bits to each bucket number. Tables use the trailing ones.
void appendHashBits(const Hashes& hashes, int bits, std::span<std::uint32_t> buckets) {
  vectorised([=, all = hashes.data()] {
    for (std::size_t i = 0; i < buckets.size(); ++i)
      buckets[i] = buckets[i] << bits | static_cast<std::uint32_t>(all[i] >> (64 - bits));
  });
}

void feedUnchanged(Node& step, PartitionRange partitions, Sink sink) {
  step.input().scanAll(partitions, step.step(), sink);
}

StorePtr shuffleByKey(Node& node, HashKeys hashKeys, const Feed& feed) {
  Hashes hashes;
  const auto source = [&](Sink sink) { feed(node, node.input().owned(), sink); };
  return scatterToOwners(node, source, [&](Batch batch, std::uint32_t* buckets) {
    Keys keys = batch.keys();
    if (node.bucketBits() > 0) {
      hashKeys(keys, hashes.data());
      keys.hashes = hashes.data();
    }
    node.partitioning()->assign(keys, buckets);
    if (node.bucketBits() > 0) appendHashBits(hashes, node.bucketBits(), {buckets, batch.count});
  });
}

StorePtr bucketInPlace(Node& node, HashKeys hashKeys, const Feed& feed) {
  const int bits = node.bucketBits();
  Hashes hashes;
  return Store::filledBy(node.runtime().storage(), [&](Store& store) {
    for (auto [partition, end] = node.owned(); partition < end; ++partition) {
      const auto source = [&](Sink sink) { feed(node, {.first = partition, .end = partition + 1}, sink); };
      const auto assign = [&](Batch batch, std::uint32_t* buckets) {
        std::fill_n(buckets, batch.count, 0);
        if (bits == 0) return;
        hashKeys(batch.keys(), hashes.data());
        appendHashBits(hashes, bits, {buckets, batch.count});
      };
      scatter(node.runtime(), node.type(), std::size_t{1} << bits, source, assign, [&](std::uint64_t bucket, Run run) {
        store.put((static_cast<std::uint64_t>(partition) << bits) + bucket, run);
      });
    }
  });
}

Recipe placedBy(const Step& step, const NodePtr& input, const PlacementPtr& placement, const RecordType& type) {
  Recipe recipe{
      .step = step, .type = &type, .inputs = {input}, .partitions = placement->partitions(), .partitioning = placement};
  recipe.role = samePlacement(input->partitioning(), placement) ? Role::skippedShuffle : Role::shuffle;
  if (NodePtr prerequisite = placement->prerequisite()) recipe.inputs.push_back(std::move(prerequisite));
  return recipe;
}

}  // namespace

void scatter(Runtime& runtime, const RecordType& type, std::size_t buckets, Source source, Assign assign,
             RunSink sink) {
  BucketWriter writer(runtime.pool(), buckets, buckets * runtime.comm().rank() / runtime.comm().size(),
                      std::move(sink));
  RowBuffer buffer;
  std::array<std::uint32_t, kMaxBatchRecords> assigned;
  source([&](Batch batch) {
    assign(batch, assigned.data());
    writer.add(type.encode(batch, buffer), assigned.data());
  });
  writer.flush();
}

StorePtr scatterLocally(Runtime& runtime, const RecordType& type, std::size_t buckets, Source source, Assign assign) {
  return Store::filledBy(runtime.storage(),
                         [&](Store& store) { scatter(runtime, type, buckets, source, assign, store.sink()); });
}

StorePtr scatterToOwners(Node& target, Source source, Assign assign) {
  StorePtr store = Exchange::run(target.runtime(), [&](Exchange& exchange) {
    scatter(target.runtime(), target.type(), static_cast<std::size_t>(target.partitions()) << target.bucketBits(),
            source, assign, exchange.toOwners(target.partitions(), target.bucketBits()));
  });
  ++target.runtime().counters().shuffles;
  return store;
}

int bucketBitsFor(Runtime& runtime, int partitions) {
  return static_cast<int>(std::bit_width(BucketWriter::fanOut(runtime.pool()) / partitions / 2));
}

NodePtr partitionedBy(const Step& step, const NodePtr& input, const PlacementPtr& placement) {
  if (samePlacement(input->partitioning(), placement)) return passedOn(step, input, Role::skippedShuffle);
  Recipe recipe = placedBy(step, input, placement, input->type());
  recipe.fill = [](Node& node) { return shuffleByKey(node, nullptr, feedUnchanged); };
  return derive(std::move(recipe));
}

NodePtr bucketedByHash(const Step& step, const NodePtr& input, const PlacementPtr& placement, KeyedType type,
                       Feed feed) {
  Recipe recipe = placedBy(step, input, placement, *type.record);
  recipe.inHashOrder = true;
  recipe.bucketBits = bucketBitsFor(input->runtime(), placement->partitions());
  recipe.fill = [type, inPlace = samePlacement(input->partitioning(), placement), feed = std::move(feed)](Node& node) {
    if (!inPlace) return shuffleByKey(node, type.hashKeys, feed ? feed : feedUnchanged);
    Node& source = node.input();
    if (feed || !source.store()) return bucketInPlace(node, type.hashKeys, feed ? feed : feedUnchanged);
    if (node.bucketBits() == 0) return source.store();
    if (!source.bucketedByKey()) source.bucketedByKey() = bucketInPlace(node, type.hashKeys, feedUnchanged);
    return source.bucketedByKey();
  };
  return derive(std::move(recipe));
}

}  // namespace faro::detail
