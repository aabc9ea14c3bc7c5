#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "faro/core/function_ref.hpp"
#include "faro/core/pages.hpp"

namespace faro::detail {

/// Stable radix sort of indices by 64-bit words. It keeps its buffers from one call to the next.
class WordSorter {
 public:
  /// Reorders `indices` so that `words[index]` ascends.
  void sort(std::span<std::uint32_t> indices, const std::uint64_t* words);

 private:
  void sortPart(std::span<std::uint32_t> indices, const std::uint64_t* words, std::size_t offset);

  PageVector<std::uint64_t> items_;
  PageVector<std::uint64_t> spare_;
};

using IndexLess = FunctionRef<bool(std::uint32_t, std::uint32_t)>;

/// Stable comparison sort. It stays in bounds even if `less` is not a strict weak order.
void sortIndices(std::span<std::uint32_t> indices, IndexLess less);

/// 0, 1, ..., count - 1.
std::vector<std::uint32_t> firstIndices(std::size_t count);

}  // namespace faro::detail
