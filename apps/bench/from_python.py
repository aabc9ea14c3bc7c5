"""The Python package beside PySpark and beside C++."""

import itertools
import os
import statistics
import sys
from collections.abc import Callable

import polars as pl
from harness import HERE, Bench, Result, check_answers, process_seconds, ratio, result_of, row
from python_jobs import FRAME_JOBS, RDD_JOBS, SCANNED

TURNS = 5


def write_inputs(bench: Bench) -> None:
    """RDDs get a fifth of the headline jobs' rows, as text."""
    if (bench.data / "residents.parquet").exists():
        return
    lookup = pl.read_parquet(bench.data / "lookup.parquet")
    lookup = lookup.head(len(lookup) // 5)
    few = pl.read_parquet(bench.data / "few.parquet")
    many = pl.read_parquet(bench.data / "many.parquet").join(lookup, on="key", how="semi", maintain_order="left")
    for name, table in ("lookup", lookup), ("few", few.head(len(few) // 5)), ("many", many):
        table.write_csv(bench.data / f"{name}.txt", include_header=False)
    with (bench.data / "words.txt").open() as lines:
        (bench.data / "few_words.txt").write_text("".join(itertools.islice(lines, len(few) * 3 // 100)))
    pl.read_csv(bench.data / "residents.csv", try_parse_dates=True).write_parquet(bench.data / "residents.parquet")


def run(bench: Bench, job: str, engine: str = "faro") -> Result:
    launcher: list[object] = ["mpirun", "-n", bench.cores] if engine == "faro" else []
    arguments = [HERE / "python_jobs.py", engine, bench.data, bench.runs, bench.cores, job]
    return result_of([*launcher, sys.executable, *arguments], FARO_PROGRESS="0")


def in_turns(name: str, base: Callable[[], Result], other: Callable[[], Result]) -> None:
    """The two take turns, since the difference is smaller than the machine's drift."""
    pairs = [(base(), other()) for _ in range(TURNS)]
    check_answers(name, *pairs[0])
    seconds = (statistics.median(pair[side].seconds for pair in pairs) for side in (0, 1))
    row(name, *seconds, f"{statistics.median(b.seconds / a.seconds for a, b in pairs):.2f}x")


def compare_python(bench: Bench) -> None:
    os.environ["PYTHONPATH"] = str(bench.programs.parent / "python")
    write_inputs(bench)
    row("start", process_seconds(bench, sys.executable, "-c", "import faro; faro.Context()"))
    row("seconds", "faro", "pyspark", "pyspark/faro")
    for job in (job for job in RDD_JOBS if bench.matching in f"rdd {job}"):
        ours, theirs = run(bench, job), run(bench, job, "pyspark")
        check_answers(job, ours, theirs)
        row(job, ours.seconds, theirs.seconds, ratio(theirs.seconds, ours.seconds))
    row("seconds", "c++", "python", "python/c++")
    for job in (job for job in FRAME_JOBS if bench.matching in f"frame {job}"):
        in_turns(job, lambda: bench.faro(job), lambda: run(bench, job))
    row("seconds", "scan", "with mapInArrow", "ratio")
    for file in (file for file in SCANNED if bench.matching in f"scan {file}"):
        in_turns(file, lambda: run(bench, f"scan {file}"), lambda: run(bench, f"map {file}"))
