#pragma once

#include <cstdint>
#include <string>

// SIGINT, SIGTERM and SIGHUP end a process without running its destructors. While there is unfinished output, a handler
// removes that, and then lets the signal take its course. A signal that the program handles or ignores is left alone.

namespace faro::detail {

/// What to do about a path if a signal ends the process while this lives. The latest is dealt with first.
class SignalCleanup {
 public:
  enum class Action : std::uint8_t {
    removeTree,
    removeIfEmpty,
    /// Another rank removes it. mpirun kills all ranks once one has ended, so this one gives it a moment.
    awaitRemoval,
  };

  SignalCleanup(std::string path, Action action);
  SignalCleanup(const SignalCleanup&) = delete;
  ~SignalCleanup();

 private:
  friend class DeferredSignals;

  static void onSignal(int number);
  void run() const;

  std::string path_;
  Action action_;
  SignalCleanup* earlier_ = nullptr;
};

/// While it lives, those signals wait.
class DeferredSignals {
 public:
  DeferredSignals();
  DeferredSignals(const DeferredSignals&) = delete;
  ~DeferredSignals();
};

}  // namespace faro::detail
