#pragma once

#include <algorithm>
#include <cstddef>

namespace faro::detail {

/// Exponential backoff for an optional test of chunks. While the test does not pay, it is tried on ever fewer of them.
class Backoff {
 public:
  explicit Backoff(std::size_t maxPause) : maxPause_(maxPause) {}

  /// Call once for each chunk.
  bool shouldTry() {
    if (chunksToSkip_ == 0) return true;
    --chunksToSkip_;
    return false;
  }
  void noteTry(bool paid) { chunksToSkip_ = pause_ = paid ? 0 : std::min((2 * pause_) + 1, maxPause_); }

 private:
  std::size_t maxPause_;
  std::size_t pause_ = 0;
  std::size_t chunksToSkip_ = 0;
};

}  // namespace faro::detail
