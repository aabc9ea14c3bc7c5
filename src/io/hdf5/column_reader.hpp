#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "core/file.hpp"
#include "io/hdf5/conversion.hpp"
#include "io/hdf5/files.hpp"
#include "io/hdf5/member_picker.hpp"
#include "io/hdf5/plain_datasets.hpp"
#include "io/hdf5/read_heap.hpp"
#include "io/hdf5/reference_check.hpp"
#include "io/hdf5/sources.hpp"
#include "io/hdf5/string_reader.hpp"
#include "io/hdf5/virtual_reader.hpp"
#include "io/hdf5_columns.hpp"

namespace faro::detail::hdf5 {

/// The memory that one column may use while it is read.
struct ColumnMemory {
  std::size_t cacheBytes;  ///< for chunks and strings
  std::size_t aheadBytes;  ///< for rows that are fetched before they are asked for
  std::size_t partsBytes;  ///< for the open parts of a virtual dataset, which columns share
  bool keepsChunk;         ///< whether a filtered chunk is cached even if it exceeds `cacheBytes`
};

/// Reads the rows of one dataset, encoded by a Conversion. A row is one index along the first axis.
class ColumnReader {
 public:
  /// Throws if the dataset's rows cannot be read as the column's shape. `columns` is how many are read side by side.
  ColumnReader(OpenFile& file, const Hdf5Column& column, bool raw, std::size_t columns);
  /// Reads straight from `file`, with no call to HDF5.
  ColumnReader(const File& file, const std::string& path, const Hdf5Column& column, const PlainDataset& dataset);

  /// Nothing unless the dataset is plain. The caller must check that no link has led to another file.
  std::optional<PlainDataset> asPlain(const Hdf5Column& column) const;
  /// Throws if something that the rows [begin, end) need is missing.
  Sources checkSources(std::uint64_t begin, std::uint64_t end);
  const std::string& where() const { return where_; }
  std::uint64_t rows() const { return dimensions_.empty() ? 1 : dimensions_[0]; }
  std::uint64_t rowsPerChunk() const { return chunk_.empty() ? 1 : chunk_[0]; }
  std::size_t rowBytes() const { return row_.bytes; }
  /// More than `rowBytes` if whole compounds are read for the sake of some members.
  std::size_t fetchedRowBytes() const;
  bool hasPointers() const { return row_.hasPointers(); }

  /// Call before `read`. A short read may then fetch ahead, up to row `end`, for the reads that follow.
  void startReading(std::uint64_t begin, std::uint64_t end, const ColumnMemory& memory, GlobalHeap::ByFile& heaps);
  /// The result is valid until the next call. Nothing if `count` is over 1 and the rows' strings and lists take too
  /// much memory.
  std::optional<Run> read(std::uint64_t first, std::size_t count);
  /// The memory that the last read's strings take outside its run.
  std::size_t heapBytes() const { return heapBytes_; }

 private:
  void whileOpen(FunctionRef<void()> use);
  void describe(const Hdf5Column& column, bool raw);
  void chooseReaders(const ColumnMemory& memory, GlobalHeap::ByFile& heaps);
  void cacheChunks(const ColumnMemory& memory);
  void reopen(hid_t access);
  void fetch(std::uint64_t first, std::size_t count);
  bool fetchWithStrings(std::uint64_t first, std::size_t count);
  void readAs(hid_t type, std::uint64_t first, std::size_t count, Bytes& to);
  void readThroughHdf5(hid_t type, std::uint64_t first, std::size_t count, char* to);
  void convert(const char* raw, std::uint64_t first, std::size_t count);

  bool usesHdf5() const { return !isAbsent_ && plainFile_ == nullptr; }

  OpenFile* file_ = nullptr;
  const File* plainFile_ = nullptr;
  std::uint64_t plainOffset_ = 0;
  std::string name_;
  std::string where_;
  bool isAbsent_ = false;
  bool staysOpen_ = true;
  bool hasConventions_ = false;  // attributes change what the stored values mean
  bool isLengthwise_ = false;    // the file has one more axis, of length 1, before the rows
  Handle dataset_;
  Handle type_;
  Dimensions dimensions_;
  Dimensions chunk_;
  Layout element_;
  Layout row_;
  Conversion conversion_;
  std::optional<MemberPicker> picker_;
  std::optional<ChunkReader> chunks_;
  std::optional<StringReader> strings_;
  std::optional<ReferenceCheck> references_;
  std::optional<VirtualReader> parts_;
  Bytes stored_;
  Bytes raw_;
  std::uint64_t rawFirst_ = 0;
  std::uint64_t rawEnd_ = 0;
  std::uint64_t aheadUpTo_ = 0;
  std::size_t aheadBytes_ = 0;
  std::unique_ptr<ReadHeap> heap_;
  std::size_t heapBytes_ = 0;
  Bytes converted_;
};

/// The bytes fetched for one row of all the columns, and at least 1.
std::size_t rowBytesOf(const std::vector<ColumnReader>& columns);

}  // namespace faro::detail::hdf5
