#include "frame/csv/tokenizer.hpp"

#include <bit>
#include <tuple>

#include "faro/core/error.hpp"

namespace faro::detail {
namespace {

constexpr std::uint64_t kLastBit = std::uint64_t{1} << (kSearchWindow - 1);

std::uint64_t firstBits(std::size_t count) {
  return count >= kSearchWindow ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

}  // namespace

bool Tokenizer::opensAt(const char* quote) const {
  const char* before = quote - 1;
  if (before == closedAt_) return true;  // a doubled quote closes and opens again
  while (skipsSpace_ && *before == ' ') --before;
  return *before == delimiter_ || *before == newline_;
}

// If quotes simply take turns to open and close, each one that opens follows the end of a cell or a quote, and each
// one that closes comes before one. That can be checked for a whole window at once.
template <class Find>
std::uint64_t Tokenizer::quotedBits(const char* window, std::uint64_t quotes, const Find& find) {
  std::uint64_t bits = quotes;
  for (std::size_t shift = 1; quotes != 0 && shift < kSearchWindow; shift *= 2) bits ^= bits << shift;
  if (inside_) bits = ~bits;
  if (quotes == 0) return bits;
  const std::uint64_t bounds = find(window, delimiter_) | find(window, newline_) | quotes;
  const std::uint64_t mayOpen = bounds << 1 | (window[-1] == delimiter_ || window[-1] == newline_ ? 1 : 0);
  const std::uint64_t mayClose = (bounds | find(window, '\r')) >> 1;
  if ((quotes & ~((bits & mayOpen) | (~bits & mayClose))) != 0) return quotedBitsOneByOne(window, quotes);
  inside_ = (bits & kLastBit) != 0;
  return bits;
}

[[gnu::noinline]] std::uint64_t Tokenizer::quotedBitsOneByOne(const char* window, std::uint64_t quotes) {
  std::uint64_t bits = inside_ ? ~std::uint64_t{0} : 0;
  for (; quotes != 0; quotes &= quotes - 1) {
    const int at = std::countr_zero(quotes);
    if (inside_) {
      closedAt_ = window + at;
      const char next = closedAt_[1];
      if (next != delimiter_ && next != '"' && (next > ' ' || next < 0) && strayAt_ == nullptr) strayAt_ = closedAt_;
    } else if (!opensAt(window + at)) {
      continue;
    }
    inside_ = !inside_;
    bits ^= ~std::uint64_t{0} << at;
  }
  return bits;
}

bool Tokenizer::endsInside(std::string_view text, bool inside) {
  inside_ = inside;
  closedAt_ = nullptr;
  return withBestInstructions([=, this](auto find) {
    for (std::size_t at = text.find('"'); at < text.size(); at += kSearchWindow)
      quotedBits(&text[at], find(&text[at], '"') & firstBits(text.size() - at), find);
    return inside_;
  });
}

void Tokenizer::scan(std::string_view text, bool inside) {
  inside_ = inside;
  closedAt_ = nullptr;
  strayAt_ = nullptr;
  text_ = text.data();
  const bool hasQuotes = inside || text.find('"') != std::string_view::npos;
  sawQuotes_ |= hasQuotes;
  // Each byte may end a cell, and a window may write a few starts more than it has.
  auto* const first =
      reinterpret_cast<std::uint32_t*>(buffer_.reset((text.size() + (2 * kSearchWindow)) * sizeof(std::uint32_t)));
  *first = 0;
  starts_ = first;
  std::tie(cells_, records_) = withBestInstructions([=, this, delimiter = delimiter_, newline = newline_](auto find) {
    std::uint32_t* next = first + 1;
    std::size_t records = 0;
    for (std::uint32_t at = 0; at < text.size(); at += kSearchWindow) {
      const char* window = text.data() + at;
      const std::uint64_t open = hasQuotes ? ~quotedBits(window, find(window, '"'), find) : ~std::uint64_t{0};
      const std::uint64_t newlines = find(window, newline) & open;
      std::uint64_t ends = (find(window, delimiter) & open) | newlines;
      std::uint32_t* to = std::exchange(next, next + std::popcount(ends));
      records += std::popcount(newlines);
      do {  // many at a time, whether or not there are that many, so that the branch is predictable
#pragma GCC unroll 10
        for (int i = 0; i < 10; ++i, ends &= ends - 1) *to++ = at + 1 + find.firstBit(ends);
      } while (ends != 0);
    }
    return std::pair<std::size_t, std::size_t>(next - first - 1, records);
  });
  while (!startsRecord(cells_)) --cells_;
}

std::string_view unquoted(std::string_view raw, std::string& spare) {
  std::string_view rest = raw.substr(1);
  spare.clear();
  std::size_t quote = 0;
  for (; (quote = rest.find('"')) + 1 < rest.size() && rest[quote + 1] == '"'; rest.remove_prefix(quote + 2))
    spare += rest.substr(0, quote + 1);
  if (quote == std::string_view::npos || rest.find_first_not_of(" \t", quote + 1) != std::string_view::npos) {
    fail("text follows the closing quote in {:?}; a quote inside quotes must be doubled", raw.substr(0, 80));
  }
  return spare.empty() ? rest.substr(0, quote) : spare += rest.substr(0, quote);
}

}  // namespace faro::detail
