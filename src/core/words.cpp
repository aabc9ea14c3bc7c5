#include "faro/core/words.hpp"

#include <algorithm>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace faro::detail {

std::uint64_t wordBits(std::string_view text, std::size_t offset) {
  constexpr std::size_t kWindow = 64;
  const std::size_t count = std::min(kWindow, text.size() - offset);
  std::uint64_t bits = 0;
#ifdef __SSE2__
  constexpr std::size_t kLane = 16;
  if (text.size() >= kLane) {
    // Lanes that would pass the end of the text are moved back, so there is no branch on its length.
    for (std::size_t lane = 0; lane < kWindow; lane += kLane) {
      const std::size_t from = std::min(offset + lane, text.size() - kLane);
      const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(&text[from]));
      const __m128i controls =
          _mm_and_si128(_mm_cmpgt_epi8(bytes, _mm_set1_epi8('\t' - 1)), _mm_cmplt_epi8(bytes, _mm_set1_epi8('\r' + 1)));
      const __m128i spaces = _mm_or_si128(controls, _mm_cmpeq_epi8(bytes, _mm_set1_epi8(' ')));
      const std::uint64_t letters = static_cast<std::uint16_t>(~_mm_movemask_epi8(spaces));
      bits |= letters >> std::min(offset + lane - from, kLane) << lane;
    }
    return bits;
  }
#endif
  for (std::size_t i = 0; i < count; ++i) {
    const char byte = text[offset + i];
    bits |= static_cast<std::uint64_t>(byte != ' ' && (byte < '\t' || byte > '\r')) << i;
  }
  return bits;
}

}  // namespace faro::detail
