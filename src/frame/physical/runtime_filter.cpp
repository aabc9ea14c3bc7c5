#include <algorithm>

#include "faro/exec/gather.hpp"
#include "frame/keys/key_filter.hpp"
#include "frame/physical/operators.hpp"

// Each rank sets the bits of its own keys in a KeyFilter, and the ranks then merge their filters. No row moves. If the
// keys turn out too many for a filter, every row passes. A key passes in all its rows or in none, so no expression ever
// sees the aggregate of half a group.

namespace faro::detail {
namespace {

/// Collective. A filter of the keys that a node has stored.
std::optional<KeyFilter> filterOfKeys(Node& stored, const Dictionaries& dictionaries) {
  Comm& comm = stored.runtime().comm();
  const Slice mine = stored.slice(stored.owned());
  const std::uint64_t rows = sumOverRanks(comm, mine.extent()).rows;
  const std::size_t maxBytes = std::min(4 * kMiB, stored.runtime().pool().workBytes() / 8);
  if (!KeyFilter::canHold(rows, maxBytes)) return std::nullopt;
  KeyFilter filter(rows, maxBytes);
  readStored(comm, mine, dictionaries, [&](const Chunk& keys) { filter.add(keys); });
  std::string merged(filter.bytes());
  reduceOnAll(comm, merged, [&](const std::string& theirs) {
    std::ranges::transform(merged, theirs, merged.begin(), std::bit_or());
  });
  filter.assign(merged);
  return filter;
}

}  // namespace

Stream lowerRuntimeFilter(const Join& join, const Lowering& at) {
  std::array<std::vector<ColumnRef>, 2> columns;
  for (const JoinKey& key : join.keys) {
    for (const int side : {0, 1}) columns[side].push_back(key.sides[side]);
  }
  const Stream keys = withColumns(at.inputs[1], idsOf(columns[1]));
  const auto filter = std::make_shared<std::optional<KeyFilter>>();
  const auto prepare = [filter, dictionaries = keys.layout.dictionaries()](Node& node) {
    *filter = filterOfKeys(node.input(1), dictionaries);
  };
  const auto compute = [filter, positions = at.input().layout.positionsOf(idsOf(columns[0]))](const Task& task) {
    passCoalesced(task, [&](ChunkSink sink) {
      readChunks(task, [&](const Chunk& chunk) {
        sink(*filter ? chunk.filtered((*filter)->mayContain(chunk.only(positions))) : chunk);
      });
    });
  };
  const NodePtr node = derive({.step = at.step,
                               .type = &kChunkType,
                               .inputs = {at.input().node, storedAsIs(at.step, keys)},
                               .identity = {.arguments = "skips rows whose " + namesOf(columns[0]) + " cannot match"},
                               .compute = compute,
                               .prepare = prepare});
  return at.input().through(node, at.input().layout);
}

}  // namespace faro::detail
