"""The questions of db-benchmark, the usual test of DataFrame engines, from memory.

As there, each engine loads the tables off the clock in whatever form suits it, and keeps the whole result.
"""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import numpy as np
import polars as pl
from harness import Bench, Ranking
from queries import ROWS, connect, in_duckdb, in_faro, rank

Numbers = Any
Tables = dict[str, pl.DataFrame]


class Variant(NamedTuple):
    groups: int = 100
    nulls: float = 0  # percent
    in_order: bool = False


VARIANTS = {
    "plain": Variant(),
    "nulls": Variant(nulls=5),
    "2 groups": Variant(groups=2),
    "10 groups": Variant(groups=10),
    "1000 groups": Variant(groups=1000),
    "sorted": Variant(in_order=True),
}
GROUPINGS = {
    "g1": ("id1", ["sum(v1) AS v"]),
    "g2": ("id1 id2", ["sum(v1) AS v"]),
    "g3": ("id3", ["sum(v1) AS w", "avg(v3) AS v"]),
    "g4": ("id4", ["avg(v1) AS u", "avg(v2) AS w", "avg(v3) AS v"]),
    "g5": ("id6", ["sum(v1) AS u", "sum(v2) AS w", "sum(v3) AS v"]),
    "g6": ("id4 id5", ["median(v3) AS w", "stddev(v3) AS v"]),
    "g7": ("id3", ["max(v1) - min(v2) AS v"]),
    "g9": ("id2 id4", ["pow(corr(v1, v2), 2) AS v"]),
    "g10": ("id1 id2 id3 id4 id5 id6", ["sum(v3) AS v", "count(*) AS w"]),
}
TWO_LARGEST = (
    "SELECT id6, v3 FROM (SELECT id6, v3, row_number() OVER (PARTITION BY id6 ORDER BY v3 DESC) AS place"
    " FROM facts WHERE v3 IS NOT NULL) WHERE place <= 2"
)
# What Polars' SQL lacks.
POLARS_CALLS = {"count(*) AS w": pl.len(), "pow(corr(v1, v2), 2) AS v": pl.corr("v1", "v2") ** 2}
JOINS = {
    "j1": ("small", "id1", "inner"),
    "j2": ("medium", "id2", "inner"),
    "j3": ("medium", "id2", "left"),
    "j4": ("medium", "id5", "inner"),
    "j5": ("large", "id3", "inner"),
}


def generate(rows: int, variant: Variant, seed: int) -> Tables:
    rng = np.random.default_rng(seed)
    groups, nulls, in_order = variant
    tables: Tables = {}

    def draw(most: int) -> Numbers:
        return rng.integers(1, most + 1, rows)

    def label(numbers: Numbers, width: int = 0) -> pl.Series:
        return "id" + pl.Series(numbers).cast(pl.String).str.zfill(width)

    def measure(count: int) -> Numbers:
        return np.round(rng.random(count) * 100, 6)

    def add(name: str, may_be_null: list[str], **columns: Numbers | pl.Series) -> None:
        table = pl.DataFrame(columns)
        for column in may_be_null if nulls else []:
            gone = pl.Series(rng.random(len(table)) * 100 < nulls)
            table = table.with_columns(pl.when(~gone).then(column).alias(column))
        if in_order:
            table = table.sort([column for column in table.columns if column.startswith("id")])
        tables[name] = table

    add(
        "facts",
        ["id1", "id2", "id4", "id5", "v1", "v2", "v3"],
        id1=label(draw(groups), 3),
        id2=label(draw(groups), 3),
        id3=label(draw(rows // groups), 10),
        id4=draw(groups),
        id5=draw(groups),
        id6=draw(rows // groups),
        v1=draw(5),
        v2=draw(15),
        v3=measure(rows),
    )

    # Each side has its own tenth of the keys, so nine in ten rows find a match.
    sizes = [max(rows // 1_000_000, 10), max(rows // 1_000, 10), rows]
    keys = [rng.permutation(size + size // 10) + 1 for size in sizes]

    def side(level: int, count: int, own: slice) -> Numbers:
        pool = keys[level][own][: sizes[level]]
        return rng.permutation(np.concatenate([pool, rng.choice(pool, count - len(pool))]))

    def join_table(name: str, levels: int, own: slice, value: str, may_be_null: list[str]) -> None:
        count = sizes[levels - 1]
        numbers = {f"id{level + 1}": side(level, count, own) for level in range(levels)}
        labels = {f"id{level + 4}": label(column) for level, column in enumerate(numbers.values())}
        add(name, may_be_null, **numbers, **labels, **{value: measure(count)})

    join_table("left", 3, slice(None), "w", ["id1", "id2", "id3", "w"])
    for levels, name in enumerate(["small", "medium", "large"], start=1):
        join_table(name, levels, slice(None, None, -1), "v", [])
    return tables


def program_of(*calls: list[str]) -> str:
    return "\x1e".join(map("\x1f".join, calls))


def faro_programs(tables: Tables, folder: Path) -> dict[str, str]:
    for name, table in tables.items():
        table.write_csv(folder / f"{name}.csv")
    return faro_questions(tables, lambda name: ["csv", str(folder / f"{name}.csv")])


def faro_questions(tables: Tables, reader: Callable[[str], list[str]]) -> dict[str, str]:
    calls = {
        name: [reader("facts"), ["agg", str(len(keys.split())), *keys.split(), *results]]
        for name, (keys, results) in GROUPINGS.items()
    }
    calls["g8"] = [reader("facts"), ["sql", TWO_LARGEST, "facts"]]
    for name, (other, key, how) in JOINS.items():
        # DuckDB leaves a key where the left side has it, and Faro puts it first.
        rest = [column + "_right" * (column in tables["left"]) for column in tables[other].columns if column != key]
        calls[name] = [reader("left"), reader(other), ["join", how, key], ["select", *tables["left"].columns, *rest]]
    return {name: program_of(*steps, ["count"]) for name, steps in calls.items()}


def load_into_duckdb(db: Any, tables: Tables) -> dict[str, str]:
    """Gives the questions. Strings with few values become enums, as in db-benchmark."""
    for name, table in tables.items():
        db.register(f"plain_{name}", table.to_arrow())
    labels = {
        "few": "SELECT id1 x FROM plain_facts UNION SELECT id2 FROM plain_facts",
        "level1": "SELECT id4 x FROM plain_left UNION SELECT id4 FROM plain_large",
        "level2": "SELECT id5 x FROM plain_left UNION SELECT id5 FROM plain_large",
    }
    for name, values in labels.items():
        db.execute(f"CREATE TYPE {name} AS ENUM (FROM ({values}) WHERE x IS NOT NULL)")
    enums = {"facts": "id1::few AS id1, id2::few AS id2", "small": "id4::level1 AS id4"}
    for name in tables:
        casts = enums.get(name, "id4::level1 AS id4, id5::level2 AS id5")
        db.execute(f'CREATE TABLE "{name}" AS SELECT * REPLACE ({casts}) FROM plain_{name}')
        db.unregister(f"plain_{name}")
    return duckdb_questions()


def duckdb_questions() -> dict[str, str]:
    questions = {
        name: f"SELECT {', '.join(keys.split() + results)} FROM facts GROUP BY {', '.join(keys.split())}"
        for name, (keys, results) in GROUPINGS.items()
    }
    questions["g8"] = TWO_LARGEST
    return questions | {
        name: f'SELECT * FROM "left" {how} JOIN {other} USING ({key})' for name, (other, key, how) in JOINS.items()
    }


def polars_plans(loaded: dict[str, pl.LazyFrame]) -> dict[str, pl.LazyFrame]:
    plans = {
        name: loaded["facts"]
        .group_by(keys.split())
        .agg(POLARS_CALLS[sql] if sql in POLARS_CALLS else pl.sql_expr(sql) for sql in results)
        for name, (keys, results) in GROUPINGS.items()
    }
    plans["g8"] = loaded["facts"].drop_nulls("v3").group_by("id6").agg(pl.col("v3").top_k(2)).explode("v3")
    kinds: dict[str, Any] = {name: how for name, (_, _, how) in JOINS.items()}
    return plans | {
        name: loaded["left"].join(loaded[other], key, kinds[name]) for name, (other, key, _) in JOINS.items()
    }


def compare_tables(bench: Bench) -> None:
    for label, variant in VARIANTS.items():
        if bench.matching not in label:
            continue
        tables = generate(round(ROWS * bench.scale), variant, bench.seed)
        ranking = Ranking()
        with tempfile.TemporaryDirectory(dir=bench.data.parent) as folder, connect(bench) as db:
            ours = in_faro(bench, Path(folder), faro_programs(tables, Path(folder)))
            plans = polars_plans(
                {name: table.cast({pl.String: pl.Categorical}).lazy() for name, table in tables.items()}
            )
            for name, sql in load_into_duckdb(db, tables).items():
                rank(bench, ranking, f"{label}: {name}", ours[name], in_duckdb(bench, db, sql), plans[name])
        ranking.show()


def compare_in_budget(bench: Bench) -> None:
    """Each engine has a tenth of the size of the question's tables as CSV, and so keeps those on disk."""
    tables = generate(round(ROWS * bench.scale), Variant(), bench.seed)
    ranking = Ranking()
    with tempfile.TemporaryDirectory(dir=bench.data.parent) as name:
        folder = Path(name)
        programs = faro_programs(tables, folder)
        with connect(bench, str(folder / "tables.duckdb")) as db:
            questions = load_into_duckdb(db, tables)
        for question, inputs in ("g10", ["facts"]), ("j5", ["left", "large"]):
            budget = sum((folder / f"{table}.csv").stat().st_size for table in inputs) // 10
            ours = in_faro(bench, folder, {question: programs[question]}, str(budget // bench.cores))[question]
            # DuckDB gets more if it cannot finish in that.
            for times in 1, 2, 4, 8:
                with connect(bench, str(folder / "tables.duckdb")) as db:
                    db.execute(f"SET memory_limit = '{times * budget}B'")
                    try:
                        theirs = in_duckdb(bench, db, questions[question])
                    except duckdb.OutOfMemoryException:
                        continue
                case = f"{question} in {budget >> 20} MiB, and DuckDB in {times * budget >> 20} MiB"
                rank(bench, ranking, case, ours, theirs, None)
                break
            else:
                print(f"{question} takes {ours.seconds:.2f} s in {budget >> 20} MiB, and DuckDB does not finish")
    ranking.show()
