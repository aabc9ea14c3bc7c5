#include "store/scratch.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <new>

#include "core/environment.hpp"
#include "faro/core/error.hpp"

namespace faro::detail {
namespace {

bool isInMemory(const std::string& folder) {
  struct statfs system{};
  return statfs(folder.c_str(), &system) == 0 && (system.f_type == TMPFS_MAGIC || system.f_type == RAMFS_MAGIC);
}

std::string chooseFolder() {
  for (const char* variable : {"SLURM_TMPDIR", "TMPDIR"}) {  // some sites make a folder for each job under the first
    if (std::string folder = environment(variable); !folder.empty() && !isInMemory(folder)) return folder;
  }
  for (const char* folder : {"/tmp", "/var/tmp"}) {
    if (!isInMemory(folder) && access(folder, W_OK) == 0) return folder;
  }
  fail(
      "the data does not fit in the memory budget, and spilling would not help: TMPDIR, /tmp and /var/tmp are in "
      "memory (tmpfs) or not writable. Set FARO_SCRATCH to a folder on a disk, or raise FARO_MEMORY");
}

}  // namespace

Scratch::Scratch(const std::string& folder) {
  const std::string chosen = folder.empty() ? chooseFolder() : folder;
  const std::string name = fmt::format("a spill file in {} (FARO_SCRATCH chooses the folder)", chosen);
  int descriptor = open(chosen.c_str(), O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0) {  // NFS and Lustre have no O_TMPFILE
    std::string path = chosen + "/.faro-XXXXXX";
    descriptor = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor < 0) failWithErrno("create", name);
    unlink(path.c_str());
  }
  file_ = std::make_unique<File>(descriptor, name);
  if (isInMemory(chosen)) {
    fmt::print(stderr, "faro: warning: {} is in memory (tmpfs), so what spills there still takes memory\n", chosen);
  }
}

std::uint64_t Scratch::write(std::string_view bytes) {
  const auto gap = std::ranges::find_if(gaps_, [&](const auto& entry) { return entry.second >= bytes.size(); });
  const std::uint64_t offset = gap == gaps_.end() ? end_ : gap->first;
  file_->write(offset, bytes);
  if (gap == gaps_.end()) {
    end_ += bytes.size();
  } else {
    auto rest = gaps_.extract(gap);
    rest.key() += bytes.size();
    rest.mapped() -= bytes.size();
    if (rest.mapped() > 0) gaps_.insert(std::move(rest));
  }
  return offset;
}

void Scratch::read(std::uint64_t offset, char* to, std::size_t count) const {
  if (file_->read(offset, to, count) != count) fail("spilled data was cut short on the scratch disk");
}

void Scratch::release(std::uint64_t offset, std::uint64_t count) noexcept {
  if (const auto after = gaps_.find(offset + count); after != gaps_.end()) count += gaps_.extract(after).mapped();
  if (const auto next = gaps_.lower_bound(offset); next != gaps_.begin()) {
    if (const auto before = std::prev(next); before->first + before->second == offset) {
      offset = before->first;
      count += gaps_.extract(before).mapped();
    }
  }
  // Where the file system cannot give the space back, later spills still reuse it.
  fallocate(file_->descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
            static_cast<off_t>(count));
  if (offset + count == end_) {
    end_ = offset;
    return;
  }
  try {
    gaps_.emplace(offset, count);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the gap just goes unused
  }
}

}  // namespace faro::detail
