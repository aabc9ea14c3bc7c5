#pragma once

#include <functional>
#include <vector>

#include "faro/dataset.hpp"

// What ctx.iterate can keep: records, datasets, frames, and structs, pairs, tuples and vectors of these.

namespace faro {
class DataFrame;
}

namespace faro::detail {

template <class T>
consteval bool isLoopState() {
  if constexpr (kIsA<T, Dataset> || std::is_same_v<T, DataFrame> || Record<T>) {
    return true;
  } else if constexpr (kIsA<T, std::vector>) {
    return isLoopState<typename T::value_type>();
  } else if constexpr (kIsOneOf<T, std::pair, std::tuple> || PlainStruct<T>) {
    return []<class... Parts>(TypeList<Parts...>) { return (isLoopState<Parts>() && ...); }(MemberTypes<T>());
  } else {
    return false;
  }
}

template <class State, class Result>
void takesCopy(std::function<Result(State)> step);

/// A step that takes a copy could never change the state, unless that is made of references.
template <class F, class State>
concept TakesCopy =
    std::is_default_constructible_v<State> && requires(F step) { takesCopy<State>(std::function(step)); };

/// Calls `onValue` with each plain value, a vector's length included, and `onDataset` with each dataset and frame.
template <class T, class OnValue, class OnDataset>
void forEachPart(T& state, const OnValue& onValue, const OnDataset& onDataset) {
  const auto visit = [&](auto& part) { forEachPart(part, onValue, onDataset); };
  if constexpr (kIsA<T, Dataset> || std::is_same_v<T, DataFrame>) {
    onDataset(state);
  } else if constexpr (Record<T>) {
    onValue(state);
  } else if constexpr (kIsA<T, std::vector>) {
    std::uint64_t length = state.size();
    onValue(length);
    state.resize(length);
    for (auto& element : state) visit(element);
  } else {
    forEachMember(state, visit);
  }
}

template <class State>
void iterateOver(const std::shared_ptr<Runtime>& runtime, const Step& step, const std::string& name,
                 const std::string& key, State& state, FunctionRef<bool()> round) {
  const auto take = [&](Bytes& values, std::vector<DatasetHandle>& datasets) {
    forEachPart(
        state, [&](const auto& value) { encode(values, value); },
        [&]<class Rows>(const Rows& rows) {
          datasets.push_back(rows.handle());
          if constexpr (std::is_same_v<Rows, DataFrame>) encode(values, rows.columnsAsBytes());
        });
  };
  const auto setValues = [&](Reader& values) {
    const auto setColumns = [&]<class Rows>([[maybe_unused]] Rows& rows) {
      if constexpr (std::is_same_v<Rows, DataFrame>) {
        std::string columns;
        decode(values, columns);
        rows.setColumnsFromBytes(runtime, columns);
      }
    };
    forEachPart(state, [&](auto& value) { decode(values, value); }, setColumns);
  };
  iterate(runtime, step, name, key, {.take = take, .setValues = setValues}, round);
}

}  // namespace faro::detail
