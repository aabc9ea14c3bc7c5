#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Names that say which process made a file, so that what a killed job left can be told from a live job's work. Locks
// cannot do that, since on many shared file systems each node sees only its own.

namespace faro::detail {

/// The same just for processes that run on one kernel and see each other's ids.
std::uint64_t hostId();

/// A new name, as in HOST-PROCESS-RANDOM.
std::string processTag();
/// Whether the process that made the tag is known to have ended. Of one on another host, nothing is known.
bool hasEnded(std::string_view tag);

}  // namespace faro::detail
