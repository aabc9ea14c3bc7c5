#!/usr/bin/env bash
# Runs a Faro program that may need longer than the time limit. Near the limit, the program stops at its next
# checkpoint, and the job goes back into the queue to carry on from there:
#
#   sbatch slurm/requeue.sbatch ./pagerank links.txt 1000

#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --mem-per-cpu=1G
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
# The warning, in seconds before the limit. Allow more than the longest time between two checkpoints.
#SBATCH --signal=USR1@600

# All nodes must mount this folder. Delete it once you have the job's results.
export FARO_CHECKPOINT_DIR=${FARO_CHECKPOINT_DIR:-$PWD/checkpoints}

# Where the site sets KillOnBadExit, the first rank to end with status 75 would have the others killed, and the status
# would be lost. --wait still ends the job if one rank crashes and the others wait for it.
srun --mpi=pmix --kill-on-bad-exit=0 --wait=60 "$@"
status=$?
# The limit stops a job whose input is new in every run, and which therefore never gets further.
if [ $status = 75 ] && [ "${SLURM_RESTART_COUNT:-0}" -lt 20 ]; then scontrol requeue "$SLURM_JOB_ID"; fi
exit $status
