#pragma once

// Mistakes in starting a job under Slurm, which MPI explains badly or not at all.

namespace faro::detail {

/// Before MPI starts, since it may end the process.
void hintAtPlainSrun();
/// For a job that has turned out to have one rank.
void warnOfLoneRank();

}  // namespace faro::detail
