#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace faro {

/// A job's settings. A field that is left empty takes its value from the environment.
struct Config {
  /// Each rank's memory budget in bytes: FARO_MEMORY, else a share of the tightest limit in force.
  std::size_t memory = 0;
  /// The folder for data that does not fit: FARO_SCRATCH, else the first of SLURM_TMPDIR, TMPDIR, /tmp and /var/tmp
  /// that is on a disk.
  std::string scratch{};
  /// The partition count where a call gives none: FARO_PARALLELISM.
  int parallelism = 0;
  /// The folder for checkpoints, which all ranks must share: FARO_CHECKPOINT_DIR. Without one, none is stored.
  std::string checkpointDir{};
  /// A .html or .json file for a report on the job: FARO_REPORT.
  std::string report{};
  /// Whether long work shows its progress on standard error: FARO_PROGRESS, else true.
  std::optional<bool> progress{};
  /// Whether to go on from an earlier run's checkpoints: FARO_RESUME, else only if Slurm has requeued this job.
  std::optional<bool> resume{};
  /// How shuffles travel: FARO_ROUTE. "direct" from rank to rank, pooled by "nodes", or pooled by groups of a number of
  /// ranks within each node. By default they are pooled where that pays.
  std::string route{};
};

namespace detail {

inline constexpr std::size_t kKiB = 1024;
inline constexpr std::size_t kMiB = 1024 * kKiB;

/// A number of bytes, as in 512M. An error names `what`.
std::size_t parseSize(const char* what, const std::string& text);

/// Fills the memory budget, and whatever else the environment gives, into the empty fields.
Config resolveConfig(Config config, int ranksOnNode);

}  // namespace detail
}  // namespace faro
