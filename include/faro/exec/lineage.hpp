#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "faro/record/hash.hpp"

// Digests of where records come from. None depends on the number of ranks or of partitions, so that a checkpoint
// still fits when those change.

namespace faro::detail {

struct Lineage {
  std::uint64_t steps = 0;   ///< of the calls, their source lines and their arguments
  std::uint64_t inputs = 0;  ///< of the files, and of the records from memory

  Lineage followedBy(const Lineage& next) const {
    return {.steps = hashOf(std::pair(steps, next.steps)), .inputs = hashOf(std::pair(inputs, next.inputs))};
  }
};

/// Files as a job found them.
struct Listing {
  std::vector<std::string> paths;
  std::uint64_t digest = 0;
};

/// All that a job has taken in so far. A loop may use any of it, through its function's captures.
struct Intake {
  Lineage lineage;
  std::vector<Listing> listings;  ///< on the root, and only if the job keeps checkpoints
};

}  // namespace faro::detail
