#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "faro/store/store.hpp"

namespace faro::detail {

/// Counts memory that cannot spill, such as a broadcast join's table, in the stores' share of the budget.
class Pin {
 public:
  Pin() = default;
  /// The stores spill to make room.
  Pin(std::shared_ptr<Storage> storage, std::size_t bytes) : storage_(std::move(storage)), bytes_(bytes) {
    storage_->makeRoom(bytes);
    storage_->pool_.shedIdleBlocks(bytes);
    storage_->pool_.recount(0, bytes);
    storage_->bytesPinned_ += bytes;
  }
  Pin(Pin&& other) noexcept = default;
  Pin& operator=(Pin&& other) noexcept {
    std::swap(storage_, other.storage_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Pin() {
    if (!storage_) return;
    storage_->pool_.recount(bytes_, 0);
    storage_->bytesPinned_ -= bytes_;
  }

  /// How much more may be pinned. The stores keep half of their share.
  static std::size_t room(const Storage& storage) {
    const std::size_t limit = storage.pool_.storeBytes() / 2;
    return limit - std::min(limit, storage.bytesPinned_);
  }

 private:
  std::shared_ptr<Storage> storage_;
  std::size_t bytes_ = 0;
};

}  // namespace faro::detail
