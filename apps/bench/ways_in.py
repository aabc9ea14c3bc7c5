"""Times the whole analyses from each format and through each interface, beside the fastest of DuckDB and Polars."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl
from harness import HERE, Bench, Ranking, process_seconds, result_of
from queries import ROWS, connect, in_duckdb, in_faro, rank
from shop import write_tables
from tables import program_of
from whole_analyses import QUESTIONS, observation_plans, sales_plans

Files = dict[str, Path]
DUCKDB_PROCESS = "import duckdb, sys; duckdb.connect(config={'threads': sys.argv[1]}).execute(sys.argv[2]).fetchall()"


def on_files(sql: str, files: Files) -> str:
    """The query, with a path in place of each table's name."""
    tables = rf"\b(FROM|JOIN) ({'|'.join(files)})\b"
    return re.sub(tables, lambda found: f"{found[1]} '{files[found[2]]}'", " ".join(sql.split()))


def converted(bench: Bench, files: Files, suffix: str) -> Files:
    copies = {name: file.with_suffix(suffix) for name, file in files.items()}
    for name, copy in copies.items():
        if suffix == ".csv":
            pl.scan_parquet(files[name]).sink_csv(copy)
        elif suffix == ".h5":
            command = [bench.programs.parent / "bin/faro", "sql", f"SELECT * FROM '{files[name]}'", "-o", copy]
            subprocess.run(list(map(str, command)), check=True)
    return copies


def polars_plans(files: Files) -> dict[str, pl.LazyFrame]:
    scans = {
        name: pl.scan_csv(file, try_parse_dates=True) if file.suffix == ".csv" else pl.scan_parquet(file)
        for name, file in files.items()
    }
    return sales_plans(scans) | observation_plans(scans)


def compare_way(bench: Bench, interface: str, chosen: list[str], ours: Files, theirs: Files) -> None:
    ranking, plans = Ranking(), polars_plans(theirs)
    folder = next(iter(ours.values())).parent
    for name in chosen:
        sql, their_sql = on_files(QUESTIONS[name], ours), on_files(QUESTIONS[name], theirs)
        launcher: list[object] = ["mpirun", "-n", bench.cores]
        if interface == "command":  # whole processes, with their start
            seconds = process_seconds(bench, *launcher, bench.programs.parent / "bin/faro", "sql", sql)
            peer = process_seconds(bench, sys.executable, "-c", DUCKDB_PROCESS, bench.cores, their_sql)
            ranking.add(seconds, peer, "duckdb", interface, name)
            continue
        with connect(bench) as db:
            duck = in_duckdb(bench, db, their_sql)
        if interface in ("Python", "methods"):
            kind, given = ("query", sql) if interface == "Python" else ("analysis", str(folder / name))
            job = [sys.executable, HERE / "python_jobs.py", "faro", given, bench.runs, bench.cores, kind]
            result = result_of([*launcher, *job], FARO_PROGRESS="0", PYTHONPATH=str(bench.programs.parent / "python"))
        else:
            result = in_faro(bench, folder, {"query": program_of(["sql", sql], ["count"])})["query"]
        rank(bench, ranking, name, result, duck, plans[name], interface)
    ranking.show()


def compare_ways(bench: Bench, ways: list[tuple[str, str]]) -> None:
    """Each way is an interface and a suffix. The peers cannot read HDF5, so they take Parquet in its place."""
    with tempfile.TemporaryDirectory(dir=bench.data.parent) as folder:
        parquet = write_tables(Path(folder), round(ROWS * bench.scale), bench.seed)
        for interface, suffix in ways:
            chosen = [name for name in QUESTIONS if bench.matching in f"{interface} {suffix} {name}"]
            if not chosen:
                continue
            files = converted(bench, parquet, suffix)
            os.sync()
            print(f"{interface}, from {suffix}", flush=True)
            compare_way(bench, interface, chosen, files, parquet if suffix == ".h5" else files)
