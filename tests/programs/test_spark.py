"""Compares Faro with results that were recorded from Spark."""

import json
import math

from departures import DEPARTURES, NO_MEANING, RAISES
from support import SOURCE, ProgramTest

RESULTS = ("value", "sorted", "raises")


def recorded_cases():
    """Each is (name, parallelism, fields for the program, how to compare, Spark's result)."""
    for file in ("operations.json", "partitioning.json"):
        for case in json.loads((SOURCE / "tests/spark" / file).read_text())["cases"]:
            group = case.pop("group")
            parallelism = case.pop("parallelism", None)
            case.pop("message", None)
            expression = case.pop("expr", group)
            if group in ("unary", "binary"):
                variants = [(inputs.split(","), "value", result) for inputs, result in case.items()]
            else:
                kind = next(kind for kind in RESULTS if kind in case)
                result = case.pop(kind)
                variants = [([str(value) for value in case.values()], kind, RAISES if kind == "raises" else result)]
            for arguments, kind, result in variants:
                name = " ".join([expression, *arguments] + ([f"parallelism={parallelism}"] if parallelism else []))
                if group != "pyspark":
                    yield name, parallelism, [expression, *arguments], kind, result


def order(value):
    if isinstance(value, list):
        return 3, [order(item) for item in value]
    return (0, 0) if value is None else (2 if isinstance(value, str) else 1, value)


def close(a, b):
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(close(a[key], b[key]) for key in a)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(close, a, b))
    if isinstance(a, float) or isinstance(b, float):
        return isinstance(a, int | float) and isinstance(b, int | float) and math.isclose(a, b, rel_tol=1e-12)
    return a == b


class SparkTest(ProgramTest):
    def results(self, ranks, parallelism, cases):
        (self.folder / "cases").write_text("".join("\t".join(fields) + "\n" for _, _, fields, _, _ in cases))
        env = {"FARO_PARALLELISM": str(parallelism or "")}
        lines = self.mpirun(ranks, "tests/spark_ports", "cases", env=env).stdout.splitlines()
        return zip(cases, map(json.loads, lines), strict=True)

    def check(self, name, kind, spark, faro):
        if faro == {"unported": True}:
            self.assertTrue(any(text in name for texts in NO_MEANING.values() for text in texts), "it has no port")
            return
        if isinstance(faro, dict) and "raises" in faro:
            faro = RAISES
        elif kind == "sorted":
            # The recording sorted each group too. Only groupBy's input is not in that order already.
            faro = sorted(([key, sorted(group)] for key, group in faro) if ".groupBy(" in name else faro, key=order)
        for cases in DEPARTURES.values():
            if name in cases:
                self.assertFalse(close(faro, spark), "this is listed as a departure, but matches Spark")
                self.assertTrue(cases[name](faro) if callable(cases[name]) else close(faro, cases[name]), faro)
                return
        self.assertTrue(close(faro, spark), f"Faro gave {faro}, and Spark {spark}")

    def test_each_case_matches_or_is_a_listed_departure(self):
        cases = list(recorded_cases())
        self.assertGreater(len(cases), 700)
        # The recording's default parallelism was 2, which Faro's is on 1 or 2 ranks.
        for ranks, parallelism in (1, None), (2, None), (3, 6), (7, 50):
            chosen = [case for case in cases if case[1] == parallelism]
            for (name, _, _, kind, spark), faro in self.results(ranks, parallelism, chosen):
                with self.subTest(name, ranks=ranks):
                    self.check(name, kind, spark, faro)

    def test_each_departure_is_a_recorded_case_and_is_in_the_manual(self):
        names = {case[0] for case in recorded_cases()}
        manual = (SOURCE / "docs/spark.md").read_text()
        for topic in DEPARTURES | NO_MEANING:
            self.assertIn(f"| {topic} |", manual)
            self.assertLessEqual(set(DEPARTURES.get(topic, ())), names)
