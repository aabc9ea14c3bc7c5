#pragma once

#include <string>

#include "frame/csv/sample_rows.hpp"

namespace faro::detail {

/// The first rows of a file, after any byte-order mark, `sep=` line and rows that the options skip. It sets the
/// dialect's delimiter, quoting, newline and spacing to those under which the rows are most alike.
SampleRows sampleRows(const std::string& path, const CsvOptions& options, Dialect& dialect);

}  // namespace faro::detail
