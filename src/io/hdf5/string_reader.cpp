#include "io/hdf5/string_reader.hpp"

#include <fcntl.h>

#include <array>

namespace faro::detail::hdf5 {
namespace {

constexpr std::size_t kMostHeldBytes = std::size_t{2} << 20;

struct [[gnu::packed]] Reference {
  std::uint32_t size;
  std::uint64_t collection;
  std::uint32_t index;
};

struct CollectionHeader {
  std::array<char, 8> signatureAndVersion;
  std::uint64_t size;
};

struct ObjectHeader {
  std::uint16_t index;  // 0 for the free space, which comes last
  std::array<char, 6> unused;
  std::uint64_t size;
};

}  // namespace

std::unique_ptr<StringReader> StringReader::open(hid_t dataset, std::size_t perRow, std::size_t limit) {
  const Handle file(H5Iget_file_id(dataset));
  const Handle creation(H5Fget_create_plist(file));
  std::size_t addressBytes = 0;
  std::size_t sizeBytes = 0;
  unsigned intent = 0;
  check(H5Pget_sizes(creation, &addressBytes, &sizeBytes));
  check(H5Fget_intent(file, &intent));
  if (addressBytes != 8 || sizeBytes != 8 || intent != H5F_ACC_RDONLY ||
      H5Pget_driver(Handle(H5Fget_access_plist(file))) != H5FD_SEC2)
    return nullptr;

  std::optional<ChunkReader> chunks = ChunkReader::open(dataset, sizeof(Reference), limit);
  const haddr_t offset = H5Dget_offset(dataset);
  if (!chunks && (offset == HADDR_UNDEF || H5Dget_storage_size(dataset) == 0)) return nullptr;
  void* descriptor = nullptr;
  hsize_t base = 0;
  check(H5Fget_vfd_handle(file, H5P_DEFAULT, &descriptor));
  check(H5Pget_userblock(creation, &base));
  std::string path = nameFrom([&](char* to, std::size_t size) { return H5Fget_name(dataset, to, size); });
  const int copy = fcntl(*static_cast<int*>(descriptor), F_DUPFD_CLOEXEC, 0);
  if (copy < 0) return nullptr;
  auto reader = std::make_unique<StringReader>(copy, std::move(path));
  reader->base_ = base;
  reader->perRow_ = perRow;
  reader->offset_ = offset;
  reader->chunks_ = std::move(chunks);
  return reader;
}

bool StringReader::read(hid_t dataset, std::uint64_t first, std::size_t count, char* to) {
  if (!readReferences(dataset, first, count)) return false;
  lastUsed_ = std::exchange(inUse_, {});
  room_ = kMostHeldBytes;
  const Collection* collection = nullptr;
  std::uint64_t address = 0;
  for (std::string_view left = references_.view(); !left.empty(); left.remove_prefix(sizeof(Reference))) {
    const auto reference = loadRaw<Reference>(left.data());
    const char* text = nullptr;
    if (reference.size > 0) {
      if (reference.collection != address) collection = collectionAt(address = reference.collection);
      if (collection == nullptr || reference.index >= collection->objects.size()) return false;
      const Collection::Object object = collection->objects[reference.index];
      if (object.size != reference.size) return false;
      text = collection->bytes.data() + object.offset;
    }
    storeRaw(std::exchange(to, to + sizeof(const char*)), text);
  }
  return true;
}

bool StringReader::readReferences(hid_t dataset, std::uint64_t first, std::size_t count) {
  const std::size_t rowBytes = perRow_ * sizeof(Reference);
  char* const to = references_.reset(count * rowBytes);
  if (chunks_) return chunks_->read(dataset, first, count, to);
  return file_.read(offset_ + (first * rowBytes), to, references_.size()) == references_.size();
}

const StringReader::Collection* StringReader::collectionAt(std::uint64_t address) {
  if (const auto found = inUse_.find(address); found != inUse_.end()) return &found->second;
  auto kept = lastUsed_.extract(address);
  std::optional<Collection> collection = kept ? std::move(kept.mapped()) : load(address);
  if (!collection || collection->bytes.size() > room_) return nullptr;
  room_ -= collection->bytes.size();
  return &(inUse_[address] = std::move(*collection));
}

std::optional<StringReader::Collection> StringReader::load(std::uint64_t address) const {
  CollectionHeader header{};
  if (address > static_cast<std::uint64_t>(file_.status().st_size) ||
      file_.read(base_ + address, reinterpret_cast<char*>(&header), sizeof header) != sizeof header ||
      std::string_view(header.signatureAndVersion.data(), 5) != "GCOL\1" || header.size >= room_)
    return std::nullopt;
  Collection collection;
  char* const bytes = collection.bytes.reset(header.size + 1);
  if (file_.read(base_ + address, bytes, header.size) != header.size) return std::nullopt;
  for (std::size_t at = sizeof header; at + sizeof(ObjectHeader) <= header.size;) {
    const auto object = loadRaw<ObjectHeader>(bytes + at);
    at += sizeof object;
    if (object.index == 0) break;
    if (object.size > header.size - at) return std::nullopt;
    if (object.index >= collection.objects.size()) collection.objects.resize(2 * std::size_t{object.index});
    collection.objects[object.index] = {.offset = static_cast<std::uint32_t>(at),
                                        .size = static_cast<std::uint32_t>(object.size)};
    at += (object.size + 7) / 8 * 8;
  }
  // A string's end may fall on the next one's header, so this waits until all those have been read.
  for (const auto [offset, size] : collection.objects) bytes[offset + size] = '\0';
  return collection;
}

}  // namespace faro::detail::hdf5
