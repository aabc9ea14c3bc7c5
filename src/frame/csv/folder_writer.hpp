#pragma once

#include <string>

#include "faro/frame/csv_options.hpp"
#include "frame/logical/frame.hpp"

namespace faro::detail {

/// An action. Writes a part for each partition, inside `column=value` folders if the options ask for those. They must
/// name a delimiter.
void writeFolder(const Frame& frame, const Step& step, const std::string& path, const CsvSaveOptions& options);

}  // namespace faro::detail
