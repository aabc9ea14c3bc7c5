#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "io/hdf5/conversion.hpp"
#include "io/hdf5/files.hpp"
#include "io/hdf5/member_picker.hpp"
#include "io/hdf5/read_heap.hpp"
#include "io/hdf5/string_reader.hpp"
#include "io/hdf5_columns.hpp"

namespace faro::detail::hdf5 {

/// Reads the rows of one dataset as a Conversion encodes them. A row is one step along the first axis.
class ColumnReader {
 public:
  /// Throws if the dataset's rows cannot be read as the column's shape.
  ColumnReader(OpenFile& file, const Hdf5Column& column, bool raw);

  /// Throws if something that the rows [begin, end) need is missing. Gives the other files that hold those rows.
  std::vector<std::string> checkReadable(const std::string& path, std::uint64_t begin, std::uint64_t end) const;
  std::uint64_t rows() const { return dimensions_.empty() ? 1 : dimensions_[0]; }
  std::uint64_t rowsPerChunk() const { return chunk_.empty() ? 1 : chunk_[0]; }
  std::size_t rowBytes() const { return row_.bytes; }
  /// More than `rowBytes` if whole compounds are read for the sake of some members.
  std::size_t fetchedRowBytes() const;
  bool hasPointers() const { return row_.hasPointers(); }

  /// Comes before `read`. A short read may then fetch more, up to the row `end`, for the reads that follow it.
  void startReading(OpenFile& file, std::uint64_t end, std::size_t cacheLimit, GlobalHeap::ByFile& heaps);
  /// Valid until the next call. Nothing if there are several rows, and their strings and lists are too large for that.
  std::optional<Run> read(std::uint64_t first, std::size_t count);
  /// What the last read's strings take outside its run.
  std::size_t heapBytes() const { return heapBytes_; }

 private:
  void cacheChunks(OpenFile& file, std::size_t limit);
  void fetch(std::uint64_t first, std::size_t count);
  bool fetchWithStrings(std::uint64_t first, std::size_t count);
  void readAs(hid_t type, std::uint64_t first, std::size_t count, Bytes& to);
  void convert(const char* raw, std::uint64_t first, std::size_t count);

  std::string name_;
  std::string where_;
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
  Bytes stored_;
  Bytes raw_;
  std::uint64_t rawFirst_ = 0;
  std::uint64_t rawEnd_ = 0;
  std::uint64_t aheadUpTo_ = 0;
  std::unique_ptr<ReadHeap> heap_;
  std::size_t heapBytes_ = 0;
  Bytes converted_;
};

/// What is fetched for one row of them all, and at least 1.
std::size_t rowBytesOf(const std::vector<ColumnReader>& columns);

}  // namespace faro::detail::hdf5
