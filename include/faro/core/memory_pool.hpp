#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "faro/core/pages.hpp"

namespace faro::detail {

/// A rank's memory budget, and the reused huge-page blocks that hold its encoded records.
///
/// The budget is split once: three work areas (a bucket's kernel, the sender's table and buffers, and the
/// least that a store may fill before it spills), and the rest for stores. Kernels size themselves by
/// `workBytes` alone, so no result depends on what happens to be free.
class MemoryPool {
 public:
  explicit MemoryPool(std::size_t budget);
  MemoryPool(const MemoryPool&) = delete;
  ~MemoryPool();

  /// The least budget whose stores can hold `bytes`.
  static std::size_t budgetFor(std::size_t bytes);

  std::size_t workBytes() const { return workBytes_; }
  std::size_t storeBytes() const { return storeBytes_; }
  std::size_t blockBytes() const { return blockBytes_; }
  /// Whether the stores would pass their share by taking `extra` more bytes.
  bool wouldOverflow(std::size_t extra) const { return used_ + extra > storeBytes_; }

  std::span<char> take(std::size_t bytes);
  void giveBack(std::span<char> block) noexcept;
  /// Counts memory that a store holds outside its blocks.
  void recount(std::size_t before, std::size_t after) { used_ += after - before; }
  /// Frees idle blocks until `extra` more bytes fit beside them.
  void shedIdleBlocks(std::size_t extra) noexcept;

 private:
  void dropIdleBlock() noexcept;

  std::size_t workBytes_;
  std::size_t storeBytes_;
  std::size_t blockBytes_;
  PageReuse reuse_;  // of what kernels and buffers free, within their work areas
  std::size_t used_ = 0;
  std::size_t idleBytes_ = 0;
  char* idle_ = nullptr;  // each idle block starts with the address of the next
};

/// Hands out bytes from pool blocks, and frees them all at once. It starts small, so that a thousand tiny
/// datasets do not take a huge page each.
class Arena {
 public:
  explicit Arena(MemoryPool& pool) : pool_(pool) {}
  Arena(const Arena&) = delete;
  ~Arena() { clear(); }

  /// What `allocate(bytes)` would take from the pool.
  std::size_t growthFor(std::size_t bytes) const;
  char* allocate(std::size_t bytes);
  /// The blocks that hold any of the `kept` addresses stay.
  void clear(std::span<const char* const> kept = {}) noexcept;
  std::size_t heldBytes() const { return held_; }

 private:
  MemoryPool& pool_;
  std::vector<std::span<char>> blocks_;
  std::span<char> free_;
  std::span<char> rest_;  // of an earlier block, and no larger than `free_`
  std::size_t held_ = 0;
};

}  // namespace faro::detail
