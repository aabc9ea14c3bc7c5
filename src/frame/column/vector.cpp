#include "frame/column/vector.hpp"

#include "frame/column/packing.hpp"

namespace faro::detail {

Vector Vector::constant(ColumnPtr one, std::size_t size) {
  Vector vector(std::move(one));
  vector.coding_.encoding = Encoding::constant;
  vector.size_ = size;
  return vector;
}

void Vector::settle() const {
  if (!pending_) return;
  if (encoding() == Encoding::flat) {
    column_ = takeRows(*column_, *pending_);
  } else {
    codes_ = Codes::make(size_, codes_.width(),
                         [&]<class Code>(Code* to) { gatherCells(codes_.as<Code>(), *pending_, to); });
  }
  pending_.reset();
}

const Codes& Vector::codes() const {
  settle();
  return codes_;
}

const ColumnPtr& Vector::flat() const {
  settle();
  if (encoding() == Encoding::flat) return column_;
  if (!decoded_)
    decoded_ = encoding() == Encoding::constant ? repeated(type_, column_->value(0), size_) : unpack(*this);
  return decoded_;
}

RowSet Vector::present() const {
  if (!mayHaveNulls()) return RowSet::all(size_);
  if (!isCoded()) return RowSet::presentIn(*flat());
  RowSet rows = RowSet::none(0);
  codes().visit([&](const auto* from) { rows = RowSet::where(size_, [from](std::size_t i) { return from[i] != 0; }); });
  return rows;
}

std::size_t Vector::longestText() const {
  if (!hasBytes(type_)) return 0;
  if (encoding() == Encoding::dictionary) return coding_.dictionary->longestText;
  return detail::longestText(encoding() == Encoding::constant ? *column_ : *flat());
}

Vector Vector::narrowed() const { return encoding() == Encoding::flat ? pack(flat()) : *this; }

Vector Vector::slice(std::size_t first, std::size_t count) const {
  if (count == size_) return *this;
  if (encoding() == Encoding::constant) return constant(column_, count);
  if (encoding() == Encoding::flat) return sliceRows(*flat(), first, count);
  return {type_, count, codes().from(first), coding_};
}

Vector Vector::scattered(RowSpan places) const {
  if (encoding() == Encoding::constant) return *this;
  if (encoding() == Encoding::flat) return scatterRows(*flat(), places);
  const auto fill = [&]<class Code>(Code* to) { scatterCells(codes().as<Code>(), places, to); };
  return {type_, size_, Codes::make(size_, codes_.width(), fill), coding_};
}

Vector Vector::take(const Selection& rows) const {
  if (!pending_) return withPending(rows);
  RowNumbers composed(rows->size());
  gatherCells(pending_->data(), *rows, composed.data());
  return withPending(selectionOf(std::move(composed)));
}

Vector Vector::withPending(Selection rows) const {
  Vector taken = *this;
  taken.size_ = rows->size();
  taken.decoded_.reset();
  if (encoding() != Encoding::constant) taken.pending_ = std::move(rows);
  return taken;
}

}  // namespace faro::detail
