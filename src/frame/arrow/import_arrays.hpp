#pragma once

#include "faro/frame/arrow_abi.hpp"
#include "frame/arrow/cell_formats.hpp"

namespace faro::detail {

/// The rows from `first` on of a record batch's column, which is at `path` among its structs. It borrows the array's
/// buffers where their layout is its own.
ColumnPtr importCells(const ArrowSchema& schema, const ArrowArray& batch, std::span<const std::size_t> path,
                      std::size_t first, std::size_t count);

}  // namespace faro::detail
