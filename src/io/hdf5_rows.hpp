#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/hdf5/column_writer.hpp"
#include "io/hdf5_columns.hpp"

namespace faro::detail {

/// Collective. Makes the columns' datasets in the file, and fills them with the source's records.
void writeRows(Node& source, const Step& step, const std::string& path, std::vector<hdf5::ColumnWriter> columns,
               const std::vector<Shape>& shapes, const Hdf5SaveOptions& options, const FramedRows* framed);

}  // namespace faro::detail
