#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "io/hdf5/conversion.hpp"
#include "io/hdf5/string_reader.hpp"
#include "io/hdf5_columns.hpp"

namespace faro::detail::hdf5 {

/// Reads the rows of one dataset as encoded records. A row is one step along the first axis.
class ColumnReader {
 public:
  /// Throws if the dataset's rows cannot be read as the column's shape. With a `cacheLimit` of 0 it is for a survey.
  ColumnReader(hid_t file, const std::string& path, const Hdf5Column& column, bool raw, std::size_t cacheLimit,
               GlobalHeap::ByFile& heaps);

  /// Throws if something that the rows [begin, end) need is missing. Gives the other files that hold those rows.
  std::vector<std::string> checkReadable(const std::string& path, std::uint64_t begin, std::uint64_t end) const;
  std::uint64_t rows() const { return dimensions_.empty() ? 1 : dimensions_[0]; }
  std::uint64_t rowsPerChunk() const { return chunk_.empty() ? 1 : chunk_[0]; }
  std::size_t rowBytes() const { return row_.bytes; }
  bool hasPointers() const { return row_.hasPointers(); }

  /// Valid until the next call. Nothing if there are several rows, and their strings and lists are too large for that.
  std::optional<Run> read(std::uint64_t first, std::size_t count);
  /// Lets a short read fetch more, up to this row, for the reads that follow it.
  void readAheadUpTo(std::uint64_t end) { aheadUpTo_ = end; }

 private:
  void cacheChunks(hid_t file, const std::string& name, std::size_t limit);
  void fetch(std::uint64_t first, std::size_t count, hid_t transfer);
  void convert(const char* raw, std::uint64_t first, std::size_t count);

  std::string where_;
  Handle dataset_;
  Handle type_;
  Dimensions dimensions_;
  Dimensions chunk_;
  Layout row_;
  Conversion conversion_;
  std::optional<ChunkReader> chunks_;
  std::optional<StringReader> strings_;
  Bytes raw_;
  std::uint64_t rawFirst_ = 0;
  std::uint64_t rawEnd_ = 0;
  std::uint64_t aheadUpTo_ = 0;
  Bytes converted_;
};

}  // namespace faro::detail::hdf5
