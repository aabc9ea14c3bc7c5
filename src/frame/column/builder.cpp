#include "frame/column/builder.hpp"

#include <algorithm>

namespace faro::detail {

void VectorBuilder::append(const Vector& vector) {
  if (size_ == 0) {
    coding_ = vector.encoding() == Encoding::dictionary ? vector.coding() : Coding();
    if (!column_ || column_->type() != vector.type()) column_ = std::make_shared<Column>(vector.type());
  }
  const bool isNull = vector.encoding() == Encoding::constant && vector.mayHaveNulls();
  if (coding_.dictionary && (isNull || vector.coding().dictionary == coding_.dictionary)) {
    appendCodes(vector);
  } else {
    if (coding_.dictionary) column_->append(*view().flat());
    coding_ = {};
    codes_.clear();
    column_->append(*vector.flat());
  }
  size_ += vector.size();
}

void VectorBuilder::appendCodes(const Vector& vector) {
  const std::size_t bytes = vector.size() * Codes::widthFor(coding_.limit);
  coding_.mayHaveNulls |= vector.mayHaveNulls();
  if (vector.encoding() == Encoding::constant) {
    std::fill_n(codes_.extend(bytes), bytes, 0);
  } else {
    codes_.append({vector.codes().as<char>(), bytes});
  }
}

Vector VectorBuilder::view() const {
  if (!coding_.dictionary) return {column_};
  return {Type::string, size_, Codes(codes_.data(), Codes::widthFor(coding_.limit)), coding_};
}

void VectorBuilder::clear() {
  size_ = 0;
  coding_ = {};
  codes_.clear();
  if (column_) column_->clear();
}

void ChunkBuilder::append(const Chunk& chunk) {
  columns_.resize(chunk.columns.size());
  for (std::size_t i = 0; i < columns_.size(); ++i) columns_[i].append(chunk.columns[i]);
  rows_ += chunk.rows;
  tag_ = chunk.tag;
}

Chunk ChunkBuilder::view() const {
  Chunk chunk{.rows = rows_, .tag = tag_};
  chunk.columns.reserve(columns_.size());
  for (const VectorBuilder& column : columns_) chunk.columns.push_back(column.view());
  return chunk;
}

std::size_t ChunkBuilder::bytes() const {
  std::size_t total = 0;
  for (const VectorBuilder& column : columns_) total += column.bytes();
  return total;
}

void ChunkBuilder::clear() {
  for (VectorBuilder& column : columns_) column.clear();
  rows_ = 0;
}

void ChunkCoalescer::add(const Chunk& chunk) {
  constexpr std::size_t kSmallRows = kChunkRows / 8;
  if (chunk.rows >= kSmallRows || chunk.tag != held_.tag() || held_.rows() + chunk.rows > kChunkRows) flush();
  if (chunk.rows >= kSmallRows) {
    sink_(chunk);
  } else if (chunk.rows > 0) {
    held_.append(chunk);
    if (held_.rows() >= chunkRowsFor(held_.bytes() / held_.rows())) flush();
  }
}

void ChunkCoalescer::flush() {
  if (held_.rows() == 0) return;
  sink_(held_.view());
  held_.clear();
}

}  // namespace faro::detail
