"""Many ranks, slow links and hot keys. The hosts are network namespaces on this machine, which needs root."""

import json
import statistics
import subprocess
from dataclasses import dataclass

import numpy as np
from harness import HERE, Bench, json_from, ratio, row

MIB = 1 << 20
FIGURES = "messagesBetween", "messagesWithin", "bytesBetween", "bytesWithin"


def shuffle_costs(bench: Bench, slots: list[int], links: list[str], *arguments: object, **env: str) -> dict[str, float]:
    """The medians of a shuffle on hosts with so many ranks each."""
    hosts = [HERE.parents[1] / "scripts/with-hosts", "--slots", ",".join(map(str, slots)), *links]
    command = [*hosts, "mpirun", bench.programs / "network", *arguments]
    runs = [json_from(command, FARO_PROGRESS="0", **env) for _ in range(bench.runs)]
    return {name: statistics.median(run[name] for run in runs) for name in runs[0]}


def network(bench: Bench) -> None:
    row("seconds", "faro", "MPI_Alltoallv", "relative speed")
    for rate, mebibytes in ("100mbit", 48), ("1gbit", 256):
        costs = shuffle_costs(bench, [1, 1, 1], ["--rate", rate], mebibytes, "bare")
        row(rate, costs["seconds"], costs["bare"], ratio(costs["bare"], costs["seconds"]))
    costs = shuffle_costs(bench, [1, 1, 1], ["--rate", "1gbit"], "combining")
    row("reduceByKey at 1gbit", "combined", "uncombined", "gain")
    for name, combined, plain in ("seconds", "seconds", "plainSeconds"), ("bytes", "bytes", "plainBytes"):
        row(name, costs[combined], costs[plain], ratio(costs[plain], costs[combined]))


def routes(bench: Bench) -> None:
    row("", "direct", "by nodes", "messages direct", "by nodes")
    for name, slots, links, mebibytes in (
        ("100 Mbit/s", [8] * 8, ["--rate", "100mbit"], 8),
        ("1 Gbit/s", [8] * 8, ["--rate", "1gbit"], 16),
        ("5 ms", [4] * 4, ["--delay", "5", "--rate", "10mbit"], 1),
        ("uneven, 100 Mbit/s", [16, 12, 12, 8, 8, 4, 3, 1], ["--rate", "100mbit"], 4),
    ):
        if bench.matching in name:
            both = [shuffle_costs(bench, slots, links, mebibytes, FARO_ROUTE=route) for route in ("direct", "nodes")]
            row(name, *(costs[figure] for figure in ("seconds", "messagesBetween") for costs in both))


@dataclass
class Shuffle:
    """One that goes by nodes."""

    hosts: int
    ranks_each: int
    mebibytes: int
    budget: int = 64

    def fewest_rounds(self) -> float:
        """Ranks that wait for a core join rounds half empty, and so take more."""
        return self.mebibytes / min(16, self.budget / 64) + 4

    def terms(self, rounds: float) -> dict[str, list[float]]:
        """What each figure should be a sum of, by the design: some for each round, and some for the whole shuffle."""
        hosts, each = self.hosts, self.ranks_each
        lanes = max(1, each // (hosts - 1))
        links, pairs = hosts * (hosts - 1) * lanes, hosts * each * (each - 1)
        everything = self.mebibytes * MIB * hosts * each
        leaving = everything * (1 - 1 / hosts)
        return {
            "messagesBetween": [links * rounds, links, hosts * rounds],
            "messagesWithin": [pairs * rounds, pairs],
            "bytesBetween": [leaving],
            "bytesWithin": [leaving * (2 - (1 + lanes) / each) + everything / hosts * (1 - 1 / each)],
        }

    def measure(self, bench: Bench) -> dict[str, float]:
        env = {"FARO_ROUTE": "nodes", "FARO_MEMORY": f"{self.budget}M"}
        return shuffle_costs(bench, [self.ranks_each] * self.hosts, [], self.mebibytes, **env)

    def show(self, kind: str, figures: dict[str, float]) -> None:
        cells = [figures[name] / (MIB if name.startswith("bytes") else 1) for name in ("rounds", *FIGURES)]
        extra = [figures["partners"], figures["buffers"] / MIB] if "buffers" in figures else []
        row(f"{self.hosts}x{self.ranks_each}, {self.mebibytes} {kind}", *(f"{cell:,.0f}" for cell in cells + extra))


def ranks(bench: Bench) -> None:
    """Fits a model on up to 64 ranks, checks it on 256, and gives its figures for 10,000."""
    row("hosts, MiB each", "rounds", "messages between", "within", "MiB between", "within", "partners", "buffers, MiB")
    shapes = (4, 4), (8, 4), (4, 8), (16, 4), (8, 8)
    cases = [Shuffle(hosts, each, size) for hosts, each in shapes for size in (2, 12)]
    measured = [case.measure(bench) for case in cases]
    for case, figures in zip(cases, measured):
        case.show("", figures)
    weights = {}
    for name in FIGURES:
        # Each case counts by its relative error.
        terms = [
            np.array(case.terms(figures["rounds"])[name]) / figures[name] for case, figures in zip(cases, measured)
        ]
        weights[name] = np.linalg.lstsq(np.array(terms), np.ones(len(cases)), rcond=None)[0]
        print(name, weights[name].round(3))
    large = Shuffle(16, 16, 8)
    counted = large.measure(bench)
    large.show("counted", counted)
    huge = Shuffle(100, 100, 1024, budget=2048)
    for case, rounds in (large, counted["rounds"]), (huge, huge.fewest_rounds()):
        case.show(
            "model", {"rounds": rounds} | {name: float(weights[name] @ case.terms(rounds)[name]) for name in FIGURES}
        )


def skew(bench: Bench) -> None:
    row("", "keys", "seconds", "of even keys'", "largest / mean")
    launch = ["mpirun", "--oversubscribe", "-n", bench.cores, bench.programs / "skew"]
    command = map(str, [*launch, int(20e6 * bench.scale), bench.runs, bench.matching])
    lines = subprocess.run(list(command), check=True, stdout=subprocess.PIPE).stdout.splitlines()
    cases = sorted(map(json.loads, lines), key=lambda case: str(case["job"]))
    even = {case["job"]: case["seconds"] for case in cases if case["keys"] == "even"}
    for case in cases:
        row(case["job"], case["keys"], case["seconds"], ratio(case["seconds"], even[case["job"]]), case["largest"])
