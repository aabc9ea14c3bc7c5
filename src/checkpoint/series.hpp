#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "checkpoint/fingerprint.hpp"
#include "core/file.hpp"

namespace faro::detail {

/// One stored checkpoint of a series. Runs whose rounds read other files have other variants.
struct Entry {
  std::uint64_t round = 0;
  std::uint64_t variant = 0;

  auto operator<=>(const Entry&) const = default;
};

/// The folder for one name and fingerprint, as the root sees it. Each entry is written under a hidden name, and then
/// renamed.
///
/// Each job that uses the folder holds a shared lock on it, and what may be another's unfinished work is removed only
/// when there is no other.
class Series {
 public:
  Series(const std::filesystem::path& parent, const std::string& name, const Fingerprint& fingerprint);
  Series(const Series&) = delete;
  ~Series();

  const std::filesystem::path& folder() const { return folder_; }
  /// The latest round first.
  std::vector<Entry> entries() const { return entriesIn(folder_); }
  std::filesystem::path pathOf(Entry entry) const;
  /// For checkpoints that are made while `round` runs, and are not needed after it.
  std::filesystem::path insideOf(std::uint64_t round) const;

  /// A new hidden folder to write into.
  std::filesystem::path stage() const;
  /// Durable once it returns.
  void commit(const std::filesystem::path& staged, Entry entry) const;
  void discard(Entry entry) const;

  /// The most similar fingerprint that a checkpoint of the same name has, in a folder that is not `excluded`.
  std::optional<Fingerprint> nearestOther(const std::set<std::filesystem::path>& excluded) const;

 private:
  static std::vector<Entry> entriesIn(const std::filesystem::path& folder);
  std::filesystem::path hiddenName() const;
  bool lock(short type, bool waits) const;
  void sweep() const;

  Fingerprint fingerprint_;
  std::string stem_;
  std::filesystem::path folder_;
  std::optional<File> lock_;
  bool hasLocks_ = false;
};

}  // namespace faro::detail
