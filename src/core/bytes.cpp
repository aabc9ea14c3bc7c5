#include "faro/core/bytes.hpp"

#include <algorithm>

#include "faro/core/pages.hpp"

namespace faro::detail {

Bytes::~Bytes() { freePages(begin_, capacity()); }

void Bytes::grow(std::size_t extra) {
  constexpr std::size_t kLeastCapacity = 64;
  const std::size_t wanted = std::max({size() + extra, 2 * capacity(), kLeastCapacity});
  Bytes larger;
  larger.begin_ = static_cast<char*>(allocatePages(wanted));
  larger.end_ = std::copy(begin_, end_, larger.begin_);
  larger.limit_ = larger.begin_ + wanted;
  swap(larger);
}

}  // namespace faro::detail
