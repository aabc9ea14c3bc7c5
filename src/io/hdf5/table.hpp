#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "io/hdf5/files.hpp"

// A table is a compound dataset, or a group of datasets of equal length. One that Faro wrote lists its columns and
// their types in the group's attributes, and marks its nulls in boolean datasets.

namespace faro::detail::hdf5 {

struct TableColumn {
  std::string name;
  std::string type;  ///< as frames name it
  std::string dataset;
  std::string field{};
  bool rowIsCompound = false;  ///< and not an array of them
  std::size_t width = 0;       ///< of the array that it is one element of, if it is
  std::size_t element = 0;
  std::string nulls{};    ///< a dataset, if there is one
  bool hasFills = false;  ///< netCDF's marks for missing values, which are read as NaN

  bool nullable() const { return hasFills || !nulls.empty(); }
};

struct Table {
  std::vector<TableColumn> columns;
  bool isContiguous = true;
};

/// The name of a group may end in `/{a,b}`, to take only those of its datasets.
Table describeTable(OpenFile& file, const std::string& name);

/// Throws if the group has a table.
void checkNoTable(hid_t file, const std::string& group);
/// Makes the group, removes any table that it has, and lists the new one's columns.
void startTable(hid_t file, const std::string& group, const std::vector<TableColumn>& columns);

}  // namespace faro::detail::hdf5
