"""PySpark's spelling of DataFrame calls, turned into programs for frame_machine."""

import json
import re


class NoCounterpart(Exception):
    pass


class Column(str):
    """SQL, with PySpark's methods."""

    def alias(self, name):
        return Column(f"{self} AS {name}")

    def asc(self):
        return self

    def desc(self):
        return Column(f":d:{self}")

    def asc_nulls_last(self):
        return Column(f":l:{self}")

    def desc_nulls_first(self):
        return Column(f":df:{self}")

    def eqNullSafe(self, other):
        return Column(f"{self} <=> {other}")

    def __eq__(self, other):
        return Column(f"{self} = {other}")

    __hash__ = str.__hash__


class Functions:
    def col(self, name):
        return Column(name)

    def desc(self, name):
        return Column(name).desc()

    def countDistinct(self, name):
        return Column(f"count(DISTINCT {name})")

    def __getattr__(self, function):
        if function == "current_date":
            raise NoCounterpart(function)
        return lambda *arguments: Column(f"{function}({', '.join(arguments)})")


class Frame:
    def __init__(self, *calls):
        self.calls = calls

    def then(self, *words):
        return Frame(*self.calls, tuple(map(str, words)))

    def with_other(self, other, *words):
        return Frame(*self.calls, *other.calls).then(*words)

    def __getattr__(self, name):
        if name in (
            "filter",
            "select",
            "distinct",
            "orderBy",
            "limit",
            "coalesce",
            "cache",
            "describe",
            "dropna",
            "fillna",
            "count",
            "printSchema",
        ):
            return lambda *arguments: self.then(name, *arguments)
        if name in ("crossJoin", "union", "intersect", "subtract"):
            return lambda other: self.with_other(other, name)
        if name == "k":
            return Column(name)
        raise NoCounterpart(name)

    def selectExpr(self, *columns):
        return self.select(*columns)

    def unionByName(self, other):
        return self.union(other)

    def join(self, other, on=(), how="inner"):
        if isinstance(on, Column):
            return self.with_other(other, "joinOn", how, on)
        return self.with_other(other, "join", how, *([on] if isinstance(on, str) else on))

    def groupBy(self, *keys):
        return Grouped(self, keys)

    def agg(self, *aggregates):
        return self.groupBy().agg(*aggregates)

    def repartition(self, count, *keys, call="repartition"):
        if isinstance(count, str):
            raise NoCounterpart("a partitioning with no count")
        return self.then(call, count, *keys)

    def repartitionByRange(self, count, *keys):
        return self.repartition(count, *keys, call="repartitionByRange")

    def show(self, rows=20, truncate=True, vertical=False):
        if vertical:
            raise NoCounterpart("vertical")
        return self.then("show", rows, 20 if truncate is True else int(truncate))

    def program(self):
        ends_in_action = self.calls[-1][0] in ("count", "sizes", "ids", "show", "printSchema", "write")
        return "\x1e".join("\x1f".join(call) for call in (self if ends_in_action else self.then("collect")).calls)


class Grouped:
    def __init__(self, frame, keys):
        self.frame, self.keys = frame, keys

    def agg(self, *aggregates):
        return self.frame.then("agg", len(self.keys), *self.keys, *aggregates)

    def count(self):
        return self.agg("count(*)")

    def avg(self, name):
        return self.agg(f"avg({name})")

    def sum(self, *names):
        if not names:
            raise NoCounterpart("a sum of every column")
        return self.agg(*(f"sum({name})" for name in names))


def read_csv(path, **options):
    return Frame().then("csv", path, *(word for option in options.items() for word in option))


def run_frames(test, frames, ranks, **env):
    """Each frame's result, from one job."""
    (test.folder / "programs").write_text("".join(frame.program() + "\n" for frame in frames))
    output = test.mpirun(ranks, "tests/frame_machine", "programs", env=env).stdout
    lines = re.sub(r"(?<!\\)\\x(..)", r"\\u00\1", output).split("\n")[:-1]
    test.assertEqual(len(lines), len(frames))
    return [json.loads(line) for line in lines]
