#include "frame/column/cell_words.hpp"

#include "frame/column/row_set.hpp"

namespace faro::detail {

CellWords wordsOf(const Column& column) {
  CellWords words(column.size());
  withCell(column.type(), [&]<class Cell>(Cell) {
    if constexpr (std::is_arithmetic_v<Cell>) {
      vectorised([to = std::span(words), cellAt = cellsOf<Cell>(column)] {
        for (std::size_t row = 0; row < to.size(); ++row) to[row] = toWord(cellAt(row));
      });
    }
  });
  return words;
}

Column columnOfWords(Type type, std::span<const std::uint64_t> words) {
  Column column(type);
  withCell(type, [&]<class Cell>(Cell) {
    if constexpr (std::is_arithmetic_v<Cell>)
      column.fill<Cell>(words.size(), [words](std::size_t row) { return fromWord<Cell>(words[row]); });
  });
  return column;
}

}  // namespace faro::detail
