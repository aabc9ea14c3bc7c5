#include <algorithm>
#include <bit>

#include "faro/record/order_words.hpp"
#include "frame/expr/kernels.hpp"
#include "frame/plan/packing.hpp"

// In a string, a key's parts follow one another. A nullable part starts with a tag. Doubles are big-endian, and
// so are integers, without their leading zeros or ones and after a byte for their sign and length. A string writes each
// zero byte as 0 1, and ends in 0 0. A descending part has its bits flipped.

namespace faro::detail {
namespace {

constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;
constexpr char kNullFirst = 0;
constexpr char kPresent = 1;
constexpr char kNullLast = 2;

std::uint64_t flipFor(const KeyPart& part) { return part.descending ? ~std::uint64_t{0} : 0; }

Cells wordOf(Cells keys, std::size_t index) {
  keys.first += index * sizeof(std::uint64_t);
  return keys;
}

template <class Cell>
Cell fromOrderWord(std::uint64_t word) {
  if constexpr (std::is_same_v<Cell, double>) {
    return std::bit_cast<double>((word & kSignBit) != 0 ? word ^ kSignBit : ~word);
  } else {
    return static_cast<Cell>(word ^ (std::is_signed_v<Cell> ? kSignBit : 0));
  }
}

constexpr int kZeroBytes = 0x80;

/// A tag, a length and a whole word, which is stored even where only some of it counts.
constexpr std::size_t kMostNumberBytes = 2 + sizeof(std::uint64_t);

/// Most integers are small, and a key of up to 15 bytes needs no memory of its own. Like the next, it gives its end.
[[gnu::always_inline]] inline char* putInteger(char* to, std::int64_t value, std::uint64_t flip) {
  const auto sign = static_cast<std::uint64_t>(value >> 63);
  const int bytes = (static_cast<int>(std::bit_width(((value ^ sign) << 1) | 1)) + 6) / 8;
  *to = static_cast<char>((kZeroBytes + bytes) ^ sign ^ flip);
  storeRaw(to + 1, __builtin_bswap64((value ^ flip) << ((64 - (8 * bytes)) % 64)));
  return to + 1 + bytes;
}

template <class Cell>
[[gnu::always_inline]] inline char* putCell(char* to, Cell cell, std::uint64_t flip) {
  if constexpr (std::is_integral_v<Cell>) {
    return putInteger(to, cell, flip);
  } else if constexpr (std::is_same_v<Cell, double>) {
    storeRaw(to, __builtin_bswap64(scalarWord(cell) ^ flip));
    return to + sizeof flip;
  } else {
    for (const char byte : cell) {
      *to++ = static_cast<char>(byte ^ flip);
      if (byte == 0) *to++ = static_cast<char>(1 ^ flip);
    }
    return std::fill_n(to, 2, static_cast<char>(flip));
  }
}

/// The reader's bytes must have the slack of a Bytes.
template <class Cell>
[[gnu::always_inline]] inline Cell takeNumber(Reader& in, std::uint64_t flip) {
  if constexpr (std::is_same_v<Cell, double>) {
    return fromOrderWord<Cell>(__builtin_bswap64(loadRaw<std::uint64_t>(in.take(sizeof flip))) ^ flip);
  } else {
    const std::uint64_t lead = static_cast<unsigned char>(*in.take(1) ^ flip);
    const std::uint64_t sign = (lead >> 7) - 1;
    const std::uint64_t bytes = (lead ^ sign) & (kZeroBytes - 1);
    const std::uint64_t word = __builtin_bswap64(loadRaw<std::uint64_t>(in.take(bytes))) ^ flip ^ sign;
    return static_cast<Cell>((bytes == 0 ? 0 : word >> (64 - (8 * bytes))) ^ sign);
  }
}

/// The result may be in `spare`.
std::string_view takeText(Reader& in, bool descending, std::string& spare) {
  const std::string_view rest(in.take(0), in.remaining());
  if (const std::size_t end = rest.find('\0');
      !descending && end != std::string_view::npos && rest.substr(end + 1).starts_with('\0'))
    return {in.take(end + 2), end};
  const auto next = [&] { return static_cast<char>(*in.take(1) ^ (descending ? -1 : 0)); };
  spare.clear();
  for (char byte = 0; (byte = next()) != 0 || next() != 0;) spare += byte;
  return spare;
}

/// They read the keys themselves, or else `copies` of them, which have slack.
std::vector<Reader> readersOf(const Cells keys, Bytes* copies) {
  std::vector<Reader> readers(keys.count);
  std::size_t bytes = 0;
  for (std::size_t i = 0; copies != nullptr && i < keys.count; ++i) bytes += keys.text(i).size();
  char* to = copies != nullptr ? copies->reset(bytes) : nullptr;
  for (std::size_t i = 0; i < keys.count; ++i) {
    const std::string_view key = keys.text(i);
    if (to != nullptr) copyPadded(to, key);
    readers[i] = Reader(to != nullptr ? std::string_view(std::exchange(to, to + key.size()), key.size()) : key);
  }
  return readers;
}

/// The strings of `count` rows, end to end.
std::string_view textOf(const Column& column, std::size_t first, std::size_t count) {
  return {column.get<std::string_view>(first).begin(), column.get<std::string_view>(first + count - 1).end()};
}

/// Writes one part of each row's key at its end, and moves that on.
void putPart(const KeyPart part, bool bare, const Column& column, std::size_t first, std::span<char*> ends) {
  withCell(part.type, [&]<class Cell>(Cell) {
    const auto putEach = [&](const auto put) {
      const auto cellAt = cellsOf<Cell>(column);
      const std::size_t tagBytes = part.nullable ? 1 : 0;
      if (!part.nullable || !column.hasNulls()) {
        for (std::size_t row = first; char*& end : ends) {
          char* const start = end;
          const Cell cell = cellAt(row++);
          *start = kPresent;
          end = put(start + tagBytes, cell);
        }
        return;
      }
      // A null's cell is written too and then left out, which takes no branch.
      const auto* const present = reinterpret_cast<const std::uint8_t*>(column.validity());
      const std::array<char, 2> tags = {part.nullsFirst ? kNullFirst : kNullLast, kPresent};
      for (std::size_t row = first; char*& end : ends) {
        const std::size_t isThere = present[row / 8] >> (row % 8) & 1;
        char* const start = end + 1;
        const Cell cell = cellAt(row++);
        start[-1] = tags[isThere];
        end = start + ((put(start, cell) - start) & -isThere);
      }
    };
    if constexpr (std::is_same_v<Cell, std::string_view>) {
      if (bare || (!part.descending && textOf(column, first, ends.size()).find('\0') == Cell::npos)) {
        putEach([bare](char* to, Cell text) {
          copyBytes(to, text);
          storeRaw(to + text.size(), std::uint16_t{0});
          return to + text.size() + (bare ? 0 : 2);
        });
        return;
      }
    }
    putEach([flip = flipFor(part)](char* to, Cell cell) { return putCell(to, cell, flip); });
  });
}

}  // namespace

KeyFormat::KeyFormat(std::vector<KeyPart> parts) : parts_(std::move(parts)) {
  if (parts_.empty()) return;
  const bool nullable = std::ranges::any_of(parts_, &KeyPart::nullable);
  if (parts_.size() == 2) carrier_ = Carrier::twoWords;
  if (parts_.size() > 2 || nullable || std::ranges::count(parts_, Type::string, &KeyPart::type) > 0)
    carrier_ = Carrier::text;
  endsBare_ = !nullable && parts_.back().type == Type::string && !parts_.back().descending;
}

void KeyFormat::pack(std::span<const ColumnPtr> columns, std::size_t first, const Cells to) const {
  if (parts_.empty() || to.count == 0) return;
  if (carrier_ == Carrier::text && (!endsBare_ || parts_.size() > 1)) {
    packParts(columns, first, to);
    return;
  }
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    withCell(parts_[index].type, [&]<class Cell>(Cell) {
      const Cells keys = wordOf(to, index);  // which the stores below cannot alias
      const auto cellAt = cellsOf<Cell>(*columns[index]);
      const std::uint64_t flip = flipFor(parts_[index]) ^ kSignBit;
#pragma GCC unroll 2
      for (std::size_t i = 0, row = first; i < keys.count; ++i, ++row) {
        if constexpr (std::is_same_v<Cell, std::string_view>) {
          refill(keys.text(i), cellAt(row), true);
        } else {
          *reinterpret_cast<std::uint64_t*>(keys.at(i)) = scalarWord(cellAt(row)) ^ flip;
        }
      }
    });
  }
}

// The keys are built a part at a time in one buffer, where each has room for the most that it could take.
void KeyFormat::packParts(std::span<const ColumnPtr> columns, std::size_t first, const Cells to) const {
  std::vector<std::size_t> starts(to.count + 1);
  for (std::size_t i = 0, room = parts_.size() * kMostNumberBytes; i < starts.size(); ++i) starts[i] = i * room;
  for (const ColumnPtr& column : columns) {
    if (column->type() != Type::string) continue;
    const std::int64_t* offsets = column->offsets() + first;
    for (std::size_t i = 0; i < starts.size(); ++i) starts[i] += 2 * (offsets[i] - offsets[0]);
  }
  Bytes buffer;
  char* const all = buffer.reset(starts.back());
  std::vector<char*> ends(to.count);
  std::ranges::transform(std::span(starts).first(to.count), ends.begin(),
                         [all](std::size_t start) { return all + start; });
  for (std::size_t index = 0; index < parts_.size(); ++index)
    putPart(parts_[index], endsBare_ && index + 1 == parts_.size(), *columns[index], first, ends);
  for (std::size_t i = 0; const char* end : ends) {
    refill(to.text(i), {all + starts[i], end}, true);
    ++i;
  }
}

std::vector<ColumnPtr> KeyFormat::unpack(const Cells from) const {
  std::vector<Reader> readers;
  Bytes copies;
  if (carrier_ == Carrier::text) readers = readersOf(from, parts_.size() > 1 || !endsBare_ ? &copies : nullptr);
  std::vector<ColumnPtr> columns;
  std::string spare;
  for (const KeyPart& part : parts_) {
    Column column(part.type);
    const std::uint64_t flip = flipFor(part);
    Reader* const in = readers.data();
    const RowSet present = part.nullable
                               ? RowSet::where(from.count, [in](std::size_t i) { return *in[i].take(1) == kPresent; })
                               : RowSet::all(from.count);
    withCell(part.type, [&]<class Cell>(Cell) {
      if constexpr (std::is_same_v<Cell, std::string_view>) {
        const bool bare = endsBare_ && &part == &parts_.back();
        writeActiveTexts(column, from.count, present, [&](std::size_t i, Bytes& text) {
          text.append(bare ? Cell(in[i].take(0), in[i].remaining()) : takeText(in[i], part.descending, spare));
        });
      } else if (carrier_ == Carrier::text) {
        fillCells<Cell, false>(column, from.count, present,
                               [=](std::size_t i) { return takeNumber<Cell>(in[i], flip); });
      } else {
        column.fill<Cell>(from.count, [flip, words = wordOf(from, columns.size())](std::size_t i) {
          return fromOrderWord<Cell>(loadRaw<std::uint64_t>(words.at(i)) ^ flip ^ kSignBit);
        });
      }
    });
    present.markPresent(column);
    columns.push_back(share(std::move(column)));
  }
  return columns;
}

}  // namespace faro::detail
