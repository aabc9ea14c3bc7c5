#include <cstring>

#include "faro/record/codec.hpp"
#include "frame/expr/kernels.hpp"
#include "frame/plan/packing.hpp"

namespace faro::detail {
namespace {

std::size_t cellBytes(Type type) {
  return type == Type::string ? 0 : withCell(type, [](auto cell) { return sizeof cell; });
}

/// Those whose byte is not 0, or all if there are no bytes.
RowSet rowsMarkedIn(const Cells* marks, std::size_t rows) {
  if (marks == nullptr) return RowSet::all(rows);
  return RowSet::where(rows, [bytes = *marks](std::size_t i) { return *bytes.at(i) != 0; });
}

}  // namespace

ValueFormat::ValueFormat(std::vector<Slot> slots) : slots_(std::move(slots)) {
  for (const Slot& slot : slots_) {
    fixedBytes_ += cellBytes(slot.type) + (slot.nullable ? 1 : 0);
    hasText_ |= slot.type == Type::string;
  }
}

Carrier ValueFormat::carrier() const {
  if (hasText_ || fixedBytes_ > sizeof(PackedWords<16>)) return Carrier::text;
  if (fixedBytes_ > sizeof(PackedWords<8>)) return Carrier::sixteenWords;
  if (fixedBytes_ > sizeof(PackedWords<3>)) return Carrier::eightWords;
  return fixedBytes_ > sizeof(std::int64_t) ? Carrier::threeWords : Carrier::word;
}

void ValueFormat::packFixed(std::span<const ColumnPtr> columns, std::size_t first, Cells to) const {
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    const Column& column = *columns[index];
    if (slots_[index].nullable) {
      for (std::size_t i = 0; i < to.count; ++i) *to.at(i) = column.isNull(first + i) ? 1 : 0;
      ++to.first;
    }
    withCell(column.type(), [&, to]<class Cell>(Cell) {
      if constexpr (std::is_same_v<Cell, bool>) {
        for (std::size_t i = 0; i < to.count; ++i) storeRaw(to.at(i), column.get<bool>(first + i));
      } else if constexpr (!std::is_same_v<Cell, std::string_view>) {
        const Cells local = to;  // which the stores below cannot alias
        const Cell* from = column.cells<Cell>() + first;
#pragma GCC unroll 4
        for (std::size_t i = 0; i < local.count; ++i) storeRaw(local.at(i), from[i]);
      }
    });
    to.first += cellBytes(column.type());
  }
}

void ValueFormat::pack(std::span<const ColumnPtr> columns, std::size_t first, Carrier carrier, Cells to) const {
  if (carrier != Carrier::text) {
    packFixed(columns, first, to);
    return;
  }
  Bytes fixed;
  const Cells staged{.first = fixed.reset(to.count * fixedBytes_), .stride = fixedBytes_, .count = to.count};
  packFixed(columns, first, staged);
  std::vector<const Column*> texts;
  for (const ColumnPtr& column : columns) {
    if (column->type() == Type::string) texts.push_back(column.get());
  }
  Bytes row;
  for (std::size_t i = 0; i < to.count; ++i) {
    std::string_view bytes(staged.at(i), fixedBytes_);
    if (hasText_) {
      row.clear();
      row.append(bytes);
      for (const Column* column : texts) writeText(row, column->get<std::string_view>(first + i), true);
      bytes = row.view();
    }
    refill(to.text(i), bytes, true);
  }
}

void ValueFormat::unpackFixed(Cells from, const Cells* present, std::vector<Column>& columns) const {
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    Column& column = columns[index];
    const Cells nulls = from;
    if (slots_[index].nullable) ++from.first;
    withCell(column.type(), [&]<class Cell>(Cell) {
      if constexpr (!std::is_same_v<Cell, std::string_view>)
        column.fill<Cell>(from.count, [from](std::size_t i) { return loadRaw<Cell>(from.at(i)); });
    });
    from.first += cellBytes(column.type());
    if (!slots_[index].nullable && present == nullptr) continue;
    RowSet there = rowsMarkedIn(present, from.count);
    if (slots_[index].nullable) there &= ~rowsMarkedIn(&nulls, from.count);
    there.markPresent(column);
  }
}

std::vector<ColumnPtr> ValueFormat::unpack(Carrier carrier, Cells from, const Cells* present) const {
  std::vector<Column> columns;
  columns.reserve(slots_.size());
  for (const Slot& slot : slots_) columns.emplace_back(slot.type);
  Bytes fixed;
  if (carrier == Carrier::text) {
    const Cells staged{.first = fixed.reset(from.count * fixedBytes_), .stride = fixedBytes_, .count = from.count};
    const RowSet there = rowsMarkedIn(present, from.count);
    if (!fixed.empty() && !there.isAll()) std::memset(fixed.data(), 0, fixed.size());
    std::vector<Reader> readers(from.count);
    there.forEach([from, staged, in = readers.data()](std::size_t i) {
      in[i] = Reader(from.text(i));
      copyBytes(staged.at(i), {in[i].take(staged.stride), staged.stride});
    });
    for (Column& column : columns) {
      if (column.type() != Type::string) continue;
      writeActiveTexts(column, from.count, there,
                       [in = readers.data()](std::size_t i, Bytes& text) { text.append(in[i].text()); });
    }
    from = staged;
  }
  unpackFixed(from, present, columns);
  return shareAll(std::move(columns));
}

}  // namespace faro::detail
