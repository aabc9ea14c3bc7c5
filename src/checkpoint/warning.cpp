#include "checkpoint/warning.hpp"

#include <csignal>

#include "faro/checkpoint/checkpoint.hpp"

namespace faro::detail {
namespace {

volatile std::sig_atomic_t warned = 0;

}  // namespace

void stopIfWarned(Runtime& runtime, const Step& step, const std::string& place) {
  bool stops = false;
  runtime.act(step, "the warning", [&] { stops = runtime.comm().agree("a warning signal", warned) != 0; });
  if (!stops) return;
  warned = 0;
  throw Stopped(fmt::format(
      "stopped by a warning signal after {}; a requeue, or a run with FARO_RESUME=1, goes on from there", place));
}

void listenForWarning() {
  struct sigaction action{};
  if (sigaction(SIGUSR1, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return;
  action.sa_handler = [](int /*signal*/) { warned = 1; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGUSR1, &action, nullptr);
}

}  // namespace faro::detail
