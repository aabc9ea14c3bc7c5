#include "frame/plan/state_merger.hpp"

#include <array>
#include <optional>

#include "core/vectorised.hpp"
#include "faro/record/reader.hpp"

namespace faro::detail {
namespace {

using Long = std::int64_t;

/// A function that gives a row's part of the state that starts at `word`.
template <class T>
auto partsAt(std::span<const ColumnPtr> columns, std::size_t word) {
  if constexpr (std::is_same_v<T, Spread>) {
    return [counts = cellsOf<double>(*columns[word]), means = cellsOf<double>(*columns[word + 1]),
            squares = cellsOf<double>(*columns[word + 2])](std::size_t row) {
      return Spread{.count = counts(row), .mean = means(row), .squares = squares(row)};
    };
  } else {
    return cellsOf<T>(*columns[word]);
  }
}

/// Nothing unless they are so small that no step can overflow. The sum then needs no checks, and can be vectorised.
std::optional<Long> sumIfSmall(Long start, std::span<const Long> values) {
  if (start < -(Long{1} << 62) || start > Long{1} << 62) return std::nullopt;
  std::uint64_t sum = start;
  std::uint64_t allRaised = 0;
  for (const std::uint64_t value : values) {
    sum += value;
    allRaised |= value + (std::uint64_t{1} << 31);
  }
  return allRaised >> 32 == 0 ? std::optional(static_cast<Long>(sum)) : std::nullopt;
}

/// As `a < b`. Most strings differ from an extreme one in their first byte, which saves a call.
[[gnu::always_inline]] inline bool isBefore(std::string_view a, std::string_view b) {
  return !a.empty() && !b.empty() && a[0] != b[0] ? std::char_traits<char>::lt(a[0], b[0]) : a < b;
}

/// Puts `text` in place of the encoded string in [begin, end), and gives its own end.
std::size_t replaceText(std::string& state, std::size_t begin, std::size_t end, std::string_view text) {
  thread_local Bytes encoded;
  encoded.clear();
  writeText(encoded, text);
  state.replace(begin, end - begin, encoded.view());
  state.shrink_to_fit();  // since only its size is counted against the budget
  return begin + encoded.size();
}

}  // namespace

void StateMerger::add(Way way) {
  (way == Way::leastText || way == Way::mostText ? texts_ : numbers_).push_back({way, words_});
  words_ += way == Way::moments ? 3 : 1;
}

void StateMerger::foldNumbers(char* state, std::span<const ColumnPtr> columns, std::size_t rows) const {
  forEachNumber([=]<class T, class Merge>(std::size_t word, T /*type*/, const Merge merge) {
    const auto fold = [=, partAt = partsAt<T>(columns, word)] {
      T total = loadRaw<T>(state + (8 * word));
      if constexpr (std::is_same_v<Merge, AddLongs>) {
        if (const std::optional<Long> sum = sumIfSmall(total, {columns[word]->cells<Long>(), rows})) return *sum;
      }
#pragma GCC unroll 4
      for (std::size_t row = 0; row < rows; ++row) total = merge(total, partAt(row));
      return total;
    };
    storeRaw(state + (8 * word), vectorised(fold));
  });
}

void StateMerger::scatterNumbers(std::span<char* const> states, std::span<const ColumnPtr> columns,
                                 std::size_t first) const {
  forEachNumber([=]<class T>(std::size_t word, T /*type*/, const auto merge) {
    const auto update = [=, partAt = partsAt<T>(columns, word)](char* state, std::size_t i) {
      storeRaw(state + (8 * word), merge(loadRaw<T>(state + (8 * word)), partAt(first + i)));
    };
    // Some processors make a load wait for the addresses of all earlier stores, so those are fetched ahead.
    using Group = std::array<char*, 4>;
    std::size_t i = 0;
    for (; i + 4 <= states.size(); i += 4) {
      const Group group = {states[i], states[i + 1], states[i + 2], states[i + 3]};
#pragma GCC unroll 4
      for (std::size_t k = 0; k < group.size(); ++k) update(group[k], i + k);
    }
    for (; i < states.size(); ++i) update(states[i], i);
  });
}

/// `other(index, word)` gives the other state's strings in turn, or nothing for one that has no value.
template <class Other>
[[gnu::always_inline]] inline void StateMerger::mergeEachText(std::string& state, const Other& other) const {
  for (std::size_t index = 0, at = 8 * words_; const auto [way, word] : texts_) {
    Reader in({state.data() + at, state.size() - at});
    const std::string_view held = in.text();
    const std::size_t begin = std::exchange(at, state.size() - in.remaining());
    const std::optional<std::string_view> text = other(index++, word);
    if (!text) continue;
    if (loadRaw<Long>(&state[8 * word]) != 0 && !(way == Way::mostText ? isBefore(held, *text) : isBefore(*text, held)))
      continue;
    storeRaw(&state[8 * word], Long{1});
    at = replaceText(state, begin, at, *text);
  }
}

void StateMerger::mergeTexts(std::string& state, const std::string& other) const {
  Reader in(std::string_view(other).substr(8 * words_));
  mergeEachText(state, [&](std::size_t /*index*/, std::size_t word) {
    const std::string_view text = in.text();
    return loadRaw<Long>(&other[8 * word]) != 0 ? std::optional(text) : std::nullopt;
  });
}

void StateMerger::scatterTexts(std::span<std::string* const> states, std::span<const ColumnPtr> columns,
                               std::size_t first) const {
  if (texts_.empty()) return;
  std::vector<std::pair<const Long*, decltype(cellsOf<std::string_view>(*columns[0]))>> sources;
  sources.reserve(texts_.size());
  for (const Part& part : texts_)
    sources.emplace_back(columns[part.word]->cells<Long>(),
                         cellsOf<std::string_view>(*columns[words_ + sources.size()]));
  for (std::size_t row = first; std::string * state : states) {
    mergeEachText(*state, [from = sources.data(), row = row++](std::size_t index, std::size_t /*word*/) {
      return from[index].first[row] != 0 ? std::optional(from[index].second(row)) : std::nullopt;
    });
  }
}

Long StateMerger::failOverflow() { fail("integer overflow: a sum does not fit in a long; cast its column to double"); }

}  // namespace faro::detail
