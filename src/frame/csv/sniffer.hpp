#pragma once

#include <string>

#include "frame/csv/dialect.hpp"

namespace faro::detail {

/// Looks at the start of a file.
Dialect sniffDialect(const std::string& path, const CsvOptions& options);

}  // namespace faro::detail
