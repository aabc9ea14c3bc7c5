#!/usr/bin/env bash
# Runs a Faro program on one node, with a rank on each of the cores that it asks for:
#
#   sbatch slurm/one-node.sbatch ./wordcount text.txt

#SBATCH --nodes=1
#SBATCH --ntasks=4
#SBATCH --mem-per-cpu=1G
#SBATCH --time=00:30:00

# Faro takes its memory budget from the allocation, and spills to TMPDIR. To choose a disk, set FARO_SCRATCH.
exec mpirun "$@"
