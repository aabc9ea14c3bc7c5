#include "core/file.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <random>
#include <system_error>
#include <utility>

#include "faro/core/bytes.hpp"
#include "faro/core/error.hpp"

namespace faro::detail {
namespace {

/// While one lives, this thread's writes past `ulimit -f` fail with EFBIG, where SIGXFSZ would end the process with no
/// message. The program's own writes keep the usual behaviour.
class SizeLimitAsError {
 public:
  SizeLimitAsError() {
    [[maybe_unused]] static const bool listens = listen();
    isWriting = 1;
  }
  SizeLimitAsError(const SizeLimitAsError&) = delete;
  ~SizeLimitAsError() { isWriting = 0; }

 private:
  static bool listen() {
    struct sigaction action{};
    if (sigaction(SIGXFSZ, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return false;
    action.sa_handler = [](int number) {
      if (isWriting != 0) return;
      std::signal(number, SIG_DFL);
      std::raise(number);
    };
    return sigaction(SIGXFSZ, &action, nullptr) == 0;
  }

  static inline thread_local volatile std::sig_atomic_t isWriting = 0;
};

void removeEntry(int parent, const char* name) noexcept {
  if (unlinkat(parent, name, 0) == 0 || (errno != EISDIR && errno != EPERM)) return;
  const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (folder < 0) return;
  fchmod(folder, S_IRWXU);
  alignas(dirent64) std::array<char, 4096> entries;
  for (ssize_t size = 0; (size = getdents64(folder, entries.data(), entries.size())) > 0;) {
    for (ssize_t at = 0; at < size;) {
      const char* entry = &entries[at];
      const char* child = entry + offsetof(dirent64, d_name);
      if (child != std::string_view(".") && child != std::string_view("..")) removeEntry(folder, child);
      at += loadRaw<decltype(dirent64::d_reclen)>(entry + offsetof(dirent64, d_reclen));
    }
  }
  close(folder);
  unlinkat(parent, name, AT_REMOVEDIR);
}

}  // namespace

void failWithErrno(std::string_view verb, std::string_view path) {
  fail("cannot {} {}: {}", verb, path, std::generic_category().message(errno));
}

void writeToStandardOutput(std::string_view text) {
  const SizeLimitAsError writing;
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    failWithErrno("write to", "standard output");
}

File::File(const std::string& path, int flags, mode_t mode) : name_(path) {
  descriptor_ = open(path.c_str(), flags | O_CLOEXEC, mode);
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
  const SizeLimitAsError writing;
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t put = pwrite(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (put < 0 && errno != EINTR) failWithErrno("write", name_);
    if (put > 0) done += put;
  }
}

void File::resize(std::uint64_t size) const {
  const SizeLimitAsError writing;
  if (ftruncate(descriptor_, static_cast<off_t>(size)) != 0) failWithErrno("write", name_);
}

void File::copyFrom(const File& source) const {
  // copy_file_range lets some file systems share blocks, or copy on the server. Whatever it leaves is copied by read
  // and write, which also report the cause of a failure.
  constexpr std::size_t kStep = std::size_t{1} << 20;
  off_t done = 0;
  for (const SizeLimitAsError writing;
       copy_file_range(source.descriptor_, &done, descriptor_, nullptr, kStep << 10, 0) > 0;) {
  }
  std::string bytes(kStep, '\0');
  while (const std::size_t count = source.read(done, bytes.data(), kStep))
    write(std::exchange(done, done + static_cast<off_t>(count)), {bytes.data(), count});
}

void File::forgetCachedPages() const { posix_fadvise(descriptor_, 0, 0, POSIX_FADV_DONTNEED); }

// It is only a hint, and `sync` reports any failure.
void File::startSync() const { sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE); }

void File::sync() const { checkSync(fsync(descriptor_) == 0 ? 0 : errno); }

void File::checkSync(int error) const {
  // EINVAL means that this file system has nothing to sync, as some say of folders.
  if (error == 0 || error == EINVAL) return;
  errno = error;
  failWithErrno("write", name_);
}

std::optional<struct stat> currentStatus(const std::string& path) {
  currentStatusOfListed(std::filesystem::path(path).parent_path() / ".");
  return currentStatusOfListed(path);
}

std::optional<struct stat> currentStatusOfListed(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) return status;  // opening a pipe could disturb it
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return errno == ENOENT || errno == ESTALE ? std::nullopt : std::optional(status);
  const File file(descriptor, path);
  return fstat(descriptor, &status) == 0 ? std::optional(status)
                                         : std::nullopt;  // another client may just have removed it
}

void removeTree(const char* path) noexcept { removeEntry(AT_FDCWD, path); }

void syncPath(const std::string& path) { File(path, O_RDONLY).sync(); }

std::string randomSuffix() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

std::string ownArguments() { return File("/proc/self/cmdline", O_RDONLY).readAll(); }

}  // namespace faro::detail
