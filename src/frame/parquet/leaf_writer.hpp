#pragma once

#include "frame/column/chunk.hpp"
#include "frame/parquet/leaf_values.hpp"

namespace faro::detail {

/// Writes one column of a row group, which `source` gives as chunks of that column alone, as often as it is asked. The
/// result has no offset yet. Any `categories` start its dictionary.
ColumnChunk writeColumnChunk(const LeafValues& values, const std::vector<std::string>& categories, ChunkSource source,
                             std::uint64_t rows, PageFramer& framer, const PageFramer::Out& out);

}  // namespace faro::detail
