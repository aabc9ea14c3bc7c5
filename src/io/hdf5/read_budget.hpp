#pragma once

#include <cstdint>
#include <vector>

#include "io/hdf5/column_reader.hpp"
#include "store/reservation.hpp"

namespace faro::detail::hdf5 {

/// Checks the sources of the columns' rows [begin, end), and shares out the memory for reading them side by side.
///
/// A filtered chunk can only be unpacked whole. If one for each column fits in the budget, each column keeps its own.
/// Otherwise a column keeps a slice of its chunk, and unpacks the chunk again for the next. It throws if even that does
/// not fit.
ColumnMemory shareMemory(std::vector<ColumnReader>& columns, std::uint64_t begin, std::uint64_t end,
                         std::size_t workBytes, Reservation& reservation);

}  // namespace faro::detail::hdf5
