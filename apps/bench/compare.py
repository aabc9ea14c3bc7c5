#!/usr/bin/env python3
"""Run Faro and its peers in turn on the same cores, check that their answers agree, and print the ratios."""

import argparse
import functools
import itertools
import os
import statistics
import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from cluster import network, ranks, routes, skew
from harness import HERE, Bench, check_answers, process_seconds, ratio, row

HEADLINE = ["wordcount", "reduce_few", "reduce_many", "join", "sort", "pagerank", "csv_groupby"]
RELATIVES = {
    "repartition": "reduce_many",
    "group_by_key": "reduce_many",
    "distinct": "reduce_many",
    "left_join": "join",
    "full_join": "join",
    **{f"frame_{job}": job for job in ("reduce_few", "reduce_many", "join", "sort")},
}
PLAIN_LOOPS = [
    ("read_hdf5", "plain_read_hdf5"),
    ("read_text", "plain_read_text"),
    ("read_text", "plain_read_lines"),
    ("write_hdf5", "plain_write_hdf5"),
    ("write_text", "plain_write_text"),
]


def against(bench: Bench, engines: list[str]) -> None:
    row("seconds", "faro", *engines, "best peer/faro")
    ratios = []
    for job in bench.chosen(HEADLINE):
        ours, peers = bench.faro(job), [bench.peer(engine, job) for engine in engines]
        check_answers(job, ours, *peers)
        times = [peer.seconds for peer in peers]
        ratios.append(min(times) / ours.seconds)
        row(job, ours.seconds, *times, ratio(min(times), ours.seconds))
    print(f"The geometric mean is {statistics.geometric_mean(ratios):.2f}x")


def headline(bench: Bench) -> None:
    against(bench, ["duckdb", "polars", "polars-streaming"])


def spark(bench: Bench) -> None:
    """It needs Java 17."""
    against(bench, ["spark"])


def scaling(bench: Bench) -> None:
    row("seconds", "1 rank", f"{bench.cores} ranks", "speed-up", "duckdb's")
    alone = replace(bench, cores=1)
    for job in bench.chosen(HEADLINE):
        one, every = alone.faro(job), bench.faro(job)
        check_answers(job, one, every)
        theirs = ratio(alone.peer("duckdb", job).seconds, bench.peer("duckdb", job).seconds)
        row(job, one.seconds, every.seconds, ratio(one.seconds, every.seconds), theirs)


def relatives(bench: Bench) -> None:
    row("seconds", "faro", "nearest job", "its time", "ratio")
    for job in bench.chosen(RELATIVES):
        ours, nearest = bench.faro(job), bench.faro(RELATIVES[job])
        if job.startswith("frame_"):
            check_answers(job, ours, nearest)
        row(job, ours.seconds, RELATIVES[job], nearest.seconds, ratio(ours.seconds, nearest.seconds))


def spilling(bench: Bench) -> None:
    row("seconds", "in memory", "in 256 MiB", "slowdown", "duckdb-256m", "duckdb/faro")
    for job in bench.chosen(["reduce_many", "join", "sort"]):
        roomy, tight = bench.faro(job), bench.faro(job, FARO_MEMORY=f"{256 // bench.cores}M")
        check_answers(job, roomy, tight)
        cells = roomy.seconds, tight.seconds, ratio(tight.seconds, roomy.seconds)
        try:
            peer = bench.peer("duckdb-256m", job)
        except subprocess.CalledProcessError:
            row(job, *cells, "did not finish")
            continue
        check_answers(job, tight, peer)
        row(job, *cells, peer.seconds, ratio(peer.seconds, tight.seconds))


def storage(bench: Bench) -> None:
    row("seconds", "faro", "against", "its time", "relative speed")
    for job, loop in PLAIN_LOOPS:
        ours, plain = bench.faro(job, "overheads").seconds, bench.faro(loop, "overheads").seconds
        row(job, ours, loop, plain, ratio(plain, ours))
    for job in "read_gzip", "write_gzip":
        faro, peer = bench.faro(job, "overheads"), bench.peer("h5py", job)
        check_answers(job, faro, peer)
        row(job, faro.seconds, "h5py", peer.seconds, ratio(peer.seconds, faro.seconds))


def scheduling(bench: Bench) -> None:
    row("seconds", "faro", "ideal", "ratio")
    row("thousand_rounds", bench.faro("thousand_rounds", "overheads").seconds)
    sweep = bench.faro("sweep", "overheads")
    row("sweep", sweep.seconds, sweep.answer[0], ratio(sweep.seconds, sweep.answer[0]))


def command(bench: Bench) -> None:
    """Whole processes, with their start."""
    large, small = bench.data / "residents.csv", bench.data / "few_residents.csv"
    with large.open() as lines:
        small.write_text("".join(itertools.islice(lines, 1001)))
    query = "SELECT city, count(*), avg(age), max(income) FROM read_csv(?) GROUP BY city ORDER BY city"
    connection = f"duckdb.connect(config={{'threads': {bench.cores}}})"
    script = f"import duckdb, sys; {connection}.execute({query!r}, sys.argv[1:]).fetchall()"

    faro_command = bench.programs.parent / "bin/faro"
    seconds = functools.partial(process_seconds, bench)
    row("seconds", "faro alone", "under mpirun", "duckdb in python")
    row(
        "--version", seconds(faro_command, "--version"), seconds("mpirun", "-n", bench.cores, faro_command, "--version")
    )
    for file in small, large:
        faro = [faro_command, "groupby", file, "--by=city", "--agg=count,mean:age,max:income"]
        row(
            file.stem,
            seconds(*faro),
            seconds("mpirun", "-n", bench.cores, *faro),
            seconds(sys.executable, "-c", script, file),
        )


def observing(bench: Bench) -> None:
    """The two take turns, since the difference is smaller than the machine's drift."""
    row("seconds", "plain", "with a report", "ratio")
    for job in bench.chosen(HEADLINE):
        report = str(bench.data / "report.html")
        pairs = [(bench.faro(job), bench.faro(job, FARO_PROGRESS="1", FARO_REPORT=report)) for _ in range(5)]
        check_answers(job, *pairs[0])
        plain, watched = (statistics.median(pair[side].seconds for pair in pairs) for side in (0, 1))
        row(job, plain, watched, f"{statistics.median(b.seconds / a.seconds for a, b in pairs):.3f}x")


def breadth(bench: Bench) -> None:
    from breadth import compare_all

    compare_all(bench)


def features(bench: Bench) -> None:
    from features import compare_features

    compare_features(bench)


def growth(bench: Bench) -> None:
    from breadth import compare_sizes

    compare_sizes(bench)


def tables(bench: Bench) -> None:
    from tables import compare_tables

    compare_tables(bench)


def budget(bench: Bench) -> None:
    from tables import compare_in_budget

    compare_in_budget(bench)


def parquet(bench: Bench) -> None:
    from stored import compare_reading

    compare_reading(bench)


def analyses(bench: Bench) -> None:
    from ways_in import compare_ways

    compare_ways(bench, [("SQL", ".parquet")])


def interfaces(bench: Bench) -> None:
    from ways_in import compare_ways

    from_parquet = [(interface, ".parquet") for interface in ("Python", "methods", "command")]
    compare_ways(bench, [*from_parquet, ("SQL", ".csv"), ("SQL", ".h5")])


def writing(bench: Bench) -> None:
    from stored import compare_writing

    compare_writing(bench)


def saved(bench: Bench) -> None:
    from stored import compare_saved

    compare_saved(bench)


def grids(bench: Bench) -> None:
    from science import compare_grids

    compare_grids(bench)


def particles(bench: Bench) -> None:
    from science import compare_particles

    compare_particles(bench)


def drawn(bench: Bench) -> None:
    from queries import compare_drawn

    compare_drawn(bench)


def windows(bench: Bench) -> None:
    from queries import compare_windows

    compare_windows(bench)


def python(bench: Bench) -> None:
    from from_python import compare_python

    compare_python(bench)


SECTIONS: dict[str, Callable[[Bench], None]] = {
    section.__name__: section
    for section in (headline, spark, scaling, relatives, spilling, storage, scheduling, command, observing)
    + (ranks, network, breadth, features, growth, tables, drawn, windows, budget, parquet, writing, saved)
    + (analyses, interfaces, grids, particles, routes, skew, python)
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)}, or all")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--scale", type=float, default=1.0, help="1 is 40 million rows, and 5 GB of files")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--runs", type=int, default=3, help="the median of these counts, after one to warm up")
    parser.add_argument("--jobs", nargs="+", default=[], choices=[*HEADLINE, *RELATIVES], help="only these")
    parser.add_argument(
        "--matching", default="", help="only the cases with this in their names, in the sections that have many"
    )
    args = parser.parse_args()
    os.environ["POLARS_MAX_THREADS"] = str(args.cores)  # Polars reads it once, when a section imports it
    names = list(SECTIONS) if args.sections == ["all"] else args.sections or ["headline"]
    if unknown := set(names) - set(SECTIONS):
        parser.error(f"there is no section called {unknown.pop()}")

    data = args.build / f"data-{args.scale:g}-{args.seed}"
    if (
        set(names)
        - {"tables", "budget", "drawn", "windows", "parquet", "writing", "saved", "grids", "particles"}
        - {"analyses", "interfaces", "ranks", "network", "routes", "skew"}
        and not (data / "complete").exists()
    ):
        print(f"Generating {data}", file=sys.stderr)
        options = [f"--scale={args.scale}", f"--seed={args.seed}"]
        subprocess.run([sys.executable, HERE / "generate.py", data, *options], check=True)
        os.sync()
        (data / "complete").touch()
    for name in names:
        print(f"\n{name}, on {args.cores} cores at scale {args.scale:g}")
        SECTIONS[name](
            Bench(
                args.build / "default/apps",
                data,
                args.cores,
                args.runs,
                args.jobs,
                args.scale,
                args.seed,
                args.matching,
            )
        )


if __name__ == "__main__":
    main()
