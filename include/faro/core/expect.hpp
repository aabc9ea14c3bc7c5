#pragma once

namespace faro::detail {

/// Hides where a value came from. GCC would otherwise explain a failed assertion, for a page or more.
consteval bool plainBool(bool value) { return value; }

}  // namespace faro::detail

/// Guards the block that follows it, so that a misuse gives this one message and no errors from inside Faro.
#define FARO_EXPECT(condition, message)                         \
  static_assert(::faro::detail::plainBool(condition), message); \
  if constexpr (condition)
