// Preloaded, it makes flock fail with the errno in LOCK_ERROR, as on a file system that has no locks.

#include <cerrno>
#include <cstdlib>

extern "C" int flock(int /*descriptor*/, int /*operation*/) {
  const char* error = std::getenv("LOCK_ERROR");
  errno = error != nullptr ? static_cast<int>(std::strtol(error, nullptr, 10)) : ENOLCK;
  return -1;
}
