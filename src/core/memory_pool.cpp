#include "faro/core/memory_pool.hpp"

#include <algorithm>

#include "faro/core/bytes.hpp"
#include "faro/core/config.hpp"
#include "faro/core/pages.hpp"

namespace faro::detail {

namespace {

constexpr std::size_t kMostWorkBytes = 256 * kMiB;

}  // namespace

std::size_t MemoryPool::budgetFor(std::size_t bytes) { return bytes + (3 * std::min((bytes / 5) + 1, kMostWorkBytes)); }

MemoryPool::MemoryPool(std::size_t budget)
    : workBytes_(std::min(budget / 8, kMostWorkBytes)),
      storeBytes_(budget - (3 * workBytes_)),
      blockBytes_(budget >= 64 * kMiB ? 2 * kMiB : std::min(budget / 32, kMiB / 2)),
      reuse_(workBytes_ / 8) {}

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
  // A large request gets a block of its own size, or much of each pooled block would go unused.
  if (bytes > block / 4) return pagedSize(bytes);
  return held_ < block / 16 ? std::max(bytes, held_) : block;
}

char* Arena::allocate(std::size_t bytes) {
  if (const std::size_t growth = growthFor(bytes); growth > 0) {
    if (blocks_.size() == blocks_.capacity()) blocks_.reserve((2 * blocks_.size()) + 1);
    const std::span<char> block = blocks_.emplace_back(pool_.take(growth));
    held_ += growth;
    if (growth == bytes) return block.data();
    free_ = block;
  }
  return std::exchange(free_, free_.subspan(bytes)).data();
}

void Arena::clear() noexcept {
  for (const std::span<char> block : blocks_) pool_.giveBack(block);
  blocks_.clear();
  free_ = {};
  held_ = 0;
}

}  // namespace faro::detail
