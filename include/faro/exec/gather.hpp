#pragma once

#include <iterator>
#include <string_view>
#include <vector>

#include "faro/comm/comm.hpp"
#include "faro/record/codec.hpp"

// Values to every rank. All of these are collective.

namespace faro::detail {

/// Calls `visit` with each rank's value, in rank order.
template <class T, class Visit>
void gatherEach(Comm& comm, const T& mine, const Visit& visit) {
  comm.allGather(encoded(mine).view(), [&](int /*rank*/, std::string_view bytes) { visit(decoded<T>(bytes)); });
}

/// All ranks' values, joined in rank order.
template <class T>
std::vector<T> gatherAll(Comm& comm, const std::vector<T>& mine) {
  std::vector<T> all;
  gatherEach(comm, mine, [&](std::vector<T> theirs) {
    if (all.empty()) {
      all = std::move(theirs);
    } else {
      all.insert(all.end(), std::make_move_iterator(theirs.begin()), std::make_move_iterator(theirs.end()));
    }
  });
  return all;
}

/// What `make` gives on the root, which alone calls it.
template <class T, class Make>
T fromRoot(Comm& comm, Make&& make) {  // NOLINT(*-std-forward)
  T value{};
  const Bytes mine = comm.rank() == 0 ? encoded<T>(make()) : Bytes();
  comm.allGather(mine.view(), [&](int rank, std::string_view bytes) {
    if (rank == 0) value = decoded<T>(bytes);
  });
  return value;
}

}  // namespace faro::detail
