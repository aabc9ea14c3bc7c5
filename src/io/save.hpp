#pragma once

#include <memory>
#include <string>

#include "faro/exec/node.hpp"
#include "store/staged_output.hpp"

namespace faro::detail {

/// The action behind every writer. The root calls `stage` before anything is computed, so a refusal comes at once.
/// Every rank then calls `write` with the staged path, and the root commits once all have succeeded.
void save(const NodePtr& node, const Step& step, const std::string& arguments,
          FunctionRef<std::unique_ptr<StagedOutput>()> stage, FunctionRef<void(const std::string& path)> write);

}  // namespace faro::detail
