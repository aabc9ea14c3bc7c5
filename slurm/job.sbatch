#!/usr/bin/env bash
# Runs a Faro program with one rank on each core:
#
#   sbatch slurm/job.sbatch ./wordcount text.txt

#SBATCH --ntasks=4
#SBATCH --mem-per-cpu=500M
#SBATCH --time=00:30:00

# Faro takes its memory budget from the allocation, and spills to TMPDIR. To choose a disk, set FARO_SCRATCH.
exec mpirun "$@"
