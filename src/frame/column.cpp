#include "faro/frame/column.hpp"

#include <array>
#include <cstring>

#include "frame/row_set.hpp"

namespace faro::detail {

Column::Column(Type type, std::size_t expected) : type_(type) {
  if (expected > 0) values_.reset(expected * (type == Type::boolean ? 1 : sizeof(std::int64_t)));
  values_.clear();
  if (type != Type::string) return;
  storeRaw<std::int64_t>(offsets_.reset((expected + 1) * sizeof(std::int64_t)), 0);
  offsets_.truncate(sizeof(std::int64_t));
}

Value Column::value(std::size_t row) const {
  if (isNull(row)) return {};
  switch (type_) {
    case Type::boolean: return get<bool>(row);
    case Type::int64: return get<std::int64_t>(row);
    case Type::float64: return get<double>(row);
    case Type::string: return std::string(get<std::string_view>(row));
    case Type::date: return Date{get<std::int32_t>(row)};
    case Type::timestamp: return Timestamp{get<std::int64_t>(row)};
  }
  return {};
}

void Column::pushNull() {
  withCell(type_, [&](auto zero) { push(zero); });
  setNull(size_ - 1);
}

void Column::pushValue(const Value& value) {
  const auto pushHeld = [&]<class T>(const T& held) {
    if constexpr (std::is_same_v<T, std::monostate>) {
      pushNull();
    } else if constexpr (std::is_same_v<T, Date>) {
      push(held.days);
    } else if constexpr (std::is_same_v<T, Timestamp>) {
      push(held.microseconds);
    } else {
      push<std::conditional_t<std::is_same_v<T, std::string>, std::string_view, T>>(held);
    }
  };
  std::visit(pushHeld, value);
}

void Column::setNull(std::size_t row) {
  if (!hasNulls()) std::memset(validity_.reset((size_ + 7) / 8), -1, (size_ + 7) / 8);
  validity_.data()[row / 8] &= static_cast<char>(~(1 << (row % 8)));
}

void Column::setValidity(std::string_view bits) {
  validity_.clear();
  validity_.append(bits);
  if (size_ % 8 != 0) validity_.data()[size_ / 8] |= static_cast<char>(0xff << (size_ % 8));  // as `push` expects
}

void Column::setBooleans(std::size_t count, std::string_view bits) {
  size_ = count;
  values_.append(bits);
}

std::vector<ColumnPtr> shareAll(std::vector<Column> columns) {
  std::vector<ColumnPtr> shared;
  shared.reserve(columns.size());
  for (Column& column : columns) shared.push_back(share(std::move(column)));
  return shared;
}

std::vector<std::uint32_t> rowsWhere(const Column& holds) {
  struct SetBits {
    std::array<std::uint32_t, 8> places{};
    std::uint32_t count = 0;
  };
  static constexpr std::array<SetBits, 256> kSetBits = [] {
    std::array<SetBits, 256> table;
    for (std::uint32_t byte = 0; byte < table.size(); ++byte) {
      for (std::uint32_t bit = 0; bit < 8; ++bit) {
        if ((byte >> bit & 1) != 0) table[byte].places[table[byte].count++] = bit;
      }
    }
    return table;
  }();
  const std::span bytes(holds.cells<const std::uint8_t>(), (holds.size() + 7) / 8);
  std::vector<std::uint32_t> rows(8 * bytes.size());
  std::size_t count = 0;
  for (std::uint32_t first = 0; const std::uint8_t byte : bytes) {
    const SetBits set = kSetBits[byte];
    for (std::size_t i = 0; i < set.places.size(); ++i) rows[count + i] = first + set.places[i];
    count += set.count;
    first += 8;
  }
  rows.resize(count);
  return rows;
}

ColumnPtr takeRows(const Column& column, std::span<const std::uint32_t> rows) {
  Column taken(column.type());
  withCell(column.type(), [&]<class Cell>(Cell) {
    taken.fill<Cell>(rows.size(), [from = cellsOf<Cell>(column), rows](std::size_t i) { return from(rows[i]); });
  });
  if (column.hasNulls())
    RowSet::where(rows.size(), [&](std::size_t i) { return !column.isNull(rows[i]); }).markPresent(taken);
  return share(std::move(taken));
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

Chunk Chunk::take(std::span<const std::uint32_t> chosen) const {
  Chunk taken(chosen.size(), columns);
  for (ColumnPtr& column : taken.columns) {
    if (column) column = takeRows(*column, chosen);
  }
  return taken;
}

std::size_t rowsInChunks(Batch batch) {
  std::size_t rows = 0;
  for (const Chunk& chunk : batch.as<Chunk>()) rows += chunk.rows;
  return rows;
}

}  // namespace faro::detail
