#include "frame/column/copying.hpp"

#include <numeric>

#include "frame/column/row_set.hpp"

namespace faro::detail {

ColumnPtr takeRows(const Column& column, RowSpan rows) {
  Column taken(column.type());
  withCell(column.type(), [&]<class Cell>(Cell) {
    if constexpr (std::is_same_v<Cell, bool> || std::is_same_v<Cell, std::string_view>) {
      taken.fill<Cell>(rows.size(), [from = cellsOf<Cell>(column), rows](std::size_t i) { return from(rows[i]); });
    } else {
      gatherCells(column.cells<Cell>(), rows, taken.allocate<Cell>(rows.size()));
    }
  });
  if (column.hasNulls()) RowSet::ofBitsAt(column.validity(), rows).markPresent(taken);
  return share(std::move(taken));
}

ColumnPtr scatterRows(const Column& column, RowSpan places) {
  Column out(column.type());
  withCell(column.type(), [&]<class Cell>(Cell) {
    const auto cellAt = cellsOf<Cell>(column);
    if constexpr (std::is_same_v<Cell, std::string_view>) {
      std::vector<std::size_t> sizes(places.size());
      for (std::size_t row = 0; row < places.size(); ++row) sizes[places[row]] = cellAt(row).size();
      out.fillText(places.size(), column.text().size(),
                   [sizes = sizes.data()](std::size_t row, char* /*to*/) { return sizes[row]; });
      char* const text = out.cells<char>();
      const std::int64_t* const starts = out.offsets();
      for (std::size_t row = 0; row < places.size(); ++row) copyBytes(text + starts[places[row]], cellAt(row));
    } else if constexpr (std::is_same_v<Cell, bool>) {
      RowSet holds = RowSet::all(places.size());
      (~RowSet::trueIn(column)).forEach([&](std::size_t row) { holds.remove(places[row]); });
      out = holds.toColumn();
    } else {
      scatterCells(column.cells<Cell>(), places, out.allocate<Cell>(places.size()));
    }
  });
  if (column.hasNulls()) {
    RowSet present = RowSet::all(places.size());
    (~RowSet::presentIn(column)).forEach([&](std::size_t row) { present.remove(places[row]); });
    present.markPresent(out);
  }
  return share(std::move(out));
}

ColumnPtr sliceRows(const Column& column, std::size_t first, std::size_t count) {
  Column part(column.type());
  withCell(column.type(), [&]<class Cell>(Cell) {
    if constexpr (std::is_same_v<Cell, std::string_view>) {
      const std::int64_t* const offsets = column.offsets() + first;
      std::int64_t* const ends = part.borrowText(count, column.text().substr(offsets[0], offsets[count] - offsets[0]));
      vectorised([=, start = offsets[0]] {
        for (std::size_t row = 0; row < count; ++row) ends[row] = offsets[row + 1] - start;
      });
    } else if constexpr (std::is_same_v<Cell, bool>) {
      part.fill<bool>(count, [from = cellsOf<bool>(column), first](std::size_t row) { return from(first + row); });
    } else {
      part.borrow<Cell>({column.cells<Cell>() + first, count});
    }
  });
  if (column.hasNulls()) RowSet::presentIn(column, first, count).markPresent(part);
  return share(std::move(part));
}

ColumnPtr spreadOut(ColumnPtr values, const RowSet& present, std::size_t rows) {
  if (values->size() == rows) return values;
  Column spread(values->type());
  withCell(spread.type(), [&]<class Cell>(Cell) {
    const auto cellAt = cellsOf<Cell>(*values);
    std::size_t next = 0;
    if constexpr (std::is_same_v<Cell, std::string_view>) {
      // The text stays as it is, and a null ends where the string before it does.
      std::int64_t* const ends = spread.borrowText(rows, values->text());
      for (std::size_t row = 0; row < rows; ++row) ends[row] = values->offsets()[next += std::size_t{present.has(row)}];
      spread.copyBorrowed();
    } else if constexpr (std::is_same_v<Cell, bool>) {
      RowSet holds = present;
      present.forEach([&](std::size_t row) {
        if (!cellAt(next++)) holds.remove(row);
      });
      spread = holds.toColumn();
    } else {
      Cell* const to = spread.allocate<Cell>(rows);
      std::fill_n(to, rows, Cell());
      present.forEach([&next, to, cellAt](std::size_t row) { to[row] = cellAt(next++); });
    }
  });
  present.markPresent(spread);
  return share(std::move(spread));
}

ColumnPtr repeated(Type type, const Value& value, std::size_t count) {
  Column one(type);
  one.pushValue(value);
  Column all(type);
  withCell(type, [&]<class Cell>(Cell) {
    all.fill<Cell>(count, [cell = cellsOf<Cell>(one)(0)](std::size_t /*row*/) { return cell; });
  });
  if (one.hasNulls()) RowSet::none(count).markPresent(all);
  return share(std::move(all));
}

}  // namespace faro::detail
