#pragma once

#include <fmt/ranges.h>

#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include "comm/mpi_session.hpp"
#include "faro/comm/comm.hpp"
#include "faro/core/printable.hpp"

namespace faro::detail {

/// A message may quote the user's data, so control characters are escaped. Line breaks stay if it `hasLines` of its
/// own, as a traceback does.
inline void printMessage(std::string_view prefix, std::string_view message, bool hasLines = false) {
  std::vector<std::string> lines;
  for (const auto line : std::views::split(message, '\n')) lines.push_back(printable(std::string_view(line)));
  fmt::print(stderr, "faro: {}{}\n", prefix, fmt::join(lines, hasLines ? "\n" : "\\n"));
}

/// Returns the job's failure, if any, once all ranks have left. Aborts the job if the others do not arrive in time.
inline std::optional<std::string> leaveJob(Comm& comm, const std::optional<std::string>& failure, int status = 0,
                                           bool hasLines = false) {
  Comm::Farewell farewell = comm.leave(failure, status);
  if (farewell.together) return std::move(farewell.failure);
  printMessage("error: ", failure.value_or(""), hasLines);
  MpiSession::abort(status != 0 ? status : 1);
}

}  // namespace faro::detail
