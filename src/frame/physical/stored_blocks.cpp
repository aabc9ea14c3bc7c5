#include "frame/physical/stored_blocks.hpp"

#include "faro/shuffle/buckets.hpp"

namespace faro::detail {

void cutIntoBlocks(Runtime& runtime, const WindowSpec& spec, BlockMarker& marker, ChunkSource sorted,
                   FunctionRef<void(const Chunk&, const BlockSummary&)> visit) {
  constexpr std::size_t kBlocksInMemory = 64;
  const std::size_t limit = kernelBytes(runtime) / kBlocksInMemory;
  ChunkBuilder held;
  const auto flush = [&] {
    if (held.rows() == 0) return;
    Chunk block = held.view();
    const BlockSummary summary = marker.mark(block, block.only(spec.partitionKeys));
    visit(block, summary);
    held.clear();
  };
  sorted([&](const Chunk& chunk) {
    held.append(chunk);
    if (held.bytes() + (held.rows() * sizeof(std::int64_t)) >= limit) flush();
  });
  flush();
}

BlockPtr BlockLoader::load(Store& store, std::size_t block) {
  constexpr std::size_t kKeptBlocks = 4;
  const auto known = std::ranges::find(recent_, block, &decltype(recent_)::value_type::first);
  if (known != recent_.end()) return known->second;
  const auto copy = std::make_shared<std::pair<Bytes, Chunk>>();
  RunReader reader({.store = &store, .first = block, .end = block + 1});
  copy->first.append(reader.next().value().bytes);
  decodeChunks(copy->first.view(), dictionaries_, [&](const Chunk& chunk) { copy->second = chunk; });
  if (recent_.size() == kKeptBlocks) recent_.pop_front();
  return recent_.emplace_back(block, BlockPtr(copy, &copy->second)).second;
}

}  // namespace faro::detail
