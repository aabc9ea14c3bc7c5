"""The peer for a mass histogram, under mpirun: histogram.py DATA RUNS SIDE."""

import json
import statistics
import sys
from pathlib import Path

import h5py
import numpy as np
from mpi4py import MPI

WORLD = MPI.COMM_WORLD


def histogram(data: Path, side: int) -> None:
    """It uses bincount, which is quicker than histogramdd."""
    grid = np.zeros(side**3)
    step = max(1 << 18, side**3)
    for path in sorted(data.glob("snap.*.hdf5"))[WORLD.rank :: WORLD.size]:
        with h5py.File(path) as file:
            positions, masses = file["PartType0/Coordinates"], file["PartType0/Masses"]
            for first in range(0, len(masses), step):
                x, y, z = (positions[first : first + step] * np.float32(side)).astype("i4").T
                grid += np.bincount((x * side + y) * side + z, masses[first : first + step], side**3)
    WORLD.Reduce(MPI.IN_PLACE if WORLD.rank == 0 else grid, grid if WORLD.rank == 0 else None)
    if WORLD.rank == 0:
        with h5py.File(data / "peer.h5", "w") as file:
            file["mass"] = grid.reshape(side, side, side)


def main() -> None:
    seconds = []
    for _ in range(int(sys.argv[2]) + 1):
        WORLD.Barrier()
        start = MPI.Wtime()
        histogram(Path(sys.argv[1]), int(sys.argv[3]))
        seconds.append(MPI.Wtime() - start)
    if WORLD.rank == 0:
        print(json.dumps({"seconds": statistics.median(seconds[1:]), "answer": []}))


if __name__ == "__main__":
    main()
