#pragma once

/// Guards the block that follows it, so that a misuse gives this one message and no errors from inside Faro.
#define FARO_EXPECT(condition, message) \
  static_assert(condition, message);    \
  if constexpr (condition)
