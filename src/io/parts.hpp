#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "io/streams.hpp"
#include "store/staged_output.hpp"

// Folders with a file for each partition, as Spark writes them.

namespace faro::detail {

/// As in part-00012.csv.gz.
std::string partName(int partition, std::string_view extension, Compression compression);

/// Stages a folder that has its _SUCCESS. Replacing one removes only the kinds of files that Faro writes.
std::unique_ptr<StagedOutput> stageParts(const std::string& folder, bool overwrite);

/// Gives the output back, or throws if its target exists and may not be overwritten.
std::unique_ptr<StagedOutput> refusingToReplace(std::unique_ptr<StagedOutput> output, const std::string& path,
                                                bool overwrite);

}  // namespace faro::detail
