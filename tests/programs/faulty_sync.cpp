// Preloaded, it spoils the syncing of files in the way that SYNC_FAULT names. With "failed", each request for an
// asynchronous sync ends in an I/O error. With "refused", none is accepted, and each plain sync is logged instead.

#include <aio.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

extern "C" int aio_fsync(int /*operation*/, aiocb* /*request*/) noexcept {
  const char* const fault = std::getenv("SYNC_FAULT");
  errno = EAGAIN;
  return fault != nullptr && std::string_view(fault) == "failed" ? 0 : -1;
}

extern "C" int aio_error(const aiocb* /*request*/) noexcept { return EIO; }

extern "C" int fsync(int descriptor) {
  const std::filesystem::path path = std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor));
  std::ofstream("synced.log", std::ios::app) << path.string() << '\n';
  return 0;
}
