#pragma once

#include "faro/frame/parquet_options.hpp"
#include "frame/logical/frame.hpp"

// Frames from and to Parquet. These are collective.

namespace faro::detail {

Frame parquetFrame(const std::shared_ptr<Runtime>& runtime, const Step& step, const Paths& paths);
void writeParquet(const Frame& frame, const Step& step, const std::string& path, const ParquetSaveOptions& options);

}  // namespace faro::detail
