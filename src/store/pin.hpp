#pragma once

#include <algorithm>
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
    add(*storage_, bytes);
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

  /// Counts a library that was opened at run time, once. It is never unloaded, so it counts until the job ends.
  static void library(Storage& storage, const std::string& name, std::size_t bytes) {
    if (std::ranges::contains(storage.pinnedLibraries_, name)) return;
    add(storage, std::min(bytes, room(storage) / 4 * 3));
    storage.pinnedLibraries_.push_back(name);
  }

 private:
  static void add(Storage& storage, std::size_t bytes) {
    storage.makeRoom(bytes);
    storage.pool_.shedIdleBlocks(bytes);
    storage.pool_.recount(0, bytes);
    storage.bytesPinned_ += bytes;
  }

  std::shared_ptr<Storage> storage_;
  std::size_t bytes_ = 0;
};

}  // namespace faro::detail
