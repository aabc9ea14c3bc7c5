#include "frame/keys/hashing.hpp"

namespace faro::detail {
namespace {

/// One to one in the word. A double's low bits are often all zero, and a product would never move its high ones down.
std::uint64_t combined(std::uint64_t hash, std::uint64_t word) {
  return std::rotl((hash ^ word ^ word >> 32) * kStir, 32);
}

/// Replaces each hash. The vector instructions that compilers would choose multiply 64 bits slower than plain ones do.
template <class Next>
void changeEach(const std::span<std::uint64_t> hashes, const Next next) {
  const std::size_t rows = hashes.size();
#pragma GCC unroll 4
  for (std::size_t row = 0; row < rows; ++row) {
    hashes[row] = next(hashes[row], row);
    asm("");
  }
}

void addToHashes(const Vector& key, const std::span<std::uint64_t> hashes) {
  const auto add = [hashes](const auto wordAt) {
    changeEach(hashes, [wordAt](std::uint64_t hash, std::size_t row) { return combined(hash, wordAt(row)); });
  };
  if (key.encoding() == Encoding::dictionary) {
    key.codes().visit([&](const auto* codes) {
      add([codes, words = key.coding().dictionary->hashes.data()](std::size_t row) { return words[codes[row]]; });
    });
    return;
  }
  const Column& column = *key.flat();
  std::vector<std::pair<std::size_t, std::uint64_t>> nulls;
  if (column.hasNulls()) {
    const RowSet absent = ~RowSet::presentIn(column);
    nulls.reserve(absent.count());
    absent.forEach([&](std::size_t row) { nulls.emplace_back(row, hashes[row]); });
  }
  withCell(column.type(), [&]<class Cell>(Cell) {
    add([cellAt = cellsOf<Cell>(column)](std::size_t row) { return wordOf(cellAt(row)); });
  });
  for (const auto& [row, before] : nulls) hashes[row] = combined(before, kNullWord);
}

}  // namespace

void hashRows(const Chunk& keys, Hashes& hashes) {
  hashes.assign(keys.rows, 0);
  for (const Vector& key : keys.columns) addToHashes(key, hashes);
  changeEach(hashes, [](std::uint64_t hash, std::size_t /*row*/) { return mix(hash); });
}

std::uint64_t hashOfNull() { return mix(combined(0, kNullWord)); }

}  // namespace faro::detail
