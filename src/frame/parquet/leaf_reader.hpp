#pragma once

#include "frame/parquet/leaf_values.hpp"
#include "frame/parquet/parquet_file.hpp"
#include "frame/physical/dictionary_search.hpp"

namespace faro::detail {

/// Reads one column chunk of a row group, a page at a time. Each result is valid until the next call.
class LeafReader {
 public:
  /// With a `recoder`, dictionary-encoded pages are returned as codes of the recoder's dictionary.
  LeafReader(const ParquetFile& file, int group, const ArrowColumn& column, Recoder* recoder = nullptr);

  /// Reads rows [first, first + rows). Calls must go forwards, and may skip rows.
  Vector read(std::uint64_t first, std::size_t rows);
  /// An estimate of a cell's bytes, which errs high if sizes may vary much.
  std::size_t cellBytes();
  /// The strings of the column chunk's dictionary page, perhaps with a null. Nothing if there is no such page.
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
  std::shared_ptr<RowNumbers> codes_;  // used again, unless a vector still refers to it
  std::vector<std::int16_t> definitions_;
  std::optional<Vector> dictionary_;
  // Lists are decoded ahead, since only the start of the next list shows where one ends.
  std::vector<std::int16_t> repetitions_;
  Column elements_;
};

}  // namespace faro::detail
