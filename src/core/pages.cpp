#include "faro/core/pages.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <boost/align/aligned_allocator_adaptor.hpp>
#include <cstdint>
#include <memory>
#include <mutex>
#include <new>
#include <span>

#include "faro/core/config.hpp"

namespace faro::detail {
namespace {

constexpr std::size_t kHugePage = 2 * kMiB;

bool wantsHugePages(std::size_t bytes) { return bytes >= kHugePage / 2; }
std::size_t wholePages(std::size_t bytes) { return (bytes + kHugePage - 1) / kHugePage * kHugePage; }

/// Aligns within a plain block. glibc's aligned allocation asks for more than the size and frees the rest, so it seldom
/// reuses a block of its own, and a loop that makes and frees one buffer grows the heap.
using AlignedHeap = boost::alignment::aligned_allocator_adaptor<std::allocator<char>, kCacheLine>;

/// Freed mappings, kept for a later request of the same size. The oldest are unmapped first.
class IdlePages {
 public:
  void* take(std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    for (std::size_t i = count_; i-- > 0;) {
      if (mappings_[i].size() == bytes) return remove(i).data();
    }
    return nullptr;
  }
  void keep(std::span<char> mapping) {
    const std::lock_guard lock(mutex_);
    if (mapping.size() > limit_) {
      unmap(mapping);
      return;
    }
    while (count_ == mappings_.size() || bytes_ + mapping.size() > limit_) unmap(remove(0));
    mappings_[count_++] = mapping;
    bytes_ += mapping.size();
  }
  void changeLimit(std::size_t before, std::size_t after) {
    const std::lock_guard lock(mutex_);
    for (limit_ += after - before; bytes_ > limit_;) unmap(remove(0));
  }
  /// False if there were none.
  bool releaseAll() {
    const std::lock_guard lock(mutex_);
    const bool any = count_ > 0;
    while (count_ > 0) unmap(remove(0));
    return any;
  }

 private:
  static void unmap(std::span<char> mapping) { munmap(mapping.data(), mapping.size()); }
  std::span<char> remove(std::size_t index) {
    const std::span<char> mapping = mappings_[index];
    std::shift_left(mappings_.begin() + index, mappings_.begin() + count_--, 1);
    bytes_ -= mapping.size();
    return mapping;
  }

  std::mutex mutex_;
  std::array<std::span<char>, 64> mappings_;
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
  std::size_t limit_ = 0;
};

constinit IdlePages idlePages;

}  // namespace

PageReuse::PageReuse(std::size_t bytes) : bytes_(bytes) { idlePages.changeLimit(0, bytes); }

PageReuse::~PageReuse() { idlePages.changeLimit(bytes_, 0); }

std::size_t pagedSize(std::size_t bytes) { return wantsHugePages(bytes) ? wholePages(bytes) : bytes; }

void* allocatePages(std::size_t bytes) {
  if (!wantsHugePages(bytes)) return AlignedHeap().allocate(bytes);
  const std::size_t size = wholePages(bytes);
  if (void* const idle = idlePages.take(size)) return idle;
  // Only aligned ranges get huge pages, so map one more and trim both ends.
  void* mapped = mmap(nullptr, size + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return idlePages.releaseAll() ? allocatePages(bytes) : throw std::bad_alloc();
  const auto address = reinterpret_cast<std::uintptr_t>(mapped);
  const std::size_t lead = wholePages(address) - address;
  char* memory = static_cast<char*>(mapped) + lead;
  if (lead > 0) munmap(mapped, lead);
  munmap(memory + size, kHugePage - lead);
  madvise(memory, size, MADV_HUGEPAGE);
  return memory;
}

void freePages(void* memory, std::size_t bytes) noexcept {
  if (wantsHugePages(bytes)) {
    idlePages.keep({static_cast<char*>(memory), wholePages(bytes)});
  } else {
    AlignedHeap().deallocate(static_cast<char*>(memory), bytes);
  }
}

}  // namespace faro::detail
