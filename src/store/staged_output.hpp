#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace faro::detail {

/// A file or folder that is built under a hidden name beside its target, and then takes the target's place in
/// one step. Unless that happens, it is removed and the target stays as it was.
class StagedOutput {
 public:
  /// Tells the files that an earlier write left in a folder from those of others, which are kept.
  using IsOurs = std::function<bool(const std::string& name)>;

  /// Stages a copy of the file, or an empty one if there is none.
  explicit StagedOutput(const std::string& file);
  /// Stages an empty folder.
  StagedOutput(const std::string& folder, IsOurs isOurs);
  StagedOutput(const StagedOutput&) = delete;
  ~StagedOutput();

  std::string path() const { return staged_; }
  bool targetExists() const { return before_.has_value(); }

  /// Durable once it returns. What was written inside a folder must have been synced already.
  void commit();

 private:
  struct Version {
    std::uint64_t inode;
    std::int64_t modified;
    bool operator==(const Version&) const = default;
  };

  enum class Kind : std::uint8_t { file, folder };

  StagedOutput(const std::string& target, Kind kind);
  std::optional<Version> currentVersion() const;
  void replaceFolder();

  std::filesystem::path target_;
  std::filesystem::path staged_;
  std::optional<Version> before_;
  IsOurs isOurs_;
};

}  // namespace faro::detail
