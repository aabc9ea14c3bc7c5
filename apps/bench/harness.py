"""Runs one side of a benchmark, and prints the results."""

import functools
import json
import math
import os
import statistics
import subprocess
import sys
import timeit
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent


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


def check_answers(job: str, ours: Result, *others: Result) -> None:
    for other in others:
        for a, b in zip(ours.answer, other.answer, strict=True):
            if not (a == b if isinstance(a, int) and isinstance(b, int) else math.isclose(a, b, rel_tol=1e-9)):
                sys.exit(f"{job}: the answers differ: {ours.answer} and {other.answer}")


def row(name: str, *cells: float | str) -> None:
    print(f"{name:<18}", *(f"{cell:>16}" if isinstance(cell, str) else f"{cell:16.3f}" for cell in cells), flush=True)


def ratio(slower: float, faster: float) -> str:
    return f"{slower / faster:.2f}x"


def process_seconds(bench: Bench, *words: object) -> float:
    options = {"check": True, "stdout": subprocess.DEVNULL, "env": os.environ | {"FARO_PROGRESS": "0"}}
    run = functools.partial(subprocess.run, list(map(str, words)), **options)
    return statistics.median(timeit.repeat(run, number=1, repeat=bench.runs + 1)[1:])
