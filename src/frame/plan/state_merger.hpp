#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "frame/plan/packing.hpp"

namespace faro::detail {

struct Spread {
  double count;
  double mean;
  double squares;  ///< of the distances from the mean
};

/// Merges states that a ValueFormat has packed: eight bytes for each number, and then any strings.
class StateMerger {
 public:
  /// `moments` takes the three words of a Spread. A string takes one too, which is 0 for as long as it has no value.
  enum class Way : std::uint8_t {
    addLongs,
    addDoubles,
    leastLong,
    mostLong,
    leastDouble,
    mostDouble,
    moments,
    leastText,
    mostText
  };

  void add(Way way);

  [[gnu::always_inline]] void mergeNumbers(char* state, const char* other) const {
    forEachNumber([=]<class T>(std::size_t word, T /*type*/, const auto merge) __attribute__((always_inline)) {
      storeRaw(state + (8 * word), merge(loadRaw<T>(state + (8 * word)), loadRaw<T>(other + (8 * word))));
    });
  }
  void mergeTexts(std::string& state, const std::string& other) const;

  // These take the other states from columns that are not packed.

  /// Merges every row into one state.
  void foldNumbers(char* state, std::span<const ColumnPtr> columns, std::size_t rows) const;
  /// Merges the row `first + i` into `states[i]`.
  void scatterNumbers(std::span<char* const> states, std::span<const ColumnPtr> columns, std::size_t first) const;
  /// The same for strings, which may move the numbers.
  void scatterTexts(std::span<std::string* const> states, std::span<const ColumnPtr> columns, std::size_t first) const;

  std::size_t texts() const { return texts_.size(); }
  /// Whether the whole state is one count, or one sum of longs.
  bool isOneSum() const { return texts_.empty() && numbers_.size() == 1 && numbers_[0].way == Way::addLongs; }
  static std::int64_t sumOf(std::int64_t a, std::int64_t b) {
    return __builtin_add_overflow(a, b, &a) ? failOverflow() : a;
  }

 private:
  struct Part {
    Way way;
    std::size_t word;
  };

  struct AddLongs {
    std::int64_t operator()(std::int64_t a, std::int64_t b) const { return sumOf(a, b); }
  };

  /// Calls `visit(word, T(), merge)`, where `merge` makes one T of two.
  template <class Visit>
  [[gnu::always_inline]] void forEachNumber(const Visit visit) const {
    using Long = std::int64_t;
    for (const auto [way, word] : numbers_) {
      if (way == Way::addLongs) {
        visit(word, Long(), AddLongs());
      } else if (way == Way::addDoubles) {
        visit(word, double(), std::plus());
      } else if (way == Way::mostDouble) {
        visit(word, double(),
              [](double a, double b) { return a >= b || a != a ? a : b; });  // NOLINT(misc-redundant-expression)
      } else if (way == Way::leastDouble) {
        visit(word, double(),
              [](double a, double b) { return a <= b || b != b ? a : b; });  // NOLINT(misc-redundant-expression)
      } else if (way == Way::mostLong) {
        visit(word, Long(), [](Long a, Long b) { return std::max(a, b); });
      } else if (way == Way::leastLong) {
        visit(word, Long(), [](Long a, Long b) { return std::min(a, b); });
      } else {
        visit(word, Spread(), [](Spread a, Spread b) { return together(a, b); });
      }
    }
  }

  // The pairwise update of Chan, Golub and LeVeque, which stays accurate when the spread is small beside the mean.
  static Spread together(Spread a, Spread b) {
    if (b.count == 0) return a;
    const double share = b.count / (a.count + b.count);
    const double step = b.mean - a.mean;
    return {.count = a.count + b.count,
            .mean = a.mean + (step * share),
            .squares = a.squares + b.squares + (a.count == 0 ? 0 : a.count * share * step * step)};
  }

  template <class Other>
  void mergeEachText(std::string& state, const Other& other) const;
  [[noreturn]] static std::int64_t failOverflow();

  std::vector<Part> numbers_;
  std::vector<Part> texts_;
  std::size_t words_ = 0;
};

}  // namespace faro::detail
