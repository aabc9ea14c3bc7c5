#include "io/hdf5/string_reader.hpp"

#include <algorithm>

namespace faro::detail::hdf5 {
namespace {

constexpr std::size_t kMostHeldBytes = std::size_t{2} << 20;

/// What a dataset holds in place of each string.
struct [[gnu::packed]] Reference {
  std::uint32_t size;
  std::uint64_t collection;
  std::uint32_t index;
};

}  // namespace

std::optional<StringReader> StringReader::open(hid_t dataset, std::size_t perRow, std::size_t limit,
                                               GlobalHeap::ByFile& heaps) {
  StringReader reader;
  reader.heap_ = GlobalHeap::of(dataset, heaps);
  reader.perRow_ = perRow;
  reader.mostHeldBytes_ = std::min(kMostHeldBytes, limit / 2);
  reader.offset_ = H5Dget_offset(dataset);
  reader.chunks_ = ChunkReader::open(dataset, sizeof(Reference), limit / 2);
  const bool isContiguous = reader.offset_ != HADDR_UNDEF && H5Dget_storage_size(dataset) > 0;
  if (!reader.heap_ || !(reader.chunks_ || isContiguous)) return std::nullopt;
  return reader;
}

std::optional<std::size_t> StringReader::read(hid_t dataset, std::uint64_t first, std::size_t count, char* to) {
  if (!readReferences(dataset, first, count)) return std::nullopt;
  const auto lastUsed = std::exchange(inUse_, {});  // this read mostly starts in one of them
  std::size_t room = mostHeldBytes_;
  const auto collectionAt = [&](std::uint64_t address) {
    GlobalHeap::CollectionPtr& held = inUse_[address];
    if (held) return held.get();
    held = heap_->collectionAt(address, room);
    if (held) room -= held->bytes.size();
    return held.get();
  };
  const GlobalHeap::Collection* collection = nullptr;
  std::uint64_t address = 0;
  std::size_t total = 0;
  for (std::string_view left = references_.view(); !left.empty(); left.remove_prefix(sizeof(Reference))) {
    const auto reference = loadRaw<Reference>(left.data());
    const char* text = nullptr;
    if (reference.size > 0) {
      if (reference.collection != address) collection = collectionAt(address = reference.collection);
      if (collection == nullptr || reference.index >= collection->objects.size()) return std::nullopt;
      const auto [offset, size] = collection->objects[reference.index];
      if (size != reference.size) return std::nullopt;
      text = collection->bytes.data() + offset;
      total += size;
    }
    storeRaw(std::exchange(to, to + sizeof(const char*)), text);
  }
  return total;
}

bool StringReader::readReferences(hid_t dataset, std::uint64_t first, std::size_t count) {
  const std::size_t rowBytes = perRow_ * sizeof(Reference);
  char* const to = references_.reset(count * rowBytes);
  if (chunks_) return chunks_->read(dataset, first, count, to);
  return heap_->file().read(offset_ + (first * rowBytes), to, references_.size()) == references_.size();
}

}  // namespace faro::detail::hdf5
