#include "io/hdf5/global_heap.hpp"

#include <fcntl.h>

#include <array>

namespace faro::detail::hdf5 {
namespace {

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

std::shared_ptr<GlobalHeap> GlobalHeap::of(hid_t dataset, ByFile& known) {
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

  void* handle = nullptr;
  check(H5Fget_vfd_handle(file, H5P_DEFAULT, &handle));
  const int descriptor = *static_cast<int*>(handle);
  std::shared_ptr<GlobalHeap>& heap = known[descriptor];
  if (heap) return heap;
  hsize_t base = 0;
  check(H5Pget_userblock(creation, &base));
  const std::string path = nameFrom([&](char* to, std::size_t size) { return H5Fget_name(dataset, to, size); });
  const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  if (copy < 0) failWithErrno("open", path);
  return heap = std::make_shared<GlobalHeap>(copy, path, base);
}

GlobalHeap::CollectionPtr GlobalHeap::collectionAt(std::uint64_t address, std::size_t mostBytes) {
  if (const auto found = held_.find(address); found != held_.end()) {
    const CollectionPtr shared = found->second.lock();
    return shared->bytes.size() <= mostBytes ? shared : nullptr;
  }
  std::unique_ptr<Collection> loaded = load(address, mostBytes);
  if (!loaded) return nullptr;
  CollectionPtr shared(loaded.release(), [this, address](const Collection* collection) {
    held_.erase(address);
    delete collection;
  });
  held_.emplace(address, shared);
  return shared;
}

std::unique_ptr<GlobalHeap::Collection> GlobalHeap::load(std::uint64_t address, std::size_t mostBytes) const {
  CollectionHeader header{};
  if (address > static_cast<std::uint64_t>(file_.status().st_size) ||
      file_.read(base_ + address, reinterpret_cast<char*>(&header), sizeof header) != sizeof header ||
      std::string_view(header.signatureAndVersion.data(), 5) != "GCOL\1" || header.size >= mostBytes)
    return nullptr;
  auto collection = std::make_unique<Collection>();
  std::vector<Collection::Object>& objects = collection->objects;
  char* const bytes = collection->bytes.reset(header.size + 1);
  if (file_.read(base_ + address, bytes, header.size) != header.size) return nullptr;
  objects.resize(std::min<std::size_t>(header.size / (sizeof(ObjectHeader) + 8), 1 << 16));  // enough, as a rule
  for (std::size_t at = sizeof header; at + sizeof(ObjectHeader) <= header.size;) {
    const auto object = loadRaw<ObjectHeader>(bytes + at);
    at += sizeof object;
    if (object.index == 0) break;
    if (object.size > header.size - at) return nullptr;
    if (object.index >= objects.size()) objects.resize(2 * std::size_t{object.index});
    objects[object.index] = {.offset = static_cast<std::uint32_t>(at), .size = static_cast<std::uint32_t>(object.size)};
    at += (object.size + 7) / 8 * 8;
  }
  // An object's end may fall on the next one's header, so this waits until all those have been read.
  for (const auto [offset, size] : objects) bytes[offset + size] = '\0';
  return collection;
}

}  // namespace faro::detail::hdf5
