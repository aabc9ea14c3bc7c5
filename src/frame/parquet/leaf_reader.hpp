#pragma once

#include "frame/parquet/leaf_values.hpp"
#include "frame/parquet/parquet_file.hpp"
#include "frame/physical/dictionary_search.hpp"

namespace faro::detail {

/// Reads one column of a row group, a page at a time. What it gives is valid until its next call.
class LeafReader {
 public:
  /// With a `recoder`, strings from the chunk's dictionary are given as its codes.
  LeafReader(const ParquetFile& file, int group, const ArrowColumn& column, Recoder* recoder = nullptr);

  /// Rows are asked for in order, and may be left out.
  Vector read(std::uint64_t first, std::size_t rows);
  /// A guess at the size of a cell, which is too large if that may vary much.
  std::size_t cellBytes();
  /// The strings of the chunk's dictionary, perhaps with a null. Nothing if it has none.
  std::optional<Vector> dictionary();

 private:
  void loadPage();
  std::int16_t* levelsFor(std::size_t rows);
  RowSet presentRows(std::size_t rows) const;
  Vector readRows(std::size_t rows);
  ColumnPtr readPlain(std::size_t rows);
  Vector readCoded(std::size_t rows);
  ColumnPtr readLists(std::size_t rows);
  void decodeMoreElements();

  std::unique_ptr<PageDecoder> pages_;
  LeafValues values_;
  ColumnChunk chunk_;
  std::uint64_t rows_;
  bool holdsLists_;
  bool hasNulls_;
  Recoder* recoder_;
  std::uint64_t next_ = 0;
  Bytes decoded_;
  std::vector<std::int16_t> definitions_;
  std::optional<Vector> dictionary_;
  // Of lists, which are decoded ahead: only the start of the next tells where one ends.
  std::vector<std::int16_t> repetitions_;
  Column elements_;
};

}  // namespace faro::detail
