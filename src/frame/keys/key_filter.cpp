#include "frame/keys/key_filter.hpp"

#include <algorithm>
#include <bit>

namespace faro::detail {
namespace {

int log2BitsFor(std::uint64_t keys, std::size_t maxBytes) {
  constexpr std::uint64_t kBitsPerKey = 32;
  constexpr int kMinLog2 = 10;
  constexpr int kMaxLog2 = 30;
  const int wanted = std::bit_width(keys * kBitsPerKey);
  const int allowed = std::bit_width(maxBytes * 8) - 1;
  return std::clamp(std::min(wanted, allowed), kMinLog2, kMaxLog2);
}

}  // namespace

KeyFilter::KeyFilter(std::uint64_t keys, std::size_t maxBytes) : log2Bits_(log2BitsFor(keys, maxBytes)) {
  words_.assign((std::size_t{1} << log2Bits_) / kWordBits, 0);
}

void KeyFilter::locate(const Chunk& keys) {
  bits_.resize(keys.rows);
  const auto locateAll = [&](const auto* words) {
    vectorised([words, to = bits_.data(), rows = keys.rows, shift = log2Bits_] {
      // Each stretch of 2^shift integers starts at another bit.
      constexpr std::uint32_t kOdd = 0x9e37'79b1;
      for (std::size_t row = 0; row < rows; ++row) {
        const auto word = static_cast<std::uint64_t>(std::int64_t{words[row]});
        const auto stretch = static_cast<std::uint32_t>((word >> shift) ^ (word >> 42));
        to[row] = (static_cast<std::uint32_t>(word) + (stretch * kOdd)) & ((1U << shift) - 1);
      }
    });
  };
  withCell(keys.columns[0].type(), [&]<class Cell>(Cell) {
    if constexpr (std::signed_integral<Cell>) {
      if (keys.columns.size() == 1) return locateAll(keys.columns[0].flat()->cells<Cell>());
    }
    hashRows(keys, hashes_);
    return locateAll(reinterpret_cast<const std::int64_t*>(hashes_.data()));
  });
}

void KeyFilter::add(const Chunk& keys) {
  if (keys.rows == 0) return;
  locate(keys);
  for (const std::uint32_t bit : bits_) words_[bit / kWordBits] |= Word{1} << (bit % kWordBits);
}

RowSet KeyFilter::mayContain(const Chunk& keys) {
  locate(keys);
  return RowSet::ofBitsAt(words_.data(), bits_);
}

}  // namespace faro::detail
