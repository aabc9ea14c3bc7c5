#pragma once

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "core/file.hpp"
#include "io/hdf5/chunk_reader.hpp"

namespace faro::detail::hdf5 {

/// Reads variable-length strings from the file's heap a collection at a time, where HDF5 would fetch them one by one.
/// The layout is that of "Global Heap" in the HDF5 File Format Specification.
class StringReader {
 public:
  /// Null unless the dataset is stored in the usual way. Its rows must be strings, or arrays of `perRow` of them.
  static std::unique_ptr<StringReader> open(hid_t dataset, std::size_t perRow, std::size_t limit);
  StringReader(int descriptor, std::string path) : file_(descriptor, std::move(path)) {}

  /// Writes pointers as HDF5 would, which are valid until the next call. False if the strings are large, scattered or
  /// damaged, and so better left to HDF5.
  bool read(hid_t dataset, std::uint64_t first, std::size_t count, char* to);

 private:
  struct Collection {
    struct Object {
      std::uint32_t offset = 0;
      std::uint32_t size = 0;
    };
    Bytes bytes;
    std::vector<Object> objects;  // by index
  };

  bool readReferences(hid_t dataset, std::uint64_t first, std::size_t count);
  const Collection* collectionAt(std::uint64_t address);
  std::optional<Collection> load(std::uint64_t address) const;

  File file_;
  std::uint64_t base_ = 0;  // from which the file's addresses count
  std::size_t perRow_ = 1;
  std::uint64_t offset_ = 0;  // of the references, unless they are in chunks
  std::optional<ChunkReader> chunks_;
  Bytes references_;
  std::map<std::uint64_t, Collection> inUse_;
  std::map<std::uint64_t, Collection> lastUsed_;
  std::size_t room_ = 0;
};

}  // namespace faro::detail::hdf5
