#include "comm/launch.hpp"

#include <fmt/format.h>
#include <mpi.h>

#include <cerrno>

#include "core/environment.hpp"
#include "faro/core/printable.hpp"

namespace faro::detail {
namespace {

bool isSet(const char* name) { return !environment(name).empty(); }

}  // namespace

void hintAtPlainSrun() {
#ifdef OPEN_MPI
  if (!isSet("SLURM_STEP_ID") || isSet("PMIX_RANK") || environment("SLURM_PROCID") != "0") return;
  fmt::print(stderr,
             "faro: warning: srun started this program without PMIx, which most builds of Open MPI need. "
             "Start it with: srun --mpi=pmix {}\n",
             printable(program_invocation_name));
#endif
}

void warnOfLoneRank() {
  const std::uint64_t tasks = parseNumber(environment("SLURM_NTASKS")).value_or(1);
  if (tasks < 2 || isSet("SLURM_STEP_ID") || isSet("OMPI_COMM_WORLD_SIZE") || isSet("PMI_SIZE")) return;
  fmt::print(stderr,
             "faro: warning: this program runs as one rank, although the allocation has {0} tasks. "
             "Start it with: srun --mpi=pmix {1}, or: mpirun {1}\n",
             tasks, printable(program_invocation_name));
}

}  // namespace faro::detail
