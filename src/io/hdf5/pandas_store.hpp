#pragma once

#include "io/hdf5/table.hpp"

// What pandas' `to_hdf` writes. Its default ("fixed") layout has an N x k dataset for the columns of each type, and
// lists their names beside it:
//
//     axis0: a b c        block0_items: a c      block1_items: b
//     axis1: the index    block0_values: N x 2   block1_values: N x 1
//
// Whatever pandas pickles stays unread, since a pickle is a program.

namespace faro::detail::hdf5 {

bool isPandasStore(hid_t file, const std::string& group);
/// The index, and then the columns in their order.
std::vector<TableColumn> columnsOfPandas(OpenFile& file, const std::string& group);
[[noreturn]] void failPandasTableLayout();

}  // namespace faro::detail::hdf5
