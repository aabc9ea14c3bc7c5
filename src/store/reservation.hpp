#pragma once

#include <cstddef>
#include <string_view>

#include "faro/store/store.hpp"

namespace faro::detail {

/// Memory that a file's format makes a reader hold, such as a large chunk or a decompressor's window. It comes out of
/// the stores' share of the budget, so they spill to make room for it.
class Reservation {
 public:
  explicit Reservation(Storage& storage) : storage_(storage) {}
  Reservation(const Reservation&) = delete;
  ~Reservation();

  /// The most that can be reserved.
  std::size_t limit() const;
  /// Past the limit, it throws an Error that starts with `what` and gives the budget that would do.
  void growTo(std::size_t bytes, std::string_view what);

 private:
  Storage& storage_;
  std::size_t bytes_ = 0;
};

}  // namespace faro::detail
