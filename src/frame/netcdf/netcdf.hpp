#pragma once

#include "faro/frame/netcdf_options.hpp"
#include "frame/logical/frame.hpp"

// Frames from and to netCDF grids. Both calls are collective.

namespace faro::detail {

Frame netcdfFrame(const std::shared_ptr<Runtime>& runtime, const Step& step, const Paths& paths, const Names& variables,
                  const NetcdfOptions& options);
void writeNetcdf(const Frame& frame, const Step& step, const std::string& file, const Names& dimensions,
                 const NetcdfSaveOptions& options);

}  // namespace faro::detail
