#!/usr/bin/env bash
# Runs a Faro program on several nodes. All of them must mount its input and output:
#
#   sbatch --nodes=16 --ntasks-per-node=32 slurm/many-nodes.sbatch ./wordcount text.txt

#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --mem-per-cpu=1G
#SBATCH --time=01:00:00

# A report on the job. Open it in a browser to see where the time went.
export FARO_REPORT=${FARO_REPORT:-faro-$SLURM_JOB_ID.html}

# If `srun --mpi=list` does not show pmix, use: exec mpirun "$@"
exec srun --mpi=pmix "$@"
