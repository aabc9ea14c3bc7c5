#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace faro::detail {

/// Throws an Error that reads "cannot <verb> <path>: <errno's text>".
[[noreturn]] void failWithErrno(std::string_view verb, std::string_view path);

void writeToStandardOutput(std::string_view text);

/// A file's status now. On NFS, `stat` may answer from a cache, and only opening a file or its folder asks the server.
/// Nothing if that fails, with the cause in errno.
std::optional<struct stat> currentStatus(const std::string& path);
/// As currentStatus, for a path whose folder has just been listed and so needs no refresh.
std::optional<struct stat> currentStatusOfListed(const std::string& path);
/// Removes a file or folder as far as it can. It is safe in a signal handler.
void removeTree(const char* path) noexcept;

/// Makes a file durable, or a folder's list of names.
void syncPath(const std::string& path);
/// 16 random hex digits, to make a file's name unique among jobs.
std::string randomSuffix();
/// This process's arguments, the program's name first, each followed by a zero byte.
std::string ownArguments();

/// In nanoseconds.
inline std::int64_t modifiedAt(const struct stat& status) {
  return (status.st_mtim.tv_sec * 1'000'000'000) + status.st_mtim.tv_nsec;
}

/// An open POSIX file. Every failure is an Error that names it.
class File {
 public:
  File(const std::string& path, int flags, mode_t mode = DEFFILEMODE);
  /// Takes over a descriptor.
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  File(const File&) = delete;
  ~File();

  int descriptor() const { return descriptor_; }
  struct stat status() const;
  /// Reads `count` bytes, or fewer at the end of the file.
  std::size_t read(std::uint64_t offset, char* to, std::size_t count) const;
  std::string readAll() const;
  void write(std::uint64_t offset, std::string_view bytes) const;
  void resize(std::uint64_t size) const;
  /// Appends all of `source` to an empty file.
  void copyFrom(const File& source) const;
  /// Drops this host's cached pages, so that the next read or write sees what the file system has.
  void forgetCachedPages() const;
  /// Starts writing dirty pages back, so that `sync` has less to wait for.
  void startSync() const;
  /// Makes what was written durable, and reports the errors that the system had put off.
  void sync() const;
  /// Throws if a sync of this file that ended with this error number, or 0, has failed.
  void checkSync(int error) const;

 private:
  int descriptor_;
  std::string name_;
};

}  // namespace faro::detail
