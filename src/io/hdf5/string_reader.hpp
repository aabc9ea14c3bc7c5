#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "io/hdf5/chunk_reader.hpp"
#include "io/hdf5/global_heap.hpp"

namespace faro::detail::hdf5 {

/// Reads variable-length strings a collection at a time, where HDF5 would fetch them one by one.
class StringReader {
 public:
  /// Nothing unless the dataset is stored in the usual way. Its rows must be strings, or arrays of `perRow` of them.
  static std::optional<StringReader> open(hid_t dataset, std::size_t perRow, std::size_t limit,
                                          GlobalHeap::ByFile& heaps);

  /// Writes pointers as HDF5 would, which are valid until the next call, and gives the strings' total size. Nothing if
  /// they are large, scattered or damaged, and so better left to HDF5.
  std::optional<std::size_t> read(hid_t dataset, std::uint64_t first, std::size_t count, char* to);

 private:
  StringReader() = default;
  bool readReferences(hid_t dataset, std::uint64_t first, std::size_t count);

  std::shared_ptr<GlobalHeap> heap_;
  std::size_t perRow_ = 1;
  std::size_t mostHeldBytes_ = 0;
  std::uint64_t offset_ = 0;  // of the references, unless they are in chunks
  std::optional<ChunkReader> chunks_;
  Bytes references_;
  std::map<std::uint64_t, GlobalHeap::CollectionPtr> inUse_;
};

}  // namespace faro::detail::hdf5
