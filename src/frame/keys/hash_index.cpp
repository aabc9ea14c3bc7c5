#include "frame/keys/hash_index.hpp"

#include <algorithm>
#include <array>

namespace faro::detail {
namespace {

/// Hashes are looked up in blocks of this size, so that their cache misses overlap.
constexpr std::size_t kLookupBlock = 256;

/// Sets `numbers` to the likeliest entries, counted from 1. A large table also starts to load their hashes.
void guessNumbers(const HashSlots::Lookup slots, const std::span<const std::uint64_t> hashes,
                  const std::uint64_t* const known, std::uint32_t* numbers) {
  if (slots.isSmall()) {
    for (const std::uint64_t hash : hashes) *numbers++ = slots.inOwnSlot(hash);
    return;
  }
  for (const std::uint64_t hash : hashes) slots.load(hash);
  for (const std::uint64_t hash : hashes) prefetch(known + (*numbers++ = slots.likeliest(hash)));
}

}  // namespace

// A branch-free first pass resolves most hashes. A second pass does linear probing for the rest.
template <bool Inserts, class OnMiss>
[[gnu::always_inline]] inline void HashIndex::lookUp(const std::span<const std::uint64_t> hashes,
                                                     std::uint32_t* const numbers, const OnMiss& onMiss) const {
  const std::uint64_t* const known = this->known();
  const std::uint32_t mask = slots_.mask();
  const auto absent = static_cast<std::uint32_t>(size());
  guessNumbers(slots_.lookup(), hashes, known, numbers);
  std::array<std::uint32_t, kLookupBlock> unsure;
  std::size_t count = 0;
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    const std::uint32_t guess = numbers[i];
    const bool isFound = (guess != 0) & (known[guess] == hashes[i]);
    // `guess` does not wrap around from the last slot to the first, so a miss there proves nothing.
    const bool isAbsent = !Inserts & (guess == 0) & ((hashes[i] & mask) != mask);
    numbers[i] = std::min(guess - 1, absent);
    unsure[count] = i;
    count += static_cast<std::size_t>(!(isFound | isAbsent));
  }
  std::uint32_t* const slots = slots_.data();
  for (const std::uint32_t i : std::span(unsure).first(count)) {
    const std::uint64_t hash = hashes[i];
    const std::uint32_t tag = slots_.tagOf(hash);
    std::uint32_t at = hash & mask;
    while (slots[at] != 0 && ((slots[at] ^ tag) > mask || known[slots[at] & mask] != hash)) at = (at + 1) & mask;
    numbers[i] = slots[at] != 0 ? (slots[at] & mask) - 1 : onMiss(i, slots[at]);
  }
}

void HashIndex::insert(std::span<const std::uint64_t> hashes, std::uint32_t* numbers, RowNumbers& fresh) {
  for (std::size_t first = 0; first < hashes.size(); first += kLookupBlock) {
    const auto block = hashes.subspan(first, std::min(kLookupBlock, hashes.size() - first));
    reserve(size() + block.size());
    std::array<std::uint32_t, kLookupBlock> added;
    const auto before = static_cast<std::uint32_t>(size());
    std::uint32_t count = before;
    lookUp<true>(block, numbers + first,
                 [&, all = known(), tagMask = ~slots_.mask()](std::size_t i, std::uint32_t& slot) {
                   added[count - before] = first + i;
                   all[++count] = block[i];
                   slot = (block[i] & tagMask) | count;
                   return count - 1;
                 });
    known_.extend((count - before) * sizeof(std::uint64_t));  // within the room that was reserved
    fresh.append_range(std::span(added).first(count - before));
  }
}

void HashIndex::find(std::span<const std::uint64_t> hashes, std::uint32_t* numbers) const {
  for (std::size_t first = 0; first < hashes.size(); first += kLookupBlock) {
    lookUp<false>(hashes.subspan(first, std::min(kLookupBlock, hashes.size() - first)), numbers + first,
                  [absent = static_cast<std::uint32_t>(size())](std::size_t, std::uint32_t&) { return absent; });
  }
}

void HashIndex::reserve(std::size_t count) {
  known_.reserve((count + 1) * sizeof(std::uint64_t));
  if (count <= slots_.capacity()) return;
  slots_ = slots_.largerFor(count);
  for (std::size_t first = 0; first < size(); first += kLookupBlock)
    slots_.place({known() + 1 + first, std::min(kLookupBlock, size() - first)}, first);
}

void HashIndex::clear() {
  if (size() == 0) return;
  // Wiping many slots for a few hashes would cost more than growing again.
  if (size() < slots_.capacity() / 8) {
    slots_ = HashSlots();
  } else {
    slots_.clear();
  }
  known_.truncate(sizeof(std::uint64_t));
}

}  // namespace faro::detail
