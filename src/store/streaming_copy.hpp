#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "faro/core/pages.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace faro::detail {

/// As memcpy, for bytes that will leave the CPU cache before they are read. It writes whole cache lines straight to
/// memory, so it neither loads their old contents nor evicts anything. Other threads see them after `finishStreaming`.
inline void copyStreaming(char* to, std::string_view from) {
#ifdef __SSE2__
  const std::size_t lead = std::min(-reinterpret_cast<std::uintptr_t>(to) % kCacheLine, from.size());
  to = std::copy_n(from.data(), lead, to);
  for (from.remove_prefix(lead); from.size() >= kCacheLine; from.remove_prefix(kCacheLine), to += kCacheLine) {
#pragma GCC unroll 4
    for (std::size_t at = 0; at < kCacheLine; at += sizeof(__m128i)) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from.data() + at)));
    }
  }
#endif
  std::ranges::copy(from, to);
}

inline void finishStreaming() {
#ifdef __SSE2__
  _mm_sfence();
#endif
}

}  // namespace faro::detail
