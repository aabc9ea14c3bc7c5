#include "checkpoint/series.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cctype>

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

std::string nameOf(Entry entry) { return fmt::format("{}-{}", entry.round, entry.variant); }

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
  hasLocks_ = lock(F_RDLCK, true);
  sweep();
}

Series::~Series() {
  try {
    sweep();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next job will sweep
  }
}

bool Series::lock(short type, bool waits) const {
  struct flock whole{};
  whole.l_type = type;
  return fcntl(lock_->descriptor(), waits ? F_OFD_SETLKW : F_OFD_SETLK, &whole) == 0;
}

void Series::sweep() const {
  if (!lock(F_WRLCK, false)) return;
  const std::vector<Entry> stored = entries();
  for (const std::string& name : namesIn(folder_)) {
    const bool isSpent = name.starts_with(kInside) && !stored.empty() &&
                         parseNumber(name.substr(kInside.size())) <= stored.front().round;
    if (isSpent || name.starts_with(kHidden)) removeFolder(folder_ / name);
  }
  lock(F_RDLCK, true);
}

std::vector<Entry> Series::entriesIn(const fs::path& folder) {
  std::vector<Entry> entries;
  for (const std::string& name : namesIn(folder)) {
    const std::size_t dash = name.find('-');
    const std::optional<std::uint64_t> round = parseNumber(name.substr(0, dash));
    const std::optional<std::uint64_t> variant = parseNumber(name.substr(dash + 1));
    if (round && variant && name == nameOf({*round, *variant}))
      entries.push_back({.round = *round, .variant = *variant});
  }
  std::ranges::sort(entries, std::greater());
  return entries;
}

fs::path Series::pathOf(Entry entry) const { return folder_ / nameOf(entry); }

fs::path Series::insideOf(std::uint64_t round) const { return folder_ / fmt::format("{}{}", kInside, round); }

fs::path Series::hiddenName() const { return folder_ / fmt::format("{}{}", kHidden, randomSuffix()); }

fs::path Series::stage() const {
  fs::path staged = hiddenName();
  createFolder(staged);
  return staged;
}

void Series::commit(const fs::path& staged, Entry entry) const {
  syncPath(staged);
  if (std::rename(staged.c_str(), pathOf(entry).c_str()) != 0) {
    if (errno != ENOTEMPTY && errno != EEXIST) failWithErrno("write", pathOf(entry).string());
    removeFolder(staged);  // another job has stored the same
  }
  syncPath(folder_);
  hasLocks_ ? sweep() : removeFolder(insideOf(entry.round));
}

// It is renamed first, so that no job ever sees a part of it.
void Series::discard(Entry entry) const {
  const fs::path hidden = hiddenName();
  if (std::rename(pathOf(entry).c_str(), hidden.c_str()) == 0) removeFolder(hidden);
}

std::optional<Fingerprint> Series::nearestOther(const std::set<fs::path>& excluded) const {
  std::optional<Fingerprint> nearest;
  for (const std::string& name : namesIn(folder_.parent_path())) {
    const fs::path other = folder_.parent_path() / name;
    if (!name.starts_with(stem_) || name.size() != stem_.size() + kDigestDigits || excluded.contains(other)) continue;
    const std::vector<Entry> stored = entriesIn(other);
    if (stored.empty()) continue;
    try {
      const Fingerprint theirs = readManifest(other / nameOf(stored.front())).fingerprint;
      if (!nearest || fingerprint_.distanceTo(theirs) < fingerprint_.distanceTo(*nearest)) nearest = theirs;
    } catch (...) {  // NOLINT(bugprone-empty-catch): it is another job's, and may be unreadable
    }
  }
  return nearest;
}

}  // namespace faro::detail
