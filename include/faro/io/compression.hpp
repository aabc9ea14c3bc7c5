#pragma once

#include <cstdint>

namespace faro {

/// Only Parquet can use snappy.
enum class Compression : std::uint8_t { none, gzip, zstd, snappy };

}  // namespace faro
