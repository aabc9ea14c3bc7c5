#include "core/file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>
#include <system_error>

#include "faro/core/error.hpp"

namespace faro::detail {

void failWithErrno(std::string_view verb, std::string_view path) {
  fail("cannot {} {}: {}", verb, path, std::generic_category().message(errno));
}

void writeToStandardOutput(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    failWithErrno("write to", "standard output");
}

File::File(const std::string& path, int flags) : name_(path) {
  constexpr mode_t kBeforeUmask = 0666;
  descriptor_ = open(path.c_str(), flags | O_CLOEXEC, kBeforeUmask);
  if (descriptor_ < 0) failWithErrno((flags & O_CREAT) != 0 ? "create" : "open", path);
}

File::~File() { close(descriptor_); }

struct stat File::status() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) failWithErrno("inspect", name_);
  return status;
}

std::size_t File::read(std::uint64_t offset, char* to, std::size_t count) const {
  std::size_t done = 0;
  while (done < count) {
    const ssize_t got = pread(descriptor_, to + done, count - done, static_cast<off_t>(offset + done));
    if (got == 0) break;
    if (got < 0 && errno != EINTR) failWithErrno("read", name_);
    if (got > 0) done += got;
  }
  return done;
}

// Files under /proc do not tell their size.
std::string File::readAll() const {
  std::string bytes;
  std::size_t done = 0;
  while (done == bytes.size()) {
    bytes.resize((2 * done) + BUFSIZ);
    done += read(done, &bytes[done], bytes.size() - done);
  }
  bytes.resize(done);
  return bytes;
}

void File::write(std::uint64_t offset, std::string_view bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t put = pwrite(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (put < 0 && errno != EINTR) failWithErrno("write", name_);
    if (put > 0) done += put;
  }
}

void File::sync() const {
  // EINVAL means that this file system has nothing to sync, as some say of folders.
  if (fsync(descriptor_) != 0 && errno != EINVAL) failWithErrno("write", name_);
}

void syncPath(const std::string& path) { File(path, O_RDONLY).sync(); }

std::string randomSuffix() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

std::string ownArguments() { return File("/proc/self/cmdline", O_RDONLY).readAll(); }

}  // namespace faro::detail
