#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "checkpoint/fingerprint.hpp"
#include "store/temporary_path.hpp"

namespace faro::detail {

/// One stored checkpoint of a series.
struct Entry {
  std::uint64_t round = 0;
  std::uint64_t variant = 0;  ///< a digest of the files that the rounds read
  std::uint64_t run = 0;      ///< a JobRun's id

  auto operator<=>(const Entry&) const = default;
};

/// The folder for one name and fingerprint, as the root sees it. Each entry is written under a hidden name, and then
/// renamed. Any number of jobs may use it at once: a hidden name says which process made it, and is removed by others
/// only once that has surely ended.
class Series {
 public:
  Series(const std::filesystem::path& parent, const std::string& name, const Fingerprint& fingerprint);

  const std::filesystem::path& folder() const { return folder_; }
  /// The latest round first.
  std::vector<Entry> entries() const { return entriesIn(folder_); }
  std::filesystem::path pathOf(Entry entry) const;
  /// For checkpoints that are made while `round` runs, and are not needed after it.
  std::filesystem::path insideOf(std::uint64_t round) const;

  /// A new hidden folder to write into.
  std::unique_ptr<TemporaryPath> stage() const;
  /// Durable once it returns.
  void commit(const std::filesystem::path& staged, Entry entry) const;
  void discard(Entry entry) const;
  /// Removes what the entry's run made inside the rounds up to the entry's.
  void discardInside(Entry entry) const;

  /// The most similar fingerprint that a checkpoint of the same name has, in a folder that is not `excluded`.
  std::optional<Fingerprint> nearestOther(const std::set<std::filesystem::path>& excluded) const;

 private:
  static std::vector<Entry> entriesIn(const std::filesystem::path& folder);

  Fingerprint fingerprint_;
  std::string stem_;
  std::filesystem::path folder_;
};

}  // namespace faro::detail
