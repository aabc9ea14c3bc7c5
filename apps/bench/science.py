"""Grids beside xarray with Dask, and particles beside mpi4py with h5py and numpy. All go from files to a file."""

import functools
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import dask
import h5py
import numpy as np
import pandas as pd
import xarray as xr
from harness import HERE, Bench, ratio, result_of, row, seconds_of

CELLS = 500_000_000
PARTICLES = 50_000_000


@dataclass
class Series:
    """A file of daily float32 values for each year."""

    latitudes: int
    missing: float = 0
    compressed: bool = False

    def write(self, folder: Path, cells: float, seed: int) -> None:
        random = np.random.default_rng(seed)
        shape = (self.latitudes, 2 * self.latitudes)
        days = pd.date_range("2000-01-01", periods=round(cells / np.prod(shape)))
        axes = {"lat": np.linspace(-90, 90, shape[0]), "lon": np.linspace(0, 360, shape[1], endpoint=False)}
        # Missing cells come in patches, as land does in a model of the ocean.
        is_missing = np.kron(random.random((shape[0] // 10, shape[1] // 10)) < self.missing, np.ones((10, 10), bool))
        encoding = {"zlib": True, "complevel": 1, "chunksizes": (1, *shape)} if self.compressed else {}
        for year, time in days.groupby(days.year).items():
            tas = 280 + 10 * random.standard_normal((len(time), *shape), "f4")
            tas[:, is_missing] = np.nan
            grid = xr.Dataset({"tas": (("time", "lat", "lon"), tas)}, {"time": time, **axes})
            grid.to_netcdf(folder / f"tas_{year}.nc", encoding={"tas": encoding})


SERIES = {
    "1 degree": Series(180),
    "0.5 degrees": Series(360),
    "30% missing": Series(180, missing=0.3),
    "compressed": Series(180, compressed=True),
}


def in_xarray(folder: Path, job: str) -> None:
    with xr.open_mfdataset(sorted(folder.glob("tas_*.nc"))) as grid:
        if job == "means":
            result = grid.groupby("time.month").mean()
        else:
            result = grid.chunk(time=-1, lat="auto", lon=-1).quantile(0.95, "time")
        result.compute().to_netcdf(folder / "peer.nc")


def compare_grids(bench: Bench) -> None:
    """The small budget is a tenth of the files, for both ranks together. xarray takes what memory it likes."""
    row("seconds", "job", "xarray", "faro", "ratio", "small budget", "ratio")
    budget = f"{4 * CELLS * bench.scale / 10 / bench.cores:.0f}"
    for case, series in SERIES.items():
        if bench.matching not in case:
            continue
        with tempfile.TemporaryDirectory(dir=bench.data.parent) as name, dask.config.set(num_workers=bench.cores):
            folder = Path(name)
            series.write(folder, CELLS * bench.scale, bench.seed)
            for job in "means", "percentiles":
                in_xarray(folder, job)  # to warm up, however long it takes
                theirs = seconds_of(bench, functools.partial(in_xarray, folder, job))
                cells: list[float | str] = []
                for memory in "", budget:
                    ours = replace(bench, data=folder).faro(job, "science", FARO_MEMORY=memory).seconds
                    found, wanted = (xr.load_dataset(folder / f"{engine}.nc").tas for engine in ("faro", "peer"))
                    np.testing.assert_allclose(found, wanted, rtol=1e-5)
                    cells += [ours, ratio(theirs, ours)]
                row(case, job, theirs, *cells)


def write_snapshot(folder: Path, particles: float, seed: int) -> None:
    """Eight files of particles in a unit box, in no order. Half of them are in clumps."""
    random = np.random.default_rng(seed)
    centres = random.random((1000, 3), "f4")
    count = round(particles / 8)
    for index in range(8):
        near = centres[random.integers(0, len(centres), count)] + 0.01 * random.standard_normal((count, 3), "f4")
        positions = np.where(random.random((count, 1)) < 0.5, near, random.random((count, 3), "f4"))
        with h5py.File(folder / f"snap.{index}.hdf5", "w") as file:
            file["PartType0/Coordinates"] = positions % 1 % 1  # a tiny negative number first rounds to 1
            file["PartType0/Masses"] = random.random(count, "f4")


def compare_particles(bench: Bench) -> None:
    """The peer runs in the system's Python, whose mpi4py uses the same MPI as Faro."""
    row("seconds", "mpi4py", "faro", "ratio")
    with tempfile.TemporaryDirectory(dir=bench.data.parent) as name:
        folder = Path(name)
        write_snapshot(folder, PARTICLES * bench.scale, bench.seed)
        for side in 64, 128, 256:
            peer = ["mpirun", "-n", bench.cores, "/usr/bin/python3", HERE / "histogram.py", folder, bench.runs, side]
            theirs = result_of(peer).seconds
            ours = replace(bench, data=folder).faro(f"histogram_{side}", "science").seconds
            with h5py.File(folder / "faro.h5") as our_file, h5py.File(folder / "peer.h5") as their_file:
                np.testing.assert_allclose(our_file["mass"], their_file["mass"])
            row(f"{side}^3 cells", theirs, ours, ratio(theirs, ours))
