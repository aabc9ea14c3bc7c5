#include "frame/row_set.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace faro::detail {

RowSet::RowSet(std::size_t rows, const char* bits) : RowSet(rows) {
  copyBytes(reinterpret_cast<char*>(words_.data()), {bits, (rows + 7) / 8});
  clearTail();
}

void RowSet::clearTail() {
  if (const std::size_t used = rows_ % kWordBits; used != 0) words_.back() &= (std::uint64_t{1} << used) - 1;
}

RowSet RowSet::all(std::size_t rows) {
  RowSet every(rows);
  std::ranges::fill(every.words_, ~std::uint64_t{0});
  every.clearTail();
  return every;
}

RowSet RowSet::presentIn(const Column& column) {
  return column.hasNulls() ? RowSet(column.size(), column.validity()) : all(column.size());
}

RowSet RowSet::trueIn(const Column& column) { return {column.size(), column.cells<char>()}; }

bool RowSet::isAll() const {
  std::uint64_t common = ~std::uint64_t{0};
  for (const std::uint64_t word : std::span(words_).first(rows_ / kWordBits)) common &= word;
  const std::size_t rest = rows_ % kWordBits;
  return ~common == 0 && (rest == 0 || std::cmp_equal(std::countr_one(words_.back()), rest));
}

RowSet RowSet::operator~() const {
  RowSet others(rows_);
  std::ranges::transform(words_, others.words_.begin(), std::bit_not());
  others.clearTail();
  return others;
}

RowSet& RowSet::operator&=(const RowSet& other) {
  std::ranges::transform(words_, other.words_, words_.begin(), std::bit_and());
  return *this;
}

RowSet& RowSet::operator|=(const RowSet& other) {
  std::ranges::transform(words_, other.words_, words_.begin(), std::bit_or());
  return *this;
}

Column RowSet::toColumn() const {
  Column column(Type::boolean);
  column.setBooleans(rows_, bits());
  return column;
}

void RowSet::markPresent(Column& column) const {
  if (!isAll()) column.setValidity(bits());
}

}  // namespace faro::detail
