#include "faro/core/pages.hpp"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <array>
#include <optional>

#include "faro/core/config.hpp"

namespace {

using faro::detail::allocatePages;
using faro::detail::freePages;
using faro::detail::kMiB;

bool isMapped(void* memory) { return msync(memory, 1, MS_ASYNC) == 0; }

TEST(Pages, FreedOnesAreReusedUpToALimitAndTheOldestGoBack) {
  std::optional<faro::detail::PageReuse> reuse(4 * kMiB);
  const std::array blocks = {allocatePages(2 * kMiB), allocatePages(2 * kMiB), allocatePages(2 * kMiB)};
  void* const large = allocatePages(6 * kMiB);
  for (void* const block : blocks) freePages(block, 2 * kMiB);
  freePages(large, 6 * kMiB);
  EXPECT_FALSE(isMapped(large));
  EXPECT_FALSE(isMapped(blocks[0]));
  EXPECT_TRUE(isMapped(blocks[1]));
  EXPECT_EQ(allocatePages(2 * kMiB), blocks[2]);
  reuse.reset();
  EXPECT_FALSE(isMapped(blocks[1]));
  EXPECT_TRUE(isMapped(blocks[2]));
  freePages(blocks[2], 2 * kMiB);
}

}  // namespace
