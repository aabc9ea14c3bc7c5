#include "checkpoint/series.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cctype>
#include <random>

#include "checkpoint/format.hpp"
#include "core/environment.hpp"

namespace faro::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kHidden = ".partial-";
constexpr std::string_view kInside = "inside-";
constexpr std::size_t kDigestDigits = 16;

/// A name is the user's text, and must not act as a path. The digest beside it tells names apart.
std::string stemFor(const std::string& name) {
  constexpr std::size_t kMostBytes = 100;
  std::string stem = name.substr(0, kMostBytes);
  std::ranges::replace_if(stem, [](unsigned char byte) { return byte >= 0x80 || std::isalnum(byte) == 0; }, '_');
  return stem + "-";
}

/// What is there now. Another job may be changing it.
std::vector<std::string> namesIn(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator(); entry.increment(error))
    names.push_back(entry->path().filename());
  return names;
}

void createFolder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail("cannot create {} (FARO_CHECKPOINT_DIR chooses the folder): {}", folder.string(), error.message());
}

void removeFolder(const fs::path& folder) {
  std::error_code ignored;  // a later sweep will try again
  fs::remove_all(folder, ignored);
}

}  // namespace

Series::Series(const fs::path& parent, const std::string& name, const Fingerprint& fingerprint)
    : fingerprint_(fingerprint),
      stem_(stemFor(name)),
      folder_(fs::absolute(parent) /
              fmt::format("{}{:0{}x}", stem_, hashOf(std::pair(name, fingerprint)), kDigestDigits)) {
  createFolder(folder_);
  lock_.emplace(folder_ / "lock", O_RDWR | O_CREAT);
  lock(F_RDLCK, true);
  sweep();
}

Series::~Series() {
  try {
    sweep();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next job will sweep
  }
}

// On a file system without locks this always fails, and so nothing is swept.
bool Series::lock(short type, bool waits) const {
  struct flock whole{};
  whole.l_type = type;
  return fcntl(lock_->descriptor(), waits ? F_OFD_SETLKW : F_OFD_SETLK, &whole) == 0;
}

void Series::sweep() const {
  if (!lock(F_WRLCK, false)) return;
  const std::vector<std::uint64_t> stored = rounds();
  const std::string current = insideOf(stored.empty() ? 1 : stored.front() + 1).filename();
  for (const std::string& name : namesIn(folder_)) {
    if (name.starts_with(kHidden) || (name.starts_with(kInside) && name != current)) removeFolder(folder_ / name);
  }
  lock(F_RDLCK, true);
}

std::vector<std::uint64_t> Series::roundsIn(const fs::path& folder) {
  std::vector<std::uint64_t> rounds;
  for (const std::string& name : namesIn(folder)) {
    if (const std::optional<std::uint64_t> round = parseNumber(name)) rounds.push_back(*round);
  }
  std::ranges::sort(rounds, std::greater());
  return rounds;
}

fs::path Series::pathOf(std::uint64_t round) const { return folder_ / std::to_string(round); }

fs::path Series::insideOf(std::uint64_t round) const { return folder_ / fmt::format("{}{}", kInside, round); }

fs::path Series::hiddenName() const {
  std::random_device random;
  return folder_ / fmt::format("{}{:08x}{:08x}", kHidden, random(), random());
}

fs::path Series::stage() const {
  fs::path staged = hiddenName();
  createFolder(staged);
  return staged;
}

void Series::commit(const fs::path& staged, std::uint64_t round) const {
  File(staged, O_RDONLY).sync();
  if (std::rename(staged.c_str(), pathOf(round).c_str()) != 0) {
    if (errno != ENOTEMPTY && errno != EEXIST) failWithErrno("write", pathOf(round).string());
    removeFolder(staged);  // another job has stored the same
  }
  File(folder_, O_RDONLY).sync();
  for (const std::uint64_t earlier : rounds()) {
    if (earlier < round) discard(earlier);
  }
  sweep();
}

// It is renamed first, so that no job ever sees a part of it.
void Series::discard(std::uint64_t round) const {
  const fs::path hidden = hiddenName();
  if (std::rename(pathOf(round).c_str(), hidden.c_str()) == 0) removeFolder(hidden);
}

std::optional<Fingerprint> Series::nearestOther() const {
  std::optional<Fingerprint> nearest;
  for (const std::string& name : namesIn(folder_.parent_path())) {
    const fs::path other = folder_.parent_path() / name;
    if (!name.starts_with(stem_) || name.size() != stem_.size() + kDigestDigits || other == folder_) continue;
    const std::vector<std::uint64_t> stored = roundsIn(other);
    if (stored.empty()) continue;
    try {
      const Fingerprint theirs = readManifest(other / std::to_string(stored.front())).fingerprint;
      if (!nearest || fingerprint_.distanceTo(theirs) < fingerprint_.distanceTo(*nearest)) nearest = theirs;
    } catch (const Unusable&) {  // NOLINT(bugprone-empty-catch): it is not this job's
    }
  }
  return nearest;
}

}  // namespace faro::detail
