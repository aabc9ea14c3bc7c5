#include "frame/plan/states.hpp"

#include <cmath>
#include <limits>

#include "frame/expr/kernels.hpp"

namespace faro::detail {
namespace {

using Way = StateMerger::Way;
using Long = std::int64_t;
using StateColumns = std::vector<Bound>;

Bound orElse(const Bound& input, const Value& neutral) {
  // The cell of a null is zero or empty already, and states are packed with no regard to nulls.
  if (neutral == Value(Long{0}) || neutral == Value(0.0) || neutral == Value(std::string()))
    return {{.type = input.type, .nullable = false}, input.evaluate};
  return boundCall("coalesce", {input, boundConstant(neutral)});
}

Value neutralFor(Way way) {
  switch (way) {
    case Way::addLongs:
    case Way::leastText:
    case Way::mostText: return Long{0};
    case Way::leastLong: return std::numeric_limits<Long>::max();
    case Way::mostLong: return std::numeric_limits<Long>::min();
    case Way::leastDouble: return std::nan("");  // which sorts last
    case Way::mostDouble: return -HUGE_VAL;
    default: return 0.0;
  }
}

Bound oneIfPresent(const Bound& input) {
  return input.nullable ? castTo(Type::int64, boundCall("not", {boundCall("isnull", {input})}))
                        : boundConstant(Long{1});
}

Bound above(const Bound& count, Long least, const Bound& result) {
  return boundCall("case", {boundCall(">", {count, boundConstant(least)}), result});
}

/// Booleans, dates and timestamps are compared as the longs that hold them.
template <class From, class To>
Bound recast(Type type, const Bound& input) {
  if constexpr (std::is_integral_v<From> && std::is_integral_v<To>) {
    if (input.type != type) return strict<From>(type, [](From cell) noexcept { return static_cast<To>(cell); }, input);
  }
  return input;
}

}  // namespace

std::size_t States::addWords(const std::string& name, Way way, const std::vector<Bound>& words) {
  const auto [entry, isNew] = known_.try_emplace({name, way}, words_.size());
  if (isNew) {
    merger_.add(way);
    words_.insert(words_.end(), words.begin(), words.end());
    neutrals_.resize(words_.size(), neutralFor(way));
  }
  return entry->second;
}

std::size_t States::countOf(const Bound& input, const std::string& name) {
  return addWords(input.nullable ? "count of " + name : "count", Way::addLongs, {oneIfPresent(input)});
}

States::Result States::nullIfEmpty(const Bound& input, const std::string& name, Result result) {
  if (!input.nullable && !mayBeEmpty_) return result;
  return [count = countOf(input, name), result](const StateColumns& state) {
    return above(state[count], 0, result(state));
  };
}

States::Result States::extreme(bool most, const Bound& input, const std::string& name) {
  Result result;
  if (input.type == Type::string) {
    const std::size_t word =
        addWords(fmt::format("text {}", texts_.size()), most ? Way::mostText : Way::leastText, {oneIfPresent(input)});
    texts_.push_back(orElse(input, std::string()));
    return [this, word, index = texts_.size() - 1, mayLack = input.nullable || mayBeEmpty_](const StateColumns& state) {
      const Bound& text = state[state.size() - texts_.size() + index];
      return mayLack ? above(state[word], 0, text) : text;
    };
  }
  if (input.type == Type::float64) {
    const Way way = most ? Way::mostDouble : Way::leastDouble;
    const std::size_t word = addWords("of " + name, way, {orElse(input, neutralFor(way))});
    result = [word](const StateColumns& state) { return state[word]; };
  } else {
    withCell(input.type, [&]<class Cell>(Cell) {
      const Way way = most ? Way::mostLong : Way::leastLong;
      const std::size_t word =
          addWords("of " + name, way, {orElse(recast<Cell, Long>(Type::int64, input), neutralFor(way))});
      result = [word, type = input.type](const StateColumns& state) { return recast<Long, Cell>(type, state[word]); };
    });
  }
  return nullIfEmpty(input, name, result);
}

States::Result States::spread(const std::string& function, const Bound& input, const std::string& name) {
  const Bound value = orElse(castTo(Type::float64, input), 0.0);
  const Bound squares = boundCall("-", {value, value});  // 0, or NaN for a value that is not finite
  const std::size_t word =
      addWords("of " + name, Way::moments, {castTo(Type::float64, oneIfPresent(input)), value, squares});
  return [word, function](const StateColumns& state) {
    const Long lost = function.ends_with("_pop") ? 0 : 1;
    const Bound variance = boundCall("/", {state[word + 2], boundCall("-", {state[word], boundConstant(lost)})});
    return above(state[word], lost, function.starts_with("stddev") ? boundCall("sqrt", {variance}) : variance);
  };
}

States::Result States::add(const std::string& function, const Bound& input, const std::string& name) {
  if (function == "count") return [word = countOf(input, name)](const StateColumns& state) { return state[word]; };
  if (function == "min" || function == "max") return extreme(function == "max", input, name);
  const Bound number = asNumber(input.type == Type::boolean ? castTo(Type::int64, input) : input);
  if (function != "sum" && function != "mean") return spread(function, number, name);
  const bool whole = function == "sum" && number.type == Type::int64;
  const std::size_t total = whole
                                ? addWords("of " + name, Way::addLongs, {orElse(number, Long{0})})
                                : addWords("of " + name, Way::addDoubles, {orElse(castTo(Type::float64, number), 0.0)});
  if (function == "sum") return nullIfEmpty(number, name, [total](const StateColumns& state) { return state[total]; });
  return nullIfEmpty(number, name, [total, count = countOf(number, name)](const StateColumns& state) {
    return boundCall("/", {state[total], state[count]});
  });
}

Chunk States::neutral() const {
  Chunk chunk(1, {});
  for (std::size_t i = 0; i < words_.size(); ++i) chunk.columns.push_back(repeated(words_[i].type, neutrals_[i], 1));
  chunk.columns.resize(words_.size() + texts_.size(), repeated(Type::string, std::string(), 1));
  return chunk;
}

std::vector<Bound> States::columns() const {
  std::vector<Bound> columns = words_;
  columns.insert(columns.end(), texts_.begin(), texts_.end());
  return columns;
}

}  // namespace faro::detail
