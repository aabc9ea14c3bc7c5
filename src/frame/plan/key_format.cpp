#include <algorithm>
#include <bit>

#include "faro/record/order_words.hpp"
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

template <class Cell>
Cell fromOrderWord(std::uint64_t word) {
  if constexpr (std::is_same_v<Cell, double>) {
    return std::bit_cast<double>((word & kSignBit) != 0 ? word ^ kSignBit : ~word);
  } else {
    return static_cast<Cell>(word ^ (std::is_signed_v<Cell> ? kSignBit : 0));
  }
}

constexpr int kZeroBytes = 0x80;

/// Most integers are small, and a key of up to 15 bytes needs no memory of its own.
[[gnu::flatten]] void appendInteger(std::string& key, std::int64_t value, std::uint64_t flip) {
  const int bytes = (static_cast<int>(std::bit_width(static_cast<std::uint64_t>(value < 0 ? ~value : value))) + 7) / 8;
  const std::uint64_t digits = __builtin_bswap64((value ^ flip) << ((64 - (8 * bytes)) % 64));
  key.push_back(static_cast<char>((value < 0 ? kZeroBytes - 1 - bytes : kZeroBytes + bytes) ^ flip));
  key.append(reinterpret_cast<const char*>(&digits), sizeof digits);  // a constant length takes no call
  key.erase(key.size() - sizeof digits + bytes);
}

std::int64_t takeInteger(Reader& in, std::uint64_t flip) {
  const int lead = static_cast<unsigned char>(*in.take(1) ^ flip);
  const int bytes = lead < kZeroBytes ? kZeroBytes - 1 - lead : lead - kZeroBytes;
  std::uint64_t value = lead < kZeroBytes ? ~std::uint64_t{0} : 0;
  for (const char byte : std::string_view(in.take(bytes), bytes))
    value = value << 8 | static_cast<unsigned char>(byte ^ flip);
  return static_cast<std::int64_t>(value);
}

void appendText(std::string& key, std::string_view text, bool descending) {
  const std::size_t start = key.size();
  for (std::size_t zero = 0; (zero = text.find('\0')) != std::string_view::npos; text.remove_prefix(zero + 1))
    key.append(text.substr(0, zero + 1)).push_back(1);
  key.append(text).append(2, '\0');
  for (std::size_t i = start; descending && i < key.size(); ++i) key[i] = static_cast<char>(~key[i]);
}

std::string takeText(Reader& in, bool descending) {
  const auto next = [&] { return static_cast<char>(*in.take(1) ^ (descending ? -1 : 0)); };
  std::string text;
  for (char byte = 0; (byte = next()) != 0 || next() != 0;) text += byte;
  return text;
}

}  // namespace

KeyFormat::KeyFormat(std::vector<KeyPart> parts) : parts_(std::move(parts)) {
  if (parts_.empty()) return;
  const bool nullable = std::ranges::any_of(parts_, &KeyPart::nullable);
  if (parts_.size() > 1 || nullable || parts_[0].type == Type::string) carrier_ = Carrier::text;
  endsBare_ = !nullable && parts_.back().type == Type::string && !parts_.back().descending;
}

void KeyFormat::pack(std::span<const ColumnPtr> columns, std::size_t first, const Cells to) const {
  if (endsBare_ && parts_.size() == 1) {
    const Column& column = *columns[0];
    for (std::size_t i = 0; i < to.count; ++i) refill(to.text(i), column.get<std::string_view>(first + i));
    return;
  }
  for (std::size_t i = 0; carrier_ == Carrier::text && i < to.count; ++i) to.text(i).clear();
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    const KeyPart part = parts_[index];
    const Column& column = *columns[index];
    const auto forEachPresent = [&](const auto& append) {
      for (std::size_t i = 0; i < to.count; ++i) {
        const bool null = part.nullable && column.isNull(first + i);
        if (part.nullable) to.text(i).push_back(null ? (part.nullsFirst ? kNullFirst : kNullLast) : kPresent);
        if (!null) append(to.text(i), first + i);
      }
    };
    withCell(part.type, [&]<class Cell>(Cell) {
      if constexpr (std::is_same_v<Cell, std::string_view>) {
        if (endsBare_ && index + 1 == parts_.size()) {
          forEachPresent([&](std::string& key, std::size_t row) { key += column.get<Cell>(row); });
        } else {
          forEachPresent(
              [&](std::string& key, std::size_t row) { appendText(key, column.get<Cell>(row), part.descending); });
        }
      } else if (const std::uint64_t flip = flipFor(part); carrier_ == Carrier::text) {
        forEachPresent([&](std::string& key, std::size_t row) {
          if constexpr (std::is_integral_v<Cell>) {
            appendInteger(key, column.get<Cell>(row), flip);
          } else {
            const std::uint64_t word = __builtin_bswap64(scalarWord(column.get<Cell>(row)) ^ flip);
            key.append(reinterpret_cast<const char*>(&word), sizeof word);
          }
        });
      } else {
        for (std::size_t i = 0; i < to.count; ++i)
          *reinterpret_cast<std::uint64_t*>(to.at(i)) = scalarWord(column.get<Cell>(first + i)) ^ flip ^ kSignBit;
      }
    });
  }
}

std::vector<ColumnPtr> KeyFormat::unpack(const Cells from) const {
  std::vector<Reader> readers;
  for (std::size_t i = 0; carrier_ == Carrier::text && i < from.count; ++i) readers.emplace_back(from.text(i));
  std::vector<ColumnPtr> columns;
  for (const KeyPart& part : parts_) {
    Column column(part.type, from.count);
    const std::uint64_t flip = flipFor(part);
    withCell(part.type, [&]<class Cell>(Cell) {
      for (Reader& in : readers) {
        if (part.nullable && *in.take(1) != kPresent) {
          column.pushNull();
        } else if constexpr (std::is_integral_v<Cell>) {
          column.push(static_cast<Cell>(takeInteger(in, flip)));
        } else if constexpr (std::is_same_v<Cell, double>) {
          column.push(fromOrderWord<Cell>(__builtin_bswap64(loadRaw<std::uint64_t>(in.take(sizeof flip))) ^ flip));
        } else if (const std::size_t rest = in.remaining(); endsBare_ && &part == &parts_.back()) {
          column.push(Cell(in.take(rest), rest));
        } else {
          column.push<Cell>(takeText(in, part.descending));
        }
      }
      if constexpr (!std::is_same_v<Cell, std::string_view>) {
        if (carrier_ == Carrier::text) return;
        const auto cellAt = [&](std::size_t i) {
          return fromOrderWord<Cell>(loadRaw<std::uint64_t>(from.at(i)) ^ flip ^ kSignBit);
        };
        column.fill<Cell>(from.count, cellAt);
      }
    });
    columns.push_back(share(std::move(column)));
  }
  return columns;
}

}  // namespace faro::detail
