#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace faro::detail {

/// Throws an Error that reads "cannot <verb> <path>: <errno's text>".
[[noreturn]] void failWithErrno(std::string_view verb, std::string_view path);

void writeToStandardOutput(std::string_view text);

/// Makes a file durable, or a folder's list of names.
void syncPath(const std::string& path);
/// Makes a file's name differ from any other job's.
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
  File(const std::string& path, int flags);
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
  /// Makes what was written durable, and reports the errors that the system had put off.
  void sync() const;

 private:
  int descriptor_;
  std::string name_;
};

}  // namespace faro::detail
