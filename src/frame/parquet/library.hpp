#pragma once

#include "faro/core/function_ref.hpp"
#include "faro/exec/runtime.hpp"
#include "frame/parquet/plugin.hpp"

namespace faro::detail {

/// Opens the plugin at first use. Throws if there is none.
const ParquetPlugin& parquetLibrary();

/// Opens the plugin, and counts the memory of Arrow's libraries in the job's budget.
void loadParquetLibrary(Runtime& runtime);

/// Turns whatever `read` throws into an Error that starts with `where`. It must not pass rows on to other steps.
void readingParquet(FunctionRef<std::string()> where, FunctionRef<void()> read);

}  // namespace faro::detail
