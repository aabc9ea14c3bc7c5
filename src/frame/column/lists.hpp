#pragma once

#include "frame/column/copying.hpp"
#include "frame/column/row_set.hpp"

// A list's cell is a string of bytes, so every kernel that moves, hashes or sorts strings serves for lists too.
//
// It holds the elements end to end, and so two cells concatenate as their lists do. Each element is a byte that tells
// whether it is null, and then its word with the high byte first, or its text and a zero byte. Bytes 0 and 1 in a
// text are escaped. Cells therefore sort as their lists do.

namespace faro::detail {

/// The elements of a column of lists, end to end.
struct ListElements {
  ColumnPtr cells;
  RowNumbers starts;  ///< of each list, and then where the last ends

  std::size_t sizeOf(std::size_t row) const { return starts[row + 1] - starts[row]; }
};

ListElements elementsOf(const Column& lists);
/// None of them is null.
Column listsOf(const ListElements& elements);
void appendElement(Bytes& list, std::string_view text);

List listIn(std::string_view cell, Type element);
Bytes cellOfList(const List& list);

}  // namespace faro::detail
