#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>

namespace faro {

/// Everything Faro throws. An action throws it on every rank, with the same message.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The exit status of a job that stopped early and should run again. It is EX_TEMPFAIL.
inline constexpr int kRequeueStatus = 75;

/// Thrown on every rank, once a checkpoint is safely stored, if any rank has had SIGUSR1. It is not an Error, so that
/// a handler for those lets it pass to faro::run.
class Stopped : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

[[noreturn]] void throwFormatted(fmt::string_view format, fmt::format_args args);

template <class Format>
fmt::string_view patternOf(const Format& format) {
#if FMT_VERSION >= 100000
  return format.get();
#else
  return format;
#endif
}

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {  // NOLINT(*-std-forward)
  throwFormatted(patternOf(format), fmt::make_format_args(args...));
}

/// Runs `body`, and puts `where` before the message of an Error that it throws.
template <class Body>
void withContext(const std::string& where, const Body& body) {
  try {
    body();
  } catch (const Error& error) {
    fail("{}: {}", where, error.what());
  }
}

/// The message of the exception that is being handled, whatever its type.
std::string currentExceptionText();

}  // namespace detail
}  // namespace faro
