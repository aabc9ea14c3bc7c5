#pragma once

#include "faro/core/function_ref.hpp"
#include "faro/exec/runtime.hpp"
#include "frame/parquet/plugin.hpp"
#include "store/pin.hpp"

namespace faro::detail {

/// Opens the plugin at first use. Throws if there is none.
const ParquetPlugin& parquetLibrary();

/// Counts the memory of Arrow's libraries in a budget, once, for as long as any result of this is held.
std::shared_ptr<const Pin> pinParquetLibrary(const std::shared_ptr<Runtime>& runtime);

/// Turns whatever `read` throws into an Error that starts with `where`. It must not pass rows on to other steps.
void readingParquet(FunctionRef<std::string()> where, FunctionRef<void()> read);

}  // namespace faro::detail
