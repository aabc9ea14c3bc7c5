#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Quantities as people read them.

namespace faro::detail {

/// 950, 12.3k, 4.56M.
std::string countText(double count);
/// 12 B, 3.40 MiB.
std::string bytesText(double bytes);
/// 3.20 ms, 12.0 s, 4 min 05 s.
std::string durationText(double seconds);
/// "1 rank", "2 ranks".
std::string plural(std::uint64_t count, std::string_view noun);

}  // namespace faro::detail
