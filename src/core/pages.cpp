#include "faro/core/pages.hpp"

#include <sys/mman.h>

#include <cstdint>
#include <new>

#include "faro/core/config.hpp"

namespace faro::detail {
namespace {

constexpr std::size_t kHugePage = 2 * kMiB;
constexpr std::align_val_t kAlignment{kCacheLine};

bool wantsHugePages(std::size_t bytes) { return bytes >= kHugePage / 2; }
std::size_t wholePages(std::size_t bytes) { return (bytes + kHugePage - 1) / kHugePage * kHugePage; }

}  // namespace

std::size_t pagedSize(std::size_t bytes) { return wantsHugePages(bytes) ? wholePages(bytes) : bytes; }

void* allocatePages(std::size_t bytes) {
  if (!wantsHugePages(bytes)) return operator new(bytes, kAlignment);
  // Only aligned ranges get huge pages, so map one more and trim both ends.
  const std::size_t size = wholePages(bytes);
  void* mapped = mmap(nullptr, size + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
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
    munmap(memory, wholePages(bytes));
  } else {
    operator delete(memory, kAlignment);
  }
}

}  // namespace faro::detail
