#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "faro/core/config.hpp"

namespace faro::detail {

/// The run that this job's checkpoints belong to, on the root.
///
/// Faro cannot see all that a checkpoint depends on, so a job starts a run of its own, and leaves other runs alone. It
/// goes on with an earlier one only if it is the same Slurm job again, or if the user asks. The file `.run-ID` in the
/// checkpoint folder counts what a run has stored, which tells the furthest of several.
class JobRun {
 public:
  explicit JobRun(const Config& config);

  std::uint64_t id() const { return id_; }
  bool mayResume(std::uint64_t run) const { return run == id_ || resumesAny_; }
  /// The higher, the better to resume.
  std::uint64_t preferenceFor(std::uint64_t run) const;
  /// From now on, this job continues that run.
  void adopt(std::uint64_t run);
  /// Counts a checkpoint or a round.
  void noteProgress();

 private:
  std::filesystem::path recordOf(std::uint64_t run) const;
  std::uint64_t progressOf(std::uint64_t run) const;
  std::optional<std::uint64_t> idInSlurmJob() const;

  std::filesystem::path folder_;
  bool resumesAny_;
  std::uint64_t id_ = 0;
  std::uint64_t progress_ = 0;
};

/// Throws an Error that names the setting.
void createCheckpointFolder(const std::filesystem::path& folder);

}  // namespace faro::detail
