#pragma once

#include "frame/physical/stream.hpp"
#include "frame/window/window_spec.hpp"

namespace faro::detail {

/// For a window whose one partition is all the rows. They must be in order, with those that tie in one partition.
NodePtr globalWindow(const Step& step, const Stream& sorted, const std::shared_ptr<const WindowSpec>& spec,
                     std::string arguments);

}  // namespace faro::detail
