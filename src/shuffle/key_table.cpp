#include "faro/shuffle/key_table.hpp"

#include "faro/core/error.hpp"

namespace faro::detail {
namespace {

constexpr std::size_t kSparseSlots = std::size_t{1} << 15;
constexpr std::size_t kCachedSlots = std::size_t{1} << 20;
constexpr std::size_t kMostSlots = std::size_t{1} << 31;

std::size_t capacityOf(std::size_t slots) {
  if (slots <= kSparseSlots) return slots / 16;
  return slots <= kCachedSlots ? slots / 4 : slots / 2;
}

}  // namespace

Slots::Slots(std::size_t count) : slots_(count), capacity_(capacityOf(count)) {}

Slots Slots::larger() const {
  if (slots_.size() == kMostSlots) fail("a table that must fit in memory has more than {} keys", capacity_);
  return Slots(slots_.size() * 2);
}

void Slots::clear() { std::ranges::fill(slots_, 0); }

void Slots::place(std::span<const std::uint64_t> hashes, std::size_t first) {
  for (const std::uint64_t hash : hashes) prefetch(&slots_[hash & mask()]);
  for (const std::uint64_t hash : hashes) {
    std::uint32_t at = hash & mask();
    while (slots_[at] != 0) at = (at + 1) & mask();
    slots_[at] = (static_cast<std::uint32_t>(hash) & ~mask()) | static_cast<std::uint32_t>(++first);
  }
}

}  // namespace faro::detail
