#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace faro::detail {

inline constexpr std::size_t kSearchWindow = 64;

/// Bit i is set if `window[i]` is one of the wanted bytes. All kSearchWindow bytes must be readable.
template <class... Wanted>
std::uint64_t findBytes(const char* window, Wanted... wanted) {
  std::uint64_t bits = 0;
#ifdef __SSE2__
#pragma GCC unroll 4
  for (std::size_t lane = 0; lane < kSearchWindow; lane += sizeof(__m128i)) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(window + lane));
    bits |= static_cast<std::uint64_t>(_mm_movemask_epi8((_mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted)) | ...))) << lane;
  }
#else
  for (std::size_t i = 0; i < kSearchWindow; ++i)
    bits |= static_cast<std::uint64_t>(((window[i] == wanted) || ...)) << i;
#endif
  return bits;
}

}  // namespace faro::detail
