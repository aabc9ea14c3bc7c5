#pragma once

#include <cstdint>
#include <string_view>

namespace faro::detail {

/// A 64-bit digest of bytes that is the same in every process.
std::uint64_t checksum(std::string_view bytes, std::uint64_t seed = 0);

}  // namespace faro::detail
