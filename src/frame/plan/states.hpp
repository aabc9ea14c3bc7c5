#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "faro/record/order.hpp"
#include "frame/plan/packing.hpp"

// An aggregate is a few columns of state, a way to merge two states, and a formula for the result. Each input row is
// a state by itself, so grouping is just reduceByKey.

namespace faro::detail {

/// Merges states that a ValueFormat has packed: eight bytes for each number, and then any strings.
class StateMerger {
 public:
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

  /// `moments` takes three words: a count, a mean and a sum of squares.
  void add(Way way);
  void addText(Way way, std::size_t countWord) { texts_.push_back({way, countWord}); }

  /// Merges the numbers of other states, in order, into `state`. `cellsOf(word)` gives that word of each.
  template <class CellsOf>
  [[gnu::always_inline]] void mergeWords(char* state, const CellsOf& cellsOf) const {
    for (const auto& [way, word] : numbers_) {
      if (way != Way::moments) {
        merge(way, state + (8 * word), cellsOf(word));
      } else {
        mergeMoments(state + (8 * word), cellsOf(word), cellsOf(word + 1), cellsOf(word + 2));
      }
    }
  }
  [[gnu::always_inline]] void mergeOne(char* state, const char* other) const {
    mergeWords(state, [other](std::size_t word) {
      return Cells{.first = const_cast<char*>(other) + (8 * word), .stride = 0, .count = 1};
    });
  }
  bool hasTexts() const { return !texts_.empty(); }
  void mergeTexts(std::string& state, const std::string& other) const;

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

  template <class T, class Merge>
  [[gnu::always_inline]] static void fold(char* state, const Cells others, const Merge& merge) {
    T total = loadRaw<T>(state);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < others.count; ++i) total = merge(total, loadRaw<T>(others.at(i)));
    storeRaw(state, total);
  }

  [[gnu::always_inline]] static void merge(Way way, char* state, const Cells others) {
    using Long = std::int64_t;
    if (way == Way::addLongs) {
      fold<Long>(state, others, [](Long a, Long b) { return sumOf(a, b); });
    } else if (way == Way::addDoubles) {
      fold<double>(state, others, std::plus());
    } else if (way == Way::mostDouble) {
      fold<double>(state, others,
                   [](double a, double b) { return a >= b || a != a ? a : b; });  // NOLINT(misc-redundant-expression)
    } else if (way == Way::leastDouble) {
      fold<double>(state, others,
                   [](double a, double b) { return a <= b || b != b ? a : b; });  // NOLINT(misc-redundant-expression)
    } else if (way == Way::mostLong) {
      fold<Long>(state, others, [](Long a, Long b) { return std::max(a, b); });
    } else {
      fold<Long>(state, others, [](Long a, Long b) { return std::min(a, b); });
    }
  }
  // The pairwise update of Chan, Golub and LeVeque, which stays accurate when the spread is small beside the mean.
  [[gnu::always_inline]] static void mergeMoments(char* state, const Cells counts, const Cells means,
                                                  const Cells spreads) {
    auto count = loadRaw<double>(state);
    auto mean = loadRaw<double>(state + 8);
    auto squares = loadRaw<double>(state + 16);
    for (std::size_t i = 0; i < counts.count; ++i) {
      const auto more = loadRaw<double>(counts.at(i));
      if (more == 0) continue;
      const double share = more / (count + more);
      const double step = loadRaw<double>(means.at(i)) - mean;
      squares = squares + loadRaw<double>(spreads.at(i)) + (count == 0 ? 0 : count * share * step * step);
      mean += step * share;
      count += more;
    }
    storeRaw(state, count);
    storeRaw(state + 8, mean);
    storeRaw(state + 16, squares);
  }
  [[noreturn]] static std::int64_t failOverflow();

  std::vector<Part> numbers_;
  std::vector<Part> texts_;  // each with the word that counts its values
  std::size_t words_ = 0;
};

/// The states of some aggregates. Those that need the same one share it.
class States {
 public:
  /// Gives the result, from the state's columns.
  using Result = std::function<Bound(const std::vector<Bound>& columns)>;

  /// With `mayBeEmpty`, a group may have no rows, and not only no values.
  explicit States(bool mayBeEmpty) : mayBeEmpty_(mayBeEmpty) {}

  /// `name` identifies the input.
  Result add(const std::string& function, const Bound& input, const std::string& name);

  /// The numbers, and then the strings.
  std::vector<Bound> columns() const;
  /// One row that changes nothing when it is merged.
  Chunk neutral() const;
  const StateMerger& merger() const { return merger_; }

 private:
  std::size_t addWords(const std::string& name, StateMerger::Way way, const std::vector<Bound>& words);
  std::size_t countOf(const Bound& input, const std::string& name);
  Result nullIfEmpty(const Bound& input, const std::string& name, Result result);
  Result extreme(bool most, const Bound& input, const std::string& name);
  Result spread(const std::string& function, const Bound& input, const std::string& name);

  bool mayBeEmpty_;
  StateMerger merger_;
  std::vector<Bound> words_;
  std::vector<Value> neutrals_;  // for each word
  std::vector<Bound> texts_;
  std::map<std::pair<std::string, StateMerger::Way>, std::size_t> known_;
};

}  // namespace faro::detail
