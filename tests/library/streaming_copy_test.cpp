#include "store/streaming_copy.hpp"

#include <gtest/gtest.h>

#include <string>

namespace {

TEST(StreamingCopy, WritesExactlyItsBytesAtAnyAlignment) {
  std::string source(200, 0);
  for (std::size_t i = 0; i < source.size(); ++i) source[i] = static_cast<char>(i + 1);
  for (std::size_t offset = 0; offset < faro::detail::kCacheLine; ++offset) {
    for (std::size_t count = 0; count <= source.size(); ++count) {
      std::string target(300, 0);
      const std::string expected = std::string(target).replace(offset, count, source, 0, count);
      faro::detail::copyStreaming(target.data() + offset, std::string_view(source).substr(0, count));
      faro::detail::finishStreaming();
      ASSERT_EQ(target, expected) << count << " bytes at " << offset;
    }
  }
}

}  // namespace
