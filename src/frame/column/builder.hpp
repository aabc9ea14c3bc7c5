#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "frame/column/chunk.hpp"

namespace faro::detail {

/// Copies vectors end to end. Values stay codes for as long as they all come from one dictionary.
class VectorBuilder {
 public:
  void append(const Vector& vector);
  /// It needs an `append` first, which may be of no rows, and is valid until the next change.
  Vector view() const;
  std::size_t bytes() const { return codes_.size() + (column_ ? column_->bytes() : 0); }
  /// It keeps its memory.
  void clear();

 private:
  void appendCodes(const Vector& vector);

  std::size_t size_ = 0;
  Coding coding_;
  Bytes codes_;
  std::shared_ptr<Column> column_;
};

/// Copies chunks of the same columns end to end.
class ChunkBuilder {
 public:
  void append(const Chunk& chunk);
  /// It has no columns before the first `append`, and is valid until the next change.
  Chunk view() const;
  std::size_t rows() const { return rows_; }
  std::uint32_t tag() const { return tag_; }
  std::size_t bytes() const;
  void clear();

 private:
  std::vector<VectorBuilder> columns_;
  std::size_t rows_ = 0;
  std::uint32_t tag_ = 0;
};

/// Joins small chunks into ones of the usual size, and passes larger ones on as they are.
void coalesceChunks(ChunkSource source, ChunkSink sink);

}  // namespace faro::detail
