#!/usr/bin/env python3
"""Run Faro and its peers in turn on the same cores, check that their answers agree, and print the ratios."""

import argparse
import functools
import itertools
import json
import math
import os
import statistics
import subprocess
import sys
import timeit
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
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


@dataclass
class Result:
    seconds: float
    answer: list[float]


@dataclass
class Bench:
    programs: Path
    data: Path
    cores: int
    runs: int
    jobs: list[str]

    def faro(self, job: str, program: str = "headline", memory: str = "") -> Result:
        command = ["mpirun", "-n", self.cores, self.programs / program, self.data, self.runs, job]
        return result_of(command, FARO_MEMORY=memory)

    def peer(self, engine: str, job: str) -> Result:
        options = ["--jobs", job, "--cores", self.cores, "--runs", self.runs]
        return result_of([sys.executable, HERE / "peers.py", engine, self.data, *options])

    def chosen(self, jobs: Iterable[str]) -> list[str]:
        return [job for job in jobs if not self.jobs or job in self.jobs]


def result_of(command: list[object], **env: str) -> Result:
    output = subprocess.run(list(map(str, command)), env=os.environ | env, check=True, stdout=subprocess.PIPE).stdout
    line = json.loads(output)
    return Result(line["seconds"], line["answer"])


def check_answers(job: str, ours: Result, *others: Result) -> None:
    for other in others:
        for a, b in zip(ours.answer, other.answer, strict=True):
            if not (a == b if isinstance(a, int) and isinstance(b, int) else math.isclose(a, b, rel_tol=1e-9)):
                sys.exit(f"{job}: the answers differ: {ours.answer} and {other.answer}")


def row(name: str, *cells: float | str) -> None:
    print(f"{name:<18}", *(f"{cell:>16}" if isinstance(cell, str) else f"{cell:16.3f}" for cell in cells), flush=True)


def ratio(slower: float, faster: float) -> str:
    return f"{slower / faster:.2f}x"


def headline(bench: Bench) -> None:
    engines = ["duckdb", "polars", "polars-streaming"]
    row("seconds", "faro", *engines, "best peer/faro")
    for job in bench.chosen(HEADLINE):
        ours, peers = bench.faro(job), [bench.peer(engine, job) for engine in engines]
        check_answers(job, ours, *peers)
        times = [peer.seconds for peer in peers]
        row(job, ours.seconds, *times, ratio(min(times), ours.seconds))


def relatives(bench: Bench) -> None:
    row("seconds", "faro", "nearest job", "its time", "ratio")
    for job in bench.chosen(RELATIVES):
        ours, nearest = bench.faro(job), bench.faro(RELATIVES[job])
        if job.endswith(RELATIVES[job]):
            check_answers(job, ours, nearest)
        row(job, ours.seconds, RELATIVES[job], nearest.seconds, ratio(ours.seconds, nearest.seconds))


def spilling(bench: Bench) -> None:
    row("seconds", "in memory", "in 256 MiB", "slowdown", "duckdb-256m", "duckdb/faro")
    for job in bench.chosen(["reduce_many", "join", "sort"]):
        roomy, tight = bench.faro(job), bench.faro(job, memory=f"{256 // bench.cores}M")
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
    script = f"import duckdb, sys; duckdb.connect(config={{'threads': {bench.cores}}}).execute({query!r}, sys.argv[1:]).fetchall()"

    def seconds(*words: object) -> float:
        run = functools.partial(subprocess.run, list(map(str, words)), check=True, stdout=subprocess.DEVNULL)
        return statistics.median(timeit.repeat(run, number=1, repeat=bench.runs + 1)[1:])

    row("seconds", "faro alone", "under mpirun", "duckdb in python")
    for file in small, large:
        faro = [bench.programs.parent / "bin/faro", "groupby", file, "--by=city", "--agg=count,mean:age,max:income"]
        row(
            file.stem,
            seconds(*faro),
            seconds("mpirun", "-n", bench.cores, *faro),
            seconds(sys.executable, "-c", script, file),
        )


SECTIONS: dict[str, Callable[[Bench], None]] = {
    section.__name__: section for section in (headline, relatives, spilling, storage, scheduling, command)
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
    args = parser.parse_args()
    names = list(SECTIONS) if args.sections == ["all"] else args.sections or ["headline"]
    if unknown := set(names) - set(SECTIONS):
        parser.error(f"there is no section called {unknown.pop()}")

    data = args.build / f"data-{args.scale:g}-{args.seed}"
    if not (data / "complete").exists():
        print(f"Generating {data}", file=sys.stderr)
        options = [f"--scale={args.scale}", f"--seed={args.seed}"]
        subprocess.run([sys.executable, HERE / "generate.py", data, *options], check=True)
        os.sync()
        (data / "complete").touch()
    for name in names:
        print(f"\n{name}, on {args.cores} cores at scale {args.scale:g}")
        SECTIONS[name](Bench(args.build / "default/apps", data, args.cores, args.runs, args.jobs))


if __name__ == "__main__":
    main()
