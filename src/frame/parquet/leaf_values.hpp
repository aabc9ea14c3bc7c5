#pragma once

#include "frame/arrow/cell_formats.hpp"
#include "frame/parquet/plugin.hpp"

namespace faro::detail {

/// Between the values that a leaf stores and the cells of a column, or of a list's elements.
class LeafValues {
 public:
  /// `format` is Arrow's for the leaf.
  LeafValues(const ParquetLeaf& leaf, std::string_view format);

  const ParquetLeaf& leaf() const { return leaf_; }
  Type type() const { return cells_.type; }
  /// Of a value as a PageDecoder gives it.
  std::size_t decodedBytes() const;
  bool pointIntoPages() const { return leaf_.physical >= Physical::bytes; }

  /// From what a PageDecoder gave. It may borrow numbers.
  Column read(const char* decoded, std::size_t count) const;
  /// One cell from a chunk's statistics. It is null if the bound is missing or makes no sense.
  Column readBound(const std::optional<std::string>& bound) const;

  /// Appends cells that are not null in the plain encoding, though a boolean takes a byte.
  void write(const Column& cells, Bytes& out) const;

 private:
  template <class BytesAt>
  Column readBytes(std::size_t count, BytesAt bytesAt) const;

  ParquetLeaf leaf_;
  CellFormat cells_;
};

}  // namespace faro::detail
