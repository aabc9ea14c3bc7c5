#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "faro/shuffle/key_sorter.hpp"
#include "frame/column/chunk.hpp"

namespace faro::detail {

struct SortOrder {
  bool descending = false;
  bool nullsFirst = true;

  bool operator==(const SortOrder&) const = default;
};

using SortOrders = std::vector<SortOrder>;

/// Finds the stable order of rows. Their keys become normalized keys: words that sort as the keys do. Keys with small
/// ranges share a word, and a string gives one for each 7 bytes, as far as ties make that necessary.
class RowSorter {
 public:
  explicit RowSorter(SortOrders orders) : orders_(std::move(orders)) {}

  /// What it needs for each row.
  std::size_t bytesPerRow() const { return KeySorter::kBytesPerKey + (orders_.size() * sizeof(std::uint64_t)); }
  /// Valid until the next call.
  RowSpan sort(const Chunk& keys);

 private:
  SortOrders orders_;
  KeySorter sorter_;
};

/// The rows whose keys sort before the only row of `bound`.
RowNumbers rowsBefore(const Chunk& keys, const Chunk& bound, const SortOrders& orders);

}  // namespace faro::detail
