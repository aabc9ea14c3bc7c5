#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace faro::detail {

/// A file or folder that is built under a hidden name beside its target, and then takes the target's place in
/// one step. Unless that happens, it is removed and the target stays as it was.
class StagedOutput {
 public:
  /// Tells what an earlier write left in a folder from other people's files, which are kept.
  using IsOurs = bool (*)(std::string_view name, bool isFolder);
  enum class Start : std::uint8_t { empty, asCopy };

  /// Stages a file.
  StagedOutput(const std::string& file, Start start);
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
  void carryOver(const std::filesystem::path& from, const std::filesystem::path& to, bool moves) const;

  std::filesystem::path target_;
  std::filesystem::path staged_;
  std::optional<Version> before_;
  IsOurs isOurs_ = nullptr;
};

}  // namespace faro::detail
