#pragma once

#include <cstdint>

namespace faro {

enum class Compression : std::uint8_t { none, gzip, zstd };

}  // namespace faro
