#include "faro/frame/column.hpp"

#include <cstring>

#include "frame/column/copying.hpp"
#include "frame/column/decimal_cells.hpp"
#include "frame/column/lists.hpp"
#include "frame/column/row_set.hpp"

namespace faro::detail {

Column::Column(Type type, std::size_t expected) : type_(type) {
  if (expected > 0) values_.reset(expected * (type == Type::boolean ? 1 : sizeof(std::int64_t)));
  values_.clear();
  if (!hasBytes(type)) return;
  storeRaw<std::int64_t>(offsets_.reset((expected + 1) * sizeof(std::int64_t)), 0);
  offsets_.truncate(sizeof(std::int64_t));
}

Value Column::value(std::size_t row) const {
  if (isNull(row)) return {};
  if (isList(type_)) return listIn(get<std::string_view>(row), elementTypeOf(type_));
  if (isDecimal(type_)) return Decimal::of(digitsAt(*this, row), scaleOf(type_));
  switch (type_) {
    case Type::binary: return Binary{std::string(get<std::string_view>(row))};
    case Type::time: return Time{get<std::int64_t>(row)};
    case Type::nanoTimestamp: return NanoTimestamp{get<std::int64_t>(row)};
    case Type::boolean: return get<bool>(row);
    case Type::int64: return get<std::int64_t>(row);
    case Type::float64: return get<double>(row);
    case Type::string: return std::string(get<std::string_view>(row));
    case Type::date: return Date{get<std::int32_t>(row)};
    case Type::timestamp: return Timestamp{get<std::int64_t>(row)};
    case Type::interval: return Interval{get<std::int64_t>(row)};
    case Type::uint64: return unsignedValue(unsignedIn(get<std::int64_t>(row)));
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
    } else if constexpr (std::is_same_v<T, Timestamp> || std::is_same_v<T, Interval>) {
      push(held.microseconds);
    } else if constexpr (std::is_same_v<T, Time> || std::is_same_v<T, NanoTimestamp>) {
      push(held.nanoseconds);
    } else if constexpr (std::is_same_v<T, Decimal>) {
      pushDigits(*this, held.unscaled());
    } else if constexpr (std::is_same_v<T, Binary>) {
      push<std::string_view>(held.bytes);
    } else if constexpr (std::is_same_v<T, List>) {
      push(cellOfList(held).view());
    } else if constexpr (std::is_same_v<T, Unsigned>) {
      push(cellOfUnsigned(held.value));
    } else if constexpr (std::is_same_v<T, std::int64_t>) {
      push(type_ == Type::uint64 ? cellOfUnsigned(held) : held);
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

void Column::append(const Column& other) {
  const std::size_t first = size_;
  if (type_ == Type::boolean) {
    for (std::size_t row = 0; row < other.size(); ++row) push(other.get<bool>(row));
  } else if (hasBytes(type_)) {
    auto* const ends = reinterpret_cast<std::int64_t*>(offsets_.extend(other.size() * sizeof(std::int64_t)));
    vectorised([ends, theirs = other.offsets() + 1, count = other.size(), start = offsets()[first]] {
      for (std::size_t row = 0; row < count; ++row) ends[row] = start + theirs[row];
    });
    values_.append(other.text());
  } else {
    values_.append({other.cells<char>(), other.size() * cellBytes(type_)});
  }
  size_ = first + other.size();
  if (!hasNulls() && !other.hasNulls()) return;
  const std::size_t added = ((size_ + 7) / 8) - validity_.size();
  std::fill_n(validity_.extend(added), added, -1);
  if (other.hasNulls()) (~RowSet::presentIn(other)).forEach([&](std::size_t row) { setNull(first + row); });
}

void Column::clear() {
  size_ = 0;
  borrowed_ = {};
  values_.clear();
  validity_.clear();
  if (hasBytes(type_)) offsets_.truncate(sizeof(std::int64_t));
}

}  // namespace faro::detail
