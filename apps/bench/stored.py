"""The tables of db-benchmark in files: its questions from Parquet, writing Parquet, and joining saved tables."""

import functools
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow.parquet as pq
from harness import HERE, Bench, Ranking, Result, check_answers, ratio, result_of, row, seconds_of
from queries import ROWS, connect, in_duckdb, in_faro, rank
from tables import VARIANTS, Variant, duckdb_questions, faro_questions, generate, polars_plans, program_of

FOLDERS = 10_000


def write_with_duckdb(db: Any, table: pl.DataFrame, file: Path) -> None:
    db.from_arrow(table.to_arrow()).write_parquet(str(file))


def compare_reading(bench: Bench) -> None:
    """All engines read the same files, with their writer's defaults, in every run."""
    cases = [(label, "pyarrow") for label in VARIANTS] + [("plain", "DuckDB"), ("plain", "Polars")]
    for label, writer in cases:
        if bench.matching not in f"{label} by {writer}":
            continue
        tables = generate(round(ROWS * bench.scale), VARIANTS[label], bench.seed)
        ranking = Ranking()
        with tempfile.TemporaryDirectory(dir=bench.data.parent) as folder, connect(bench) as db:
            writers: dict[str, Callable[[pl.DataFrame, Path], object]] = {
                "pyarrow": lambda table, file: pq.write_table(table.to_arrow(), file),
                "DuckDB": functools.partial(write_with_duckdb, db),
                "Polars": pl.DataFrame.write_parquet,
            }
            files = {name: Path(folder) / f"{name}.parquet" for name in tables}
            for name, file in files.items():
                writers[writer](tables[name], file)
                db.read_parquet(str(file)).create_view(name)
            ours = in_faro(bench, Path(folder), faro_questions(tables, lambda name: ["read", str(files[name])]))
            plans = polars_plans({name: pl.scan_parquet(file) for name, file in files.items()})
            for name, sql in duckdb_questions().items():
                rank(bench, ranking, f"{label} by {writer}: {name}", ours[name], in_duckdb(bench, db, sql), plans[name])
        ranking.show()


def time_writers(bench: Bench, table: pl.DataFrame, folder: Path, codec: Any) -> list[tuple[float, Path]]:
    """Faro, DuckDB, Polars and pyarrow. Only Faro waits for the disk."""
    files = [folder / f"{writer}.parquet" for writer in ("faro", "duckdb", "polars", "pyarrow")]
    program = program_of(["csv", str(folder / "table.csv")], ["writeParquet", str(files[0]), codec])
    seconds = [in_faro(bench, folder, {"write": program})["write"].seconds]
    their_codec = "uncompressed" if codec == "none" else codec
    arrow = table.to_arrow()
    with connect(bench) as db:
        db.from_arrow(arrow).create("loaded")
        level = ", COMPRESSION_LEVEL 1" if codec == "zstd" else ""  # as Faro and pyarrow have
        seconds.append(
            seconds_of(bench, lambda: db.execute(f"COPY loaded TO '{files[1]}' (COMPRESSION {their_codec}{level})"))
        )
    seconds.append(
        seconds_of(
            bench,
            lambda: table.write_parquet(files[2], compression=their_codec, compression_level=1 if level else None),
        )
    )
    seconds.append(seconds_of(bench, lambda: pq.write_table(arrow, files[3], compression=codec)))
    if not pl.read_parquet(files[0]).equals(table):
        sys.exit("Faro's file has other rows than the table")
    return list(zip(seconds, files))


def time_folder_writers(bench: Bench) -> list[float]:
    """Faro, DuckDB and Polars, each of which replaces its last output. Only Faro waits for the disk."""
    rng, rows = np.random.default_rng(bench.seed), round(1_000_000 * bench.scale)
    table = pl.DataFrame({"k": rng.permutation(rows) % FOLDERS, "x": rng.random(rows)})
    with tempfile.TemporaryDirectory(dir=bench.data.parent) as name, connect(bench) as db:
        folder = Path(name)
        table.write_csv(folder / "table.csv")
        program = program_of(["csv", str(folder / "table.csv")], ["writeFolders", str(folder / "faro"), "k"])
        seconds = [in_faro(bench, folder, {"write": program})["write"].seconds]
        if pl.scan_parquet(folder / "faro/*/*.parquet").select(pl.len()).collect().item() != rows:
            sys.exit("Faro's folders have other rows than the table")
        db.from_arrow(table.to_arrow()).create("loaded")
        out = folder / "peer"

        def replace_output(write: Callable[[], object]) -> None:
            shutil.rmtree(out, ignore_errors=True)
            write()

        writers: list[Callable[[], object]] = [
            lambda: db.execute(f"COPY loaded TO '{out}' (FORMAT parquet, PARTITION_BY k)"),
            lambda: table.write_parquet(out, partition_by="k", compression="snappy"),
        ]
        return seconds + [seconds_of(bench, functools.partial(replace_output, write)) for write in writers]


def compare_writing(bench: Bench) -> None:
    """From a table in memory to one file, and then to many folders."""
    row("seconds (MB)", "faro", "duckdb", "polars", "pyarrow", "best peer/faro")
    for label, name in ("plain", "facts"), ("nulls", "facts"), ("plain", "left"):
        table = generate(round(ROWS * bench.scale), VARIANTS[label], bench.seed)[name].rechunk()
        with tempfile.TemporaryDirectory(dir=bench.data.parent) as folder:
            table.write_csv(Path(folder) / "table.csv")
            for codec in "none", "snappy", "zstd":
                if bench.matching not in (case := f"{name} {label} {codec}"):
                    continue
                results = time_writers(bench, table, Path(folder), codec)
                cells = [f"{seconds:.2f} ({file.stat().st_size / 1e6:.0f})" for seconds, file in results]
                row(case, *cells, ratio(min(results[1:])[0], results[0][0]))
    if bench.matching in (case := f"{FOLDERS:,} folders"):
        seconds = time_folder_writers(bench)
        row(case, *seconds, "", ratio(min(seconds[1:]), seconds[0]))


def show_joins(case: str, saved: Result, shuffled: Result) -> None:
    check_answers(case, saved, shuffled)
    row(case, saved.seconds, shuffled.seconds, ratio(saved.seconds, shuffled.seconds))


def compare_as_datasets(bench: Bench, folder: Path) -> None:
    """The hosts are on one machine, which needs root."""
    replace(bench, data=folder, runs=1).faro("save", "saved")
    launchers: dict[str, list[object]] = {"  as datasets": []}
    if os.geteuid() == 0:
        launchers["  over 1 Gbit/s"] = [HERE.parents[1] / "scripts/with-hosts", "--rate", "1gbit"]
    for case, launcher in launchers.items():
        command = [
            *launcher,
            "mpirun",
            "-n",
            bench.cores,
            "--map-by",
            "node",
            "--bind-to",
            "none",
            bench.programs / "saved",
            folder,
            bench.runs,
        ]
        show_joins(case, *(result_of([*command, job], FARO_PROGRESS="0") for job in ("in_place", "shuffled")))


def compare_saved(bench: Bench) -> None:
    """The join that shuffles reads the same parts as plain HDF5 files, and so without their partitioner."""
    tables = generate(round(ROWS * bench.scale), Variant(), bench.seed)
    row("seconds", "saved", "shuffled", "ratio")
    with tempfile.TemporaryDirectory(dir=bench.data.parent) as name:
        folder = Path(name)
        sides = {"left": "w", "large": "v"}
        for side in sides:
            tables[side].write_parquet(folder / f"{side}.parquet")
        for key, parts in ("id3", "64"), ("id3", "4"), ("id6", "64"):
            saves = {
                f"save_{side}": program_of(
                    ["read", f"{folder / side}.parquet"],
                    ["select", key, value],
                    ["repartition", parts, key],
                    ["saveTable", str(folder / side)],
                )
                for side, value in sides.items()
            }
            in_faro(replace(bench, runs=1), folder, saves)
            joins = {
                how: program_of(
                    *(["read", f"{folder / side}{files}"] for side in sides), ["join", "inner", key], ["count"]
                )
                for how, files in (("in_place", ""), ("shuffled", "/*.h5"))
            }
            saved, shuffled = in_faro(bench, folder, joins).values()
            show_joins(f"{key}, {parts} parts", saved, shuffled)
            if key == "id3":
                compare_as_datasets(bench, folder)
