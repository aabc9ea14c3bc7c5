#pragma once

#include "faro/exec/node.hpp"
#include "store/pin.hpp"

namespace faro::detail {

/// What a step may hold to make a shuffle smaller. Under a small budget its work area is too little for the keys of a
/// grid, and memory is better spent here than in stores, which would spill anyway.
class SenderMemory {
 public:
  explicit SenderMemory(const Node& node)
      : storage_(node.sharedRuntime(), &node.runtime().storage()),
        own_(node.runtime().pool().workBytes()),
        limit_(std::max(own_, std::min(own_ + Pin::room(*storage_), 64 * kMiB))) {}

  /// Without borrowing.
  std::size_t own() const { return own_; }
  std::size_t limit() const { return limit_; }
  /// Makes the stores give way, if so much is in use.
  void use(std::size_t bytes) {
    if (bytes > own_ && !borrowed_ && limit_ > own_) borrowed_.emplace(storage_, limit_ - own_);
  }

 private:
  std::shared_ptr<Storage> storage_;
  std::size_t own_;
  std::size_t limit_;
  std::optional<Pin> borrowed_;
};

}  // namespace faro::detail
