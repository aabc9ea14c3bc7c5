#pragma once

#include "frame/logical/table.hpp"
#include "frame/parquet/parquet_source.hpp"

namespace faro::detail {

/// The step that reads these row groups. It first fills in the dictionaries of the request's slots, where it can.
NodePtr scanRowGroups(const std::shared_ptr<ParquetSource>& source, const ScanRequest& request,
                      std::vector<GroupSize> groups);

}  // namespace faro::detail
