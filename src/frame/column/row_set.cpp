#include "frame/column/row_set.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "faro/record/hash.hpp"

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

RowSet RowSet::presentIn(const Column& column, std::size_t first, std::size_t rows) {
  if (!column.hasNulls()) return all(rows);
  RowSet present(rows);
  const char* from = column.validity() + (first / 8);
  for (std::uint64_t& word : present.words_) {
    word = static_cast<std::uint64_t>(loadRaw<Wide>(from) >> (first % 8));  // may read into the bitmap's slack
    from += sizeof word;
  }
  present.clearTail();
  return present;
}

std::size_t RowSet::count() const {
  return vectorised([&] {
    std::size_t total = 0;
    for (const std::uint64_t word : words_) total += std::popcount(word);
    return total;
  });
}

RowNumbers RowSet::numbers() const {
  using Places = std::array<std::uint32_t, 8>;
  static constexpr std::array<Places, 256> kPlaces = [] {
    std::array<Places, 256> table{};
    for (std::uint32_t byte = 0; byte < table.size(); ++byte) {
      for (std::uint32_t bit = 0, count = 0; bit < 8; ++bit) {
        if ((byte >> bit & 1) != 0) table[byte][count++] = bit;
      }
    }
    return table;
  }();
  const std::size_t total = count();
  RowNumbers rows(total + Places().size());
  if (total < rows_ / 16) {
    forEach([to = rows.data(), next = std::size_t{0}](std::size_t row) mutable { to[next++] = row; });
  } else {
    vectorised([bytes = bits(), start = rows.data()] {
      using Lanes [[gnu::vector_size(sizeof(Places))]] = std::uint32_t;
      std::uint32_t* to = start;
      for (Lanes first{}; const unsigned char byte : bytes) {
        Lanes places;
        std::memcpy(&places, kPlaces[byte].data(), sizeof places);
        places += first;
        std::memcpy(to, &places, sizeof places);
        to += std::popcount(byte);
        first += 8;
      }
    });
  }
  rows.resize(total);
  return rows;
}

RowSet RowSet::ofBits(const void* bits, std::size_t first, std::size_t rows) {
  if (first % 8 == 0) return {rows, static_cast<const char*>(bits) + (first / 8)};
  return where(rows, [from = static_cast<const std::uint8_t*>(bits), first](std::size_t row) {
    return (from[(first + row) / 8] >> ((first + row) % 8) & 1) != 0;
  });
}

RowSet RowSet::ofBitsAt(const void* bits, std::span<const std::uint32_t> places) {
  RowSet set(places.size());
  vectorised([from = static_cast<const char*>(bits), places, words = set.words_.data()] {
    const auto wordOf = [=](const std::uint32_t* first, std::size_t count) {
      std::uint64_t word = 0;
#pragma GCC unroll 8
      for (std::size_t i = 0; i < count; ++i) {
        const std::uint32_t place = first[count - 1 - i];
        word = (2 * word) + (loadRaw<std::uint32_t>(from + (std::size_t{place / 32} * 4)) >> (place % 32) & 1);
      }
      return word;
    };
    const std::size_t whole = places.size() / kWordBits;
    for (std::size_t i = 0; i < whole; ++i) words[i] = wordOf(&places[i * kWordBits], kWordBits);
    if (const std::size_t rest = places.size() % kWordBits; rest > 0)
      words[whole] = wordOf(&places[whole * kWordBits], rest);
  });
  return set;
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
