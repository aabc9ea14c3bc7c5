"""Draws tables and a query on them from a seed, so that speed and answers are tried on shapes that nobody chose.

DuckDB makes the tables. A query comes both as SQL and as the DataFrame calls that frame_calls.hpp reads.
"""

import math
import random
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Call = tuple[str, ...]

# How each kind of key spells the number {}, and its type in Faro.
KEYS = {
    "dense": ("{}", "long"),
    "sparse": ("{} * 2654435761 % 1000000000039 - 500000000000", "long"),
    "real": ("{} * 0.25::DOUBLE", "double"),
    "date": ("DATE '1990-01-01' + ({})::INTEGER", "date"),
    "word": ("'k' || ({})", "string"),
    "phrase": ("'a rather long name of ' || ({}) || ' in the table'", "string"),
}
MAX_DATES = 2_000_000
AGGREGATES = ["sum({})", "sum({})", "avg({})", "min({})", "max({})", "count({})", "stddev({})"]
FORMULAS = [
    "{0} + {1}",
    "{0} * (1 - {1} * 1.0e-3)",
    "abs({0} - {1})",
    "coalesce({0}, {1}, 0)",
    "CASE WHEN {0} > {1} THEN {0} ELSE 0 END",
    "sqrt({0} * {0} + {1} * {1})",
]


@dataclass
class Column:
    name: str
    type: str
    sql: str  # of the row number i
    kind: str = ""  # of a key
    values: int = 0  # for a key, how many; for a measure, the largest


@dataclass
class Table:
    name: str
    rows: int
    columns: list[Column] = field(default_factory=list)
    order: str = ""

    def create(self, db: Any) -> None:
        cells = ", ".join(f"{column.sql} AS {column.name}" for column in self.columns)
        order = f"ORDER BY {self.order}" if self.order else ""
        db.execute(f"CREATE TABLE {self.name} AS SELECT {cells} FROM range({self.rows}) AS numbers(i) {order}")

    def reader(self, folder: Path) -> Call:
        schema = ",".join(f"{column.name} {column.type}" for column in self.columns)
        return "csv", str(folder / f"{self.name}.csv"), "header", "True", "schema", schema


class Drawing:
    """Tables of up to `rows` rows, and one query. Its result is in a defined order only if `is_ordered`."""

    def __init__(self, seed: int, rows: int, folder: Path) -> None:
        self.random = random.Random(seed)
        self.folder = folder
        self.names = 0
        self.traits: list[str] = []
        self.is_ordered = False
        facts = self.table("facts", round(rows * self.random.uniform(0.3, 1)), keys=self.random.randint(2, 5))
        facts.columns.append(Column("id", "long", "i"))
        self.tables = [facts]
        self.columns = list(facts.columns)
        self.calls = [facts.reader(folder)]
        self.source = "facts"
        self.sql = self.question()

    def question(self) -> str:
        for _ in range(self.random.choice([0, 0, 0, 1, 2, 2, 3, 4, 5])):
            self.join()
        if self.random.random() < 0.6:
            self.filter()
        return self.random.choice([self.group] * 5 + [self.total, self.distinct, self.top, self.sort, self.project])()

    def duckdb_sql(self) -> str:
        return self.sql

    def program(self, as_sql: bool = False, cached: bool = False) -> str:
        """Cached tables are packed, and have dictionaries."""
        calls = self.calls
        if as_sql:
            calls = [table.reader(self.folder) for table in self.tables]
            calls.append(("sql", self.sql, *(table.name for table in self.tables)))
        calls = [step for call in calls for step in [call, ("cache",)][: 1 + (cached and call[0] == "csv")]]
        return "\x1e".join("\x1f".join(call) for call in [*calls, ("collect",)]) + "\n"

    def write_tables(self, db: Any) -> None:
        for table in self.tables:
            table.create(db)
            db.table(table.name).write_csv(table.reader(self.folder)[1], header=True)

    # Tables

    def name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def uniform(self) -> str:
        """SQL for a number from 0 to 1, which is another in each call."""
        return f"(hash(xor(hash(i), {self.random.getrandbits(60)}::UBIGINT)) % 1000000007 / 1000000007)"

    def perhaps_null(self, sql: str) -> str:
        share = self.random.choice([0, 0, 0, 0.01, 0.05, 0.3])
        return f"CASE WHEN {self.uniform()} >= {share} THEN {sql} END" if share else sql

    def key(self, rows: int) -> Column:
        kind = self.random.choice(list(KEYS))
        values = min(
            round(math.exp(self.random.uniform(math.log(2), math.log(rows + 2)))),
            MAX_DATES if kind == "date" else rows + 2,
        )
        skew = self.random.choice([1, 1, 1, 3, 10])
        spelling, type_name = KEYS[kind]
        number = f"floor(pow({self.uniform()}, {skew}) * {values})::BIGINT"
        return Column(self.name("k"), type_name, self.perhaps_null(spelling.format(number)), kind, values)

    def measure(self) -> Column:
        largest = self.random.choice([5, 100, 1_000_000])
        number = f"{self.uniform()} * {largest}"
        type_name, sql = self.random.choice([("long", f"floor({number})::BIGINT"), ("double", f"round({number}, 4)")])
        return Column(self.name("m"), type_name, self.perhaps_null(sql), values=largest)

    def table(self, name: str, rows: int, keys: int) -> Table:
        columns = [self.key(rows) for _ in range(keys)]
        columns += [self.measure() for _ in range(self.random.choice([1, 2, 3, 8]))]
        return Table(name, rows, columns, order=columns[0].name if self.random.random() < 0.2 else "")

    # Queries

    def keys(self, most: int) -> list[Column]:
        keys = [column for column in self.columns if column.kind]
        return self.random.sample(keys, self.random.randint(1, min(most, len(keys))))

    def some_measure(self) -> Column:
        return self.random.choice([column for column in self.columns if column.values and not column.kind])

    def number(self) -> str:
        formula = self.random.choice(FORMULAS) if self.random.random() < 0.4 else "{0}"
        return formula.format(self.some_measure().name, self.some_measure().name)

    def join(self) -> None:
        """With a table that has one row for each of most of a key's values."""
        key = self.keys(1)[0]
        other = self.table(self.name("t"), math.ceil(key.values * self.random.choice([1, 0.9, 0.9, 0.5])), keys=1)
        self.columns += other.columns
        number = f"i * 2654435761 % {key.values}"  # a prime, so no value comes twice
        match = Column(self.name("j"), key.type, KEYS[key.kind][0].format(f"({number})"))
        other.columns = [*other.columns, match]
        self.tables.append(other)
        how = self.random.choice(["inner", "inner", "left"])
        self.calls += [other.reader(self.folder), ("joinOn", how, f"{key.name} = {match.name}")]
        self.source += f" {how} JOIN {other.name} ON {key.name} = {match.name}"
        self.traits.append(f"{how} join on {key.values} {key.kind}")

    def filter(self) -> None:
        share = self.random.choice([0.001, 0.05, 0.5, 0.95])
        column = self.some_measure()
        condition = f"{column.name} < {share * column.values}"
        if self.random.random() < 0.3:
            condition += f" {self.random.choice(['AND', 'OR'])} {self.number()} > 3"
        self.calls.append(("filter", condition))
        self.source += f" WHERE {condition}"
        self.traits.append(f"filter {share:g}")

    def note_keys(self, what: str, keys: list[Column]) -> list[str]:
        self.traits.append(f"{what} " + " x ".join(f"{key.values} {key.kind}" for key in keys))
        return [key.name for key in keys]

    def aggregates(self) -> list[str]:
        calls = [self.random.choice(AGGREGATES).format(self.number()) for _ in range(self.random.randint(1, 5))]
        calls += self.random.choice([[], [], ["count(*)"], [f"count(DISTINCT {self.keys(1)[0].name})"]])
        return [f"{call} AS {self.name('a')}" for call in calls]

    def group(self) -> str:
        keys, results = self.note_keys("group by", self.keys(3)), self.aggregates()
        self.calls.append(("agg", str(len(keys)), *keys, *results))
        return f"SELECT {', '.join(keys + results)} FROM {self.source} GROUP BY {', '.join(keys)}"

    def total(self) -> str:
        results = self.aggregates()
        self.traits.append("totals")
        self.calls.append(("agg", "0", *results))
        return f"SELECT {', '.join(results)} FROM {self.source}"

    def distinct(self) -> str:
        keys = self.note_keys("distinct", self.keys(3))
        self.calls += [("select", *keys), ("distinct",)]
        return f"SELECT DISTINCT {', '.join(keys)} FROM {self.source}"

    def selected(self, names: list[str]) -> str:
        others = [column.name for column in self.columns if column.name not in names and self.random.random() < 0.4]
        results = [*names, *others, f"{self.number()} AS {self.name('f')}"]
        self.calls.append(("select", *results))
        return f"SELECT {', '.join(results)} FROM {self.source}"

    def project(self) -> str:
        self.traits.append("select")
        return self.selected([])

    def ordered_by(self, names: list[str]) -> str:
        """The row number settles ties."""
        self.is_ordered = True
        sql = self.selected([*names, "id"])
        downward = [self.random.random() < 0.5 for _ in names]
        self.calls.append(("orderBy", *(f":{'d' * down}l:{name}" for name, down in zip(names, downward)), "id"))
        keys = [f"{name} {'DESC' if down else 'ASC'} NULLS LAST" for name, down in zip(names, downward)]
        return f"{sql} ORDER BY {', '.join(keys)}, id"

    def sort(self) -> str:
        return self.ordered_by(self.note_keys("sort by", self.keys(2)))

    def top(self) -> str:
        count = self.random.choice([10, 1000])
        sql = self.ordered_by([self.some_measure().name])
        self.traits.append(f"top {count}")
        self.calls.append(("limit", str(count)))
        return f"{sql} LIMIT {count}"
