#pragma once

#include "faro/exec/runtime.hpp"
#include "frame/column/chunk.hpp"

namespace faro::detail {

/// From distinct values, of which one is null. `codes` gets the code of each.
DictionaryPtr dictionaryOf(const std::shared_ptr<Runtime>& runtime, const Chunk& distinct, RowNumbers& codes);

/// What the dictionary takes in memory.
inline std::size_t dictionaryBytes(const Column& values) {
  return values.bytes() + (values.size() * sizeof(std::uint64_t));
}

/// The vector whose row i has the code `codes[groups[i]]`.
Vector codedBy(const DictionaryPtr& dictionary, RowSpan codes, RowSpan groups, bool mayHaveNulls);

}  // namespace faro::detail
