#include "frame/physical/chunk_shuffle.hpp"
#include "frame/physical/operators.hpp"
#include "frame/physical/sort_kernels.hpp"

// A sort stores its input, samples the keys, shuffles the rows into ranges, and sorts each range in memory.

namespace faro::detail {
namespace {

/// Collective. If the keys are too large for a bound for each bucket, it finds those of the partitions alone.
SampledRanges sampleRanges(Node& stored, const SortSpec& spec, int partitions, int bucketBits) {
  Comm& comm = stored.runtime().comm();
  const Census census(stored);
  const std::uint64_t rowBytes = census.total.bytes / std::max<std::uint64_t>(1, census.total.rows);
  const Picker picker(census.total.rows, census.picksFor(partitions, rowBytes + (8 * spec.keys.size())), census.start);
  ChunkBuilder mine;
  pickKeys(comm, stored.slice(stored.owned()), spec, picker, mine);
  Dictionaries dictionaries;
  for (const std::size_t key : spec.keys) dictionaries.push_back(spec.dictionaries[key]);
  Bytes encoded;
  if (mine.rows() > 0) ChunkEncoder(mine.view(), dictionaries).appendTo(encoded);
  ChunkBuilder sample;
  comm.allGather(encoded.view(), [&](int /*rank*/, std::string_view theirs) {
    decodeChunks(theirs, dictionaries, [&](const Chunk& keys) { sample.append(keys); });
  });
  const std::size_t buckets = static_cast<std::size_t>(partitions) << bucketBits;
  const bool fit =
      sample.bytes() / std::max<std::size_t>(1, sample.rows()) * buckets <= stored.runtime().pool().workBytes();
  return {.bounds = RangeBounds(sample.view(), fit ? buckets : partitions, spec.orders), .bits = fit ? bucketBits : 0};
}

/// The shuffle of a stream into ranges, whose label is their placement.
NodePtr inRanges(const Step& step, const Stream& input, const SortSpec& spec, int partitions) {
  const NodePtr stored = storedAsIs(step, input);
  const int bits = chunkBucketBits(stored->runtime(), partitions, input.layout.usualRowBytes());
  const auto ranges = std::make_shared<SampledRanges>();
  const auto sample = [=](Node& node) {
    *ranges = sampleRanges(node.input(), spec, partitions, bits);
    return Store::filledBy(node.runtime().storage(), [](Store& /*store*/) {});
  };
  const NodePtr sampler =
      derive({.step = step, .type = &kChunkType, .inputs = {stored}, .role = Role::survey, .fill = sample});
  const auto placement = std::make_shared<RangeKeyPlacement>(partitions, spec.orders, ranges, sampler);
  const auto shuffle = [=](Node& node) {
    const auto source = [&](ChunkSink sink) {
      readStored(node.runtime().comm(), node.input().slice(node.input().owned()), spec.dictionaries, sink);
    };
    return dealChunksToOwners(node, spec.dictionaries, source, [&](const Chunk& chunk, std::uint32_t* buckets) {
      placement->placeInBuckets(chunk.only(spec.keys), bits, buckets);
    });
  };
  return derive({.step = step,
                 .type = &kChunkType,
                 .inputs = {stored, sampler},
                 .partitions = partitions,
                 .label = placement,
                 .role = Role::shuffle,
                 .fill = shuffle,
                 .bucketBits = bits});
}

bool isInRanges(const Stream& stream, const Sort& sort, int partitions) {
  const auto* ranges =
      stream.partitioning ? dynamic_cast<const RangeKeyPlacement*>(stream.partitioning->placement.get()) : nullptr;
  return ranges != nullptr && stream.partitioning->columns == idsOf(sort.keys) && ranges->orders() == sort.orders &&
         ranges->partitions() == partitions;
}

}  // namespace

Stream lower(const Sort& sort, const Lowering& at) {
  const std::vector<ColumnId> keys = idsOf(sort.keys);
  Stream stream = withColumns(at.input(), unionOf(at.needs, keys));
  const SortSpec spec{
      .keys = stream.layout.positionsOf(keys), .orders = sort.orders, .dictionaries = stream.layout.dictionaries()};
  std::vector<Bound> formulas;
  std::vector<std::string> texts;
  for (const ColumnRef& key : sort.keys) {
    const SortOrder order = sort.orders[formulas.size()];
    formulas.push_back(stream.layout(key.id));
    texts.push_back(key.name + textOf(order));
  }
  if (!sort.isWithinPartitions) checkOrder(formulas);
  if (sort.topN) {
    stream.node = chunkStep(at.step, stream.node, fmt::format("keeps the top {}", *sort.topN),
                            [spec, count = *sort.topN](const Task& task) { filterTopN(task, spec, count); });
  }
  const int partitions = sort.partitions.value_or(stream.node->heritage().shufflePartitions);
  const bool staysInPlace = sort.isWithinPartitions || isInRanges(stream, sort, partitions);
  const NodePtr stored = staysInPlace ? storedAsIs(at.step, stream) : inRanges(at.step, stream, spec, partitions);
  if (!staysInPlace)
    stream.partitioning = {.columns = keys, .placement = std::static_pointer_cast<const KeyPlacement>(stored->label())};
  stream.node = derive({.step = at.step,
                        .type = &kChunkType,
                        .inputs = {stored},
                        .arguments = "by " + listOf(texts),
                        .compute = [spec](const Task& task) { sortPartition(task, spec); },
                        .inHashOrder = false});
  stream.isWorthKeeping = true;
  return stream;
}

}  // namespace faro::detail
