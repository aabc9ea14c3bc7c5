#pragma once

#include "frame/column/cell_words.hpp"
#include "frame/keys/group_table.hpp"
#include "frame/physical/sender_memory.hpp"

// For aggregates that need every value, such as quantiles. Before the shuffle, the values of each key are put together
// in lists, so that a key is hashed and sent once for many values.

namespace faro::detail {

/// The last column of a chunk that a ValueLister gave: a list of numbers in each row.
class ValueLists {
 public:
  ValueLists(const Vector& cells, std::uint32_t tag);

  /// Of each number.
  std::size_t width() const { return width_; }
  /// All the numbers, end to end.
  std::string_view bytes() const { return bytes_; }
  /// Where a row's list starts among those. The row after the last gives the end.
  std::size_t start(std::size_t row) const { return offsets_ != nullptr ? offsets_[row] : row * width_; }
  /// Its list is then empty, whatever `start` says.
  bool isNull(std::size_t row) const { return nullable_ != nullptr && nullable_->isNull(row); }

 private:
  const Column* nullable_ = nullptr;
  std::size_t width_;
  std::string_view bytes_;
  const std::int64_t* offsets_ = nullptr;  // null if each row has one number
};

/// Writes the words of some numbers of such a list, and gives their end.
std::uint64_t* writeWords(Type type, std::size_t width, std::string_view numbers, std::uint64_t* to);

/// Takes chunks of keys and then one column of longs or doubles. A key that has only nulls gets an empty list. If keys
/// seldom repeat, it passes the chunks on as they are.
class ValueLister {
 public:
  ValueLister(const Node& step, std::uint64_t expectedRows, ChunkSink sink);

  void add(const Chunk& chunk);
  void flush();

 private:
  template <class Number>
  void passLists();

  SenderMemory memory_;
  ChunkSink sink_;
  GroupTable table_;
  RowNumbers found_;
  PageVector<std::uint32_t> groups_;
  Bytes values_;
  Bytes sorted_;
  std::size_t width_ = sizeof(float);
  std::size_t groupsListed_ = 0;  // the first so many have had a list
  std::uint64_t toBypass_ = 0;
  std::uint64_t lastBypass_ = 0;
};

}  // namespace faro::detail
