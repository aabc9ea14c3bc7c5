#include "faro/shuffle/key_table.hpp"

#include "faro/core/error.hpp"

namespace faro::detail {
namespace {

constexpr std::size_t kCachedSlots = std::size_t{1} << 20;
constexpr std::size_t kMaxSlots = std::size_t{1} << 31;

std::size_t capacityOf(std::size_t slots) {
  if (slots <= HashSlots::kSmallSlots) return slots / 16;
  return slots <= kCachedSlots ? slots / 4 : slots / 2;
}

}  // namespace

HashSlots::HashSlots(std::size_t count) : slots_(count + 1), mask_(count - 1), capacity_(capacityOf(count)) {}

HashSlots HashSlots::largerFor(std::size_t entries) const {
  if (slots_.size() > kMaxSlots) fail("a table that must fit in memory has more than {} keys", capacity_);
  std::size_t count = 2 * (std::size_t{mask_} + 1);
  while (count < kMaxSlots && capacityOf(count) < entries) count *= 2;
  return HashSlots(count);
}

void HashSlots::clear() { std::ranges::fill(slots_, 0); }

void HashSlots::place(std::span<const std::uint64_t> hashes, std::size_t first) {
  for (const std::uint64_t hash : hashes) prefetch(&slots_[hash & mask()]);
  for (const std::uint64_t hash : hashes) {
    std::uint32_t at = hash & mask();
    while (slots_[at] != 0) at = (at + 1) & mask();
    slots_[at] = tagOf(hash) | static_cast<std::uint32_t>(++first);
  }
}

}  // namespace faro::detail
