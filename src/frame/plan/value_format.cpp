#include <cstring>

#include "faro/record/codec.hpp"
#include "frame/plan/packing.hpp"

namespace faro::detail {
namespace {

std::size_t cellBytes(Type type) {
  return type == Type::string ? 0 : withCell(type, [](auto cell) { return sizeof cell; });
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
    RowSet there = RowSet::all(from.count);
    if (slots_[index].nullable)
      there &= RowSet::where(from.count, [nulls](std::size_t i) { return *nulls.at(i) == 0; });
    if (present != nullptr)
      there &= RowSet::where(from.count, [has = *present](std::size_t i) { return *has.at(i) != 0; });
    there.markPresent(column);
  }
}

std::vector<ColumnPtr> ValueFormat::unpack(Carrier carrier, Cells from, const Cells* present) const {
  std::vector<Column> columns;
  columns.reserve(slots_.size());
  for (const Slot& slot : slots_) columns.emplace_back(slot.type, from.count);
  Bytes fixed;
  if (carrier == Carrier::text) {
    const Cells staged{.first = fixed.reset(from.count * fixedBytes_), .stride = fixedBytes_, .count = from.count};
    std::vector<Column*> texts;
    for (Column& column : columns) {
      if (column.type() == Type::string) texts.push_back(&column);
    }
    for (std::size_t i = 0; i < from.count; ++i) {
      const bool absent = present != nullptr && *present->at(i) == 0;
      Reader in(from.text(i));
      if (fixedBytes_ > 0)
        absent ? std::memset(staged.at(i), 0, fixedBytes_)
               : std::memcpy(staged.at(i), in.take(fixedBytes_), fixedBytes_);
      for (Column* column : texts) column->push(absent ? std::string_view() : in.text());
    }
    from = staged;
  }
  unpackFixed(from, present, columns);
  return shareAll(std::move(columns));
}

}  // namespace faro::detail
