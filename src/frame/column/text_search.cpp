#include "frame/column/text_search.hpp"

namespace faro::detail {
namespace {

/// A bitmap of the places in `text` where the first, middle and last bytes of `part` match. It ends in a zero word.
std::vector<std::uint64_t> likelyStarts(std::string_view text, std::string_view part) {
  std::vector<std::uint64_t> words((text.size() / kSearchWindow) + 2);
  const std::size_t last = part.size() - 1;
  withBestInstructions([=, to = words.data(), bytes = std::array{part[0], part[last / 2], part[last]}](auto search) {
    for (std::size_t start = 0; start + last < text.size(); start += kSearchWindow) {
      const char* const window = text.data() + start;
      to[start / kSearchWindow] =
          search(window, bytes[0]) & search(window + (last / 2), bytes[1]) & search(window + last, bytes[2]);
    }
  });
  return words;
}

}  // namespace

RowSet rowsThatMayContain(const Column& column, std::string_view part) {
  const std::vector<std::uint64_t> starts = likelyStarts(column.text(), part);
  const auto mayContain = [bits = reinterpret_cast<const char*>(starts.data()), offsets = column.offsets(),
                           size = std::ssize(part)](std::size_t row) {
    constexpr std::int64_t kBitsPerLoad = 56;
    const auto anyAmong = [bits](std::int64_t first, std::int64_t count) {
      return (loadRaw<std::uint64_t>(bits + (first >> 3)) >> (first & 7) & ((std::uint64_t{1} << count) - 1)) != 0;
    };
    std::int64_t first = offsets[row];
    std::int64_t count = std::max<std::int64_t>(0, offsets[row + 1] - first - size + 1);
    for (; count > kBitsPerLoad; first += kBitsPerLoad, count -= kBitsPerLoad) {
      if (anyAmong(first, kBitsPerLoad)) return true;
    }
    return anyAmong(first, count);
  };
  return RowSet::where(column.size(), mayContain);
}

}  // namespace faro::detail
