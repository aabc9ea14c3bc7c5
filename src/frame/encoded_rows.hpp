#pragma once

#include "frame/physical/stream.hpp"
#include "io/hdf5_columns.hpp"

// A frame's rows as the records that HDF5's writers take.

namespace faro::detail {

/// Of a column's cells in the file: the numbers that it was read from, if it is unchanged.
Shape storedShapeOf(const Slot& slot);
void encodeCell(const Column& column, std::size_t row, const Slot& slot, Bytes& out);
/// A step whose records are each the encoding of a row. A mark follows each cell of a column that is nullable. `size`
/// is for a caller that knows the partitions' sizes.
NodePtr encodedRows(const Step& step, const NodePtr& chunks, const Slots& slots, decltype(Recipe::size) size = {});

}  // namespace faro::detail
