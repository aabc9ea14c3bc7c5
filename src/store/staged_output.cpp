#include "store/staged_output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <utility>
#include <vector>

#include "core/file.hpp"
#include "faro/core/error.hpp"

namespace faro::detail {
namespace {

namespace fs = std::filesystem;

fs::path hiddenBeside(const fs::path& target) {
  constexpr std::size_t kMostNameBytes = 200;
  return target.parent_path() /
         fmt::format(".{}.faro-{}", target.filename().string().substr(0, kMostNameBytes), randomSuffix());
}

void move(const fs::path& from, const fs::path& to) {
  if (std::rename(from.c_str(), to.c_str()) != 0) failWithErrno("write", to.string());
}

void copyContents(const File& from, const File& to) {
  // Some file systems share the blocks, or copy them on the server. The rest, or a failure's cause, comes by hand.
  constexpr std::size_t kStep = std::size_t{1} << 20;
  off_t done = 0;
  while (copy_file_range(from.descriptor(), &done, to.descriptor(), nullptr, kStep << 10, 0) > 0) {
  }
  std::string bytes(kStep, '\0');
  while (const std::size_t count = from.read(done, bytes.data(), kStep)) {
    to.write(std::exchange(done, done + static_cast<off_t>(count)), {bytes.data(), count});
  }
}

std::vector<fs::directory_entry> entriesOf(const fs::path& folder) { return {fs::directory_iterator(folder), {}}; }

/// A stand-in for a file or folder, as far as links allow. Throws if the real one could not follow.
void linkInto(const fs::directory_entry& entry, const fs::path& target) {
  if (fs::is_directory(entry.symlink_status()) && access(entry.path().c_str(), W_OK) != 0)
    failWithErrno("keep the folder", entry.path().string());
  std::error_code ignored;
  using enum fs::copy_options;
  fs::copy(entry, target, entry.is_symlink() ? copy_symlinks : recursive | create_hard_links | skip_symlinks, ignored);
}

void moveOver(const fs::directory_entry& entry, const fs::path& standIn) {
  std::error_code ignored;
  if (fs::is_directory(entry.symlink_status())) fs::remove_all(standIn, ignored);
  move(entry, standIn);
}

}  // namespace

StagedOutput::StagedOutput(const std::string& target, Kind kind) {
  const bool folder = kind == Kind::folder;
  if (target.empty()) fail("the output's path is empty");
  if (target.find("://") != std::string::npos)
    fail("{} is a URL, and Faro writes only to mounted file systems", target);
  std::error_code error;
  target_ = fs::weakly_canonical(fs::absolute(target), error);
  if (!target_.has_filename()) target_ = target_.parent_path();
  if (!error) fs::create_directories(target_.parent_path(), error);
  if (error) fail("cannot create {}: {}", target, error.message());
  before_ = currentVersion();
  if (!before_) return;
  if (!(folder ? fs::is_directory(target_) : fs::is_regular_file(target_)))
    fail("{} exists, and is not a {}", target, folder ? "folder" : "file");
  if (access(target_.c_str(), W_OK) != 0) failWithErrno("write", target);
  if (target_ == fs::current_path())
    fail("{} is the working directory, which cannot be replaced: name a folder inside it", target);
}

StagedOutput::StagedOutput(const std::string& file, Start start) : StagedOutput(file, Kind::file) {
  staged_ = hiddenBeside(target_);
  const File copy(staged_, O_WRONLY | O_CREAT | O_EXCL);
  if (!before_) return;
  fs::permissions(staged_, fs::status(target_).permissions());
  if (start == Start::asCopy) copyContents(File(target_, O_RDONLY), copy);
}

StagedOutput::StagedOutput(const std::string& folder, IsOurs isOurs) : StagedOutput(folder, Kind::folder) {
  isOurs_ = isOurs;
  staged_ = hiddenBeside(target_);
  if (mkdir(staged_.c_str(), ACCESSPERMS) != 0) failWithErrno("create", folder);
  if (before_) fs::permissions(staged_, fs::status(target_).permissions());
}

StagedOutput::~StagedOutput() {
  std::error_code ignored;
  if (!staged_.empty()) fs::remove_all(staged_, ignored);
}

std::optional<StagedOutput::Version> StagedOutput::currentVersion() const {
  struct stat status{};
  if (stat(target_.c_str(), &status) != 0) return std::nullopt;
  return Version{.inode = status.st_ino, .modified = S_ISDIR(status.st_mode) ? 0 : modifiedAt(status)};
}

void StagedOutput::commit() {
  syncPath(staged_);
  if (currentVersion() != before_)
    fail("{} was changed by something else while this job was writing it, and is left as it is", target_.string());
  if (before_ && isOurs_ != nullptr) {
    replaceFolder();
  } else {
    move(staged_, target_);
  }
  syncPath(target_.parent_path());
}

/// Links other people's files into the new folder or, if it `moves`, moves them there and removes all else.
void StagedOutput::carryOver(const fs::path& from, const fs::path& to, bool moves) const {
  std::error_code ignored;
  for (const fs::directory_entry& entry : entriesOf(from)) {
    const fs::path target = to / entry.path().filename();
    const bool isFolder = fs::is_directory(entry.symlink_status());
    if (!isOurs_(entry.path().filename().native(), isFolder)) {
      fs::create_directories(to);
      moves ? moveOver(entry, target) : linkInto(entry, target);
      syncPath(to);
    } else if (isFolder) {
      carryOver(entry, target, moves);
    }
    if (moves) fs::remove(entry, ignored);  // renaming a file onto another link to itself leaves both
  }
}

void StagedOutput::replaceFolder() {
  // Other people's files are linked in first, so that they are never absent. What cannot be linked moves afterwards.
  carryOver(target_, staged_, false);
  fs::path old = staged_;
  if (renameat2(AT_FDCWD, staged_.c_str(), AT_FDCWD, target_.c_str(), RENAME_EXCHANGE) != 0) {
    if (errno != EINVAL && errno != ENOSYS) failWithErrno("replace", target_.string());
    // NFS and Lustre cannot swap two names, so the old folder steps aside for a moment.
    old += "-old";
    move(target_, old);
    if (std::rename(staged_.c_str(), target_.c_str()) != 0) {
      const int cause = errno;
      move(old, target_);
      errno = cause;
      failWithErrno("replace", target_.string());
    }
  }
  staged_.clear();
  syncPath(target_.parent_path());
  carryOver(old, target_, true);
  std::error_code ignored;
  fs::remove(old, ignored);
}

}  // namespace faro::detail
