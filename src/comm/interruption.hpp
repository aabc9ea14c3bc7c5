#pragma once

namespace faro::detail {

/// For a host, such as Python, whose signal handlers only set a flag. Comm::poll calls it about every millisecond, and
/// an exception that it throws fails the action on every rank.
inline void (*checkForInterruption)() = nullptr;

}  // namespace faro::detail
