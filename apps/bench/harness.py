"""Runs one side of a benchmark, and prints the results."""

import functools
import json
import math
import os
import statistics
import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
SUMMARY = "SELECT count(*) AS rows, sum(n) AS total, max(n) AS most FROM ({}) AS result"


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
    scale: float
    seed: int
    matching: str

    def faro(self, job: str, program: str = "headline", **env: str) -> Result:
        command = ["mpirun", "-n", self.cores, self.programs / program, self.data, self.runs, job]
        return result_of(command, **{"FARO_MEMORY": "", "FARO_PROGRESS": "0"} | env)

    def peer(self, engine: str, job: str) -> Result:
        options = ["--jobs", job, "--cores", self.cores, "--runs", self.runs]
        return result_of([sys.executable, HERE / "peers.py", engine, self.data, *options])

    def chosen(self, jobs: Iterable[str]) -> list[str]:
        return [job for job in jobs if not self.jobs or job in self.jobs]


def json_from(command: list[object], **env: str) -> dict[str, Any]:
    output = subprocess.run(list(map(str, command)), env=os.environ | env, check=True, stdout=subprocess.PIPE).stdout
    return dict(json.loads(output))


def result_of(command: list[object], **env: str) -> Result:
    line = json_from(command, **env)
    return Result(line["seconds"], line["answer"])


def timed(runs: int, work: Callable[[], Callable[[], Any]], before_each: Callable[[], object] = lambda: None) -> Result:
    """`work` gives a function that fetches its answer."""
    seconds = []
    for _ in range(runs + 1):
        before_each()
        start = time.perf_counter()
        fetch = work()
        seconds.append(time.perf_counter() - start)
        if seconds[0] > 5:  # it is far from the fastest, and warming up will not change that
            break
    return Result(statistics.median(seconds[1:] or seconds), [float(number) for number in fetch()])


def seconds_of(bench: Bench, write: Callable[[], object]) -> float:
    def work() -> Callable[[], list[float]]:
        write()
        return list

    return timed(bench.runs, work).seconds


def check_answers(job: str, ours: Result, *others: Result) -> None:
    for other in others:
        for a, b in zip(ours.answer, other.answer, strict=True):
            if not (a == b if isinstance(a, int) and isinstance(b, int) else math.isclose(a, b, rel_tol=1e-9)):
                sys.exit(f"{job}: the answers differ: {ours.answer} and {other.answer}")


def row(name: str, *cells: float | str) -> None:
    print(f"{name:<18}", *(f"{cell:>16}" if isinstance(cell, str) else f"{cell:16.3f}" for cell in cells), flush=True)


def ratio(slower: float, faster: float) -> str:
    return f"{slower / faster:.2f}x"


class Ranking:
    """Cases by Faro's speed against their best peer."""

    def __init__(self) -> None:
        self.lines: list[tuple[float, str]] = []

    def add(self, ours: float, theirs: float, peer: str, interface: str, case: str) -> None:
        line = f"{ratio(theirs, ours):>8} {ours:8.4f} {theirs:8.4f}  {peer:<17} {interface:<9} {case}"
        self.lines.append((theirs / ours, line))
        print(line, file=sys.stderr, flush=True)

    def show(self) -> None:
        print("   ratio     faro     peer", *(line for _, line in sorted(self.lines)), sep="\n")
        mean = statistics.geometric_mean(speed for speed, _ in self.lines)
        print(f"{len(self.lines)} cases, with a geometric mean of {mean:.2f}x")


def process_seconds(bench: Bench, *words: object) -> float:
    options = {"check": True, "stdout": subprocess.DEVNULL, "env": os.environ | {"FARO_PROGRESS": "0"}}
    run = functools.partial(subprocess.run, list(map(str, words)), **options)
    return statistics.median(timeit.repeat(run, number=1, repeat=bench.runs + 1)[1:])
