#include "faro/core/memory_pool.hpp"

#include <algorithm>
#include <functional>

#include "faro/core/bytes.hpp"
#include "faro/core/config.hpp"
#include "faro/core/pages.hpp"

namespace faro::detail {

namespace {

constexpr std::size_t kMaxWorkBytes = 256 * kMiB;

/// Once the work areas stop growing, the stores give up this much, so that more freed pages can be kept.
std::size_t extraReuseBytes(std::size_t budget) {
  return std::clamp(budget / 64, kMaxWorkBytes / 8, kMaxWorkBytes) - (kMaxWorkBytes / 8);
}

}  // namespace

std::size_t MemoryPool::budgetFor(std::size_t bytes) {
  const std::size_t budget = bytes + (3 * std::min((bytes / 5) + 1, kMaxWorkBytes));
  return budget + extraReuseBytes(budget + kMaxWorkBytes);
}

MemoryPool::MemoryPool(std::size_t budget)
    : workBytes_(std::min(budget / 8, kMaxWorkBytes)),
      storeBytes_(budget - (3 * workBytes_) - extraReuseBytes(budget)),
      blockBytes_(budget >= 64 * kMiB ? 2 * kMiB : std::min(budget / 32, kMiB / 2)),
      reuse_((workBytes_ / 8) + extraReuseBytes(budget)) {}

MemoryPool::~MemoryPool() {
  while (idle_ != nullptr) dropIdleBlock();
}

std::span<char> MemoryPool::take(std::size_t bytes) {
  char* memory = idle_;
  if (bytes == blockBytes_ && idle_ != nullptr) {
    idle_ = loadRaw<char*>(memory);
    idleBytes_ -= bytes;
  } else {
    shedIdleBlocks(bytes);
    memory = static_cast<char*>(allocatePages(bytes));
  }
  used_ += bytes;
  return {memory, bytes};
}

void MemoryPool::giveBack(std::span<char> block) noexcept {
  used_ -= block.size();
  if (block.size() != blockBytes_) {
    freePages(block.data(), block.size());
    return;
  }
  storeRaw(block.data(), idle_);
  idle_ = block.data();
  idleBytes_ += blockBytes_;
}

void MemoryPool::shedIdleBlocks(std::size_t extra) noexcept {
  while (idle_ != nullptr && wouldOverflow(idleBytes_ + extra)) dropIdleBlock();
}

void MemoryPool::dropIdleBlock() noexcept {
  freePages(std::exchange(idle_, loadRaw<char*>(idle_)), blockBytes_);
  idleBytes_ -= blockBytes_;
}

std::size_t Arena::growthFor(std::size_t bytes) const {
  if (bytes <= free_.size()) return 0;
  const std::size_t block = pool_.blockBytes();
  // A large request gets a block of its own size, or much of each pooled block would go unused. Huge-page blocks are
  // used for any request that fits, since they are quicker to fill in spite of the waste.
  if (bytes > (block < 2 * kMiB ? block / 4 : block)) return pagedSize(bytes);
  return held_ < block / 16 ? pagedSize(std::max(bytes, held_)) : block;
}

char* Arena::allocate(std::size_t bytes) {
  if (const std::size_t growth = growthFor(bytes); growth > 0) {
    if (blocks_.size() == blocks_.capacity()) blocks_.reserve((2 * blocks_.size()) + 1);
    rest_ = blocks_.emplace_back(pool_.take(growth));
    held_ += growth;
  }
  std::span<char>& room = bytes <= rest_.size() ? rest_ : free_;
  char* const memory = std::exchange(room, room.subspan(bytes)).data();
  if (rest_.size() > free_.size()) std::swap(rest_, free_);
  return memory;
}

void Arena::clear(std::span<const char* const> kept) noexcept {
  std::erase_if(blocks_, [&](std::span<char> block) {
    const auto isInside = [&](const char* place) {
      return std::less_equal()(block.data(), place) && std::less()(place, block.data() + block.size());
    };
    if (std::ranges::any_of(kept, isInside)) return false;
    held_ -= block.size();
    pool_.giveBack(block);
    return true;
  });
  free_ = rest_ = {};
}

}  // namespace faro::detail
