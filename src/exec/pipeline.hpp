#pragma once

#include <vector>

#include "faro/exec/node.hpp"

namespace faro::detail {

/// The steps that run together in one stage.
struct Pipeline {
  /// With `fills`, the stage that stores `output`. Otherwise one that reads it.
  Pipeline(Node& output, bool fills);

  std::vector<Node*> steps;   ///< each after its inputs. Those with no input are sources
  std::vector<Node*> stored;  ///< what they read of other stages' results
};

/// Each step that `last` needs, after its own inputs.
std::vector<NodePtr> planOf(const NodePtr& last);

}  // namespace faro::detail
