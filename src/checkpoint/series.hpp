#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "checkpoint/fingerprint.hpp"
#include "core/file.hpp"

namespace faro::detail {

/// The folder for one name and fingerprint, as the root sees it. It holds a checkpoint for each numbered round, which
/// is written under a hidden name and then renamed.
///
/// Only a job that does the very same work shares the folder. Each holds a shared lock on it, and what may be another's
/// unfinished work is removed only when there is no other.
class Series {
 public:
  Series(const std::filesystem::path& parent, const std::string& name, const Fingerprint& fingerprint);
  Series(const Series&) = delete;
  ~Series();

  /// The newest first.
  std::vector<std::uint64_t> rounds() const { return roundsIn(folder_); }
  std::filesystem::path pathOf(std::uint64_t round) const;
  /// For checkpoints that are made while `round` runs, and are not needed after it.
  std::filesystem::path insideOf(std::uint64_t round) const;

  /// A new hidden folder to write into.
  std::filesystem::path stage() const;
  /// Durable once it returns. It removes what earlier rounds left.
  void commit(const std::filesystem::path& staged, std::uint64_t round) const;
  void discard(std::uint64_t round) const;

  /// The most similar fingerprint that a checkpoint of the same name has.
  std::optional<Fingerprint> nearestOther() const;

 private:
  static std::vector<std::uint64_t> roundsIn(const std::filesystem::path& folder);
  std::filesystem::path hiddenName() const;
  bool lock(short type, bool waits) const;
  void sweep() const;

  Fingerprint fingerprint_;
  std::string stem_;
  std::filesystem::path folder_;
  std::optional<File> lock_;
};

}  // namespace faro::detail
