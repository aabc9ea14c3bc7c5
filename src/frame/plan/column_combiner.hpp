#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "faro/shuffle/aggregate.hpp"
#include "frame/plan/key_grid.hpp"
#include "frame/plan/packed_rows.hpp"
#include "frame/plan/state_merger.hpp"

namespace faro::detail {

/// Where the numbers of a packed state start.
template <class V>
auto* numbersIn(V& state) {
  if constexpr (std::is_same_v<const V, const std::string>) {
    return state.data();
  } else {
    return reinterpret_cast<std::conditional_t<std::is_const_v<V>, const char*, char*>>(&state);
  }
}

/// The commonest state needs no choice of a way for each row.
struct SumRule {
  static std::int64_t create(std::int64_t state) { return state; }
  static void add(std::int64_t& state, std::int64_t other) { state = StateMerger::sumOf(state, other); }
};

/// Merges states by key before a shuffle. It finds the groups of a block of rows, and then merges a column at a time.
template <class K, class V>
class ColumnCombiner {
 public:
  ColumnCombiner(Runtime& runtime, const Packer& packer, const StateMerger& merger, const V& neutral, Sink sink)
      : packer_(packer),
        keyPacker_(packer.keys, packer.keyFormat, {}),
        merger_(merger),
        neutral_(neutral),
        sink_(sink),
        combiner_(runtime, sink),
        grid_(packer.keyFormat, runtime.pool().workBytes() / kGridShare) {}

  /// Takes what the packer has evaluated.
  void take(const Chunk& chunk) {
    const auto add = [&](Table& table, std::size_t first) { return merge(table, chunk, first); };
    isPlaced_.reset();
    combiner_.take(chunk.rows, add, [&](std::size_t first, std::size_t count) {
      for (const std::size_t end = first + count; first < end;) {
        const auto rows = rows_.fill(packer_, chunk, first, end);
        first += rows.size();
        sink_(Batch::of(rows));
      }
    });
  }
  void finish() { combiner_.drain(); }

 private:
  using Table = Aggregator<K, V>;
  using Keys = PackedBatch<K, std::uint32_t>;
  static constexpr std::size_t kBlock = Keys::kMostRows;
  static constexpr std::size_t kGridShare = 16;

  /// Takes rows from `start` on, until the table needs room. Gives how many.
  std::size_t merge(Table& table, const Chunk& chunk, const std::size_t start) {
    if (table.entries().empty()) grid_.clear();
    // A state that can grow is weighed at each row, which only the table does.
    if (!isPlaced_) isPlaced_ = FixedSize<V> && grid_.place(packer_.keysIn(chunk), chunk.rows);
    for (std::size_t first = start; first < chunk.rows; first += kBlock) {
      const std::size_t wanted = std::min(kBlock, chunk.rows - first);
      const std::size_t count = mergeBlock(table, chunk, first, wanted);
      if (count < wanted) return first + count - start;
    }
    return chunk.rows - start;
  }

  std::size_t mergeBlock(Table& table, const Chunk& chunk, std::size_t first, std::size_t count) {
    if constexpr (std::is_same_v<V, std::int64_t>) {  // one sum is not worth a pass of its own
      if (!*isPlaced_ && merger_.isOneSum())
        return table.add(rows_.fill(packer_, chunk, first, first + count), SumRule());
    }
    count = *isPlaced_ ? findInGrid(table, chunk, first, count) : findInTable(table, chunk, first, count);
    merger_.scatterNumbers({states_.data(), count}, packer_.valuesIn(chunk), first);
    return count;
  }

  /// The rows that the table took, each with its entry's index.
  std::span<std::pair<K, std::uint32_t>> locate(Table& table, const Chunk& chunk, std::size_t first,
                                                std::size_t count) {
    const auto rows = keys_.fill(keyPacker_, chunk, first, first + count);
    const auto growthOf = [first, texts = std::span(chunk.columns).last(merger_.texts())](std::size_t i) {
      return textBytesIn(texts, first + i, first + i + 1);
    };
    return rows.first(table.locate(rows, neutral_, growthOf));
  }

  // These set `states_` for as many of the rows as the table has room for, and give their number.

  std::size_t findInTable(Table& table, const Chunk& chunk, std::size_t first, std::size_t count) {
    const auto rows = locate(table, chunk, first, count);
    std::pair<K, V>* const entries = table.entries().data();
    if constexpr (std::is_same_v<V, std::string>) {
      std::array<std::string*, kBlock> strings;
      for (std::size_t i = 0; i < rows.size(); ++i) strings[i] = &entries[rows[i].second].second;
      merger_.scatterTexts({strings.data(), rows.size()}, packer_.valuesIn(chunk), first);
    }
    for (std::size_t i = 0; i < rows.size(); ++i) states_[i] = numbersIn(entries[rows[i].second].second);
    return rows.size();
  }

  std::size_t findInGrid(Table& table, const Chunk& chunk, std::size_t first, std::size_t count) {
    const auto cellOf = grid_.cells();  // an entry's index, counted from 1
    std::pair<K, V>* const entries = table.entries().data();
    std::vector<std::uint32_t> misses;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) {
      if (const std::uint32_t number = cellOf(first + i); number != 0) [[likely]] {
        states_[i] = numbersIn(entries[number - 1].second);
      } else {
        misses.push_back(first + i);
      }
    }
    if (misses.empty()) return count;
    const std::span<const ColumnPtr> keys = packer_.keysIn(chunk);
    const auto found = locate(table, Chunk(chunk.rows, {keys.begin(), keys.end()}).take(misses), 0, misses.size());
    for (std::size_t i = 0; i < found.size(); ++i) cellOf(misses[i]) = found[i].second + 1;
    return findInGrid(table, chunk, first, found.size() < misses.size() ? misses[found.size()] - first : count);
  }

  const Packer& packer_;
  Packer keyPacker_;
  const StateMerger& merger_;
  const V& neutral_;
  Sink sink_;
  Combiner<K, V> combiner_;
  KeyGrid grid_;
  std::optional<bool> isPlaced_;
  Keys keys_;
  PackedBatch<K, V> rows_;
  std::array<char*, kBlock> states_;
};

}  // namespace faro::detail
