#pragma once

#include <span>

#include "io/hdf5/table.hpp"

namespace faro::detail::hdf5 {

/// For columns that all come from this dataset.
void findStoredForms(hid_t dataset, std::span<TableColumn> columns);

}  // namespace faro::detail::hdf5
