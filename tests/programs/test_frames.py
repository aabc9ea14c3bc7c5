"""Random queries on random tables, beside SQLite."""

import gzip
import random
import sqlite3
import statistics

from frames import Column, read_csv, run_frames
from support import ProgramTest
from test_spark import close, order

WORDS = [
    "",
    "a",
    "b",
    "a b",
    "007",
    "NA",
    "x,y",
    'say "hi"',
    "two\nlines",
    "é",
    "a rather long string, past any inline buffer",
]
TABLES = 4
# Every table has these, with and without nulls, so that each way of packing rows is used.
COLUMNS = ["id", "i", "n", "d", "s", "t"]
CONDITIONS = [
    "i > 3",
    "n IS NULL OR d < 2",
    "NOT (n = i) AND s <> 'a'",
    "t LIKE 'a%'",
    "n IN (1, 2, NULL)",
    "d BETWEEN i AND 6",
    "n <> 0 AND i % n = 1",
]
FORMULAS = [
    "i + n",
    "coalesce(n, -1)",
    "CASE WHEN d > 2 THEN s ELSE t END",
    "length(s)",
    "s || t",
    "substr(t, 2, 3)",
    "abs(d - i)",
]
AGGREGATES = [
    "count(*)",
    "count(n)",
    "count(DISTINCT s)",
    "count(DISTINCT i)",
    "sum(i)",
    "sum(n)",
    "sum(d)",
    "avg(n)",
    "min(d)",
    "max(n)",
    "min(s)",
    "max(t)",
    "variance(d)",
]


class Variance:
    def __init__(self):
        self.values = []

    def step(self, value):
        self.values += [] if value is None else [value]

    def finalize(self):
        return statistics.variance(self.values) if len(self.values) > 1 else None


def cell(value):
    if isinstance(value, str):
        return '"' + value.replace('"', '""') + '"'
    return "" if value is None else repr(value)


class FramesTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.random = random.Random(1)
        self.db = self.enterContext(sqlite3.connect(":memory:"))
        self.db.create_aggregate("variance", 1, Variance)
        for table in range(TABLES):
            self.add_table(table, size=[3, 40, 300, 1500][table])

    def add_table(self, table, size):
        def maybe(value):
            return None if self.random.random() < 0.2 else value

        pick, keys = self.random.choice, 4 + size // 5
        rows = [(0, 1, 2, 0.5, "a", "b")] + [
            (
                row,
                pick(range(keys)),
                maybe(pick(range(keys))),
                maybe(pick(range(2 * keys)) / 2),
                maybe(pick(WORDS)),
                pick(WORDS) + str(pick(range(keys))),
            )
            for row in range(1, size)
        ]
        self.db.execute(f"CREATE TABLE t{table} ({', '.join(COLUMNS)})")
        self.db.executemany(f"INSERT INTO t{table} VALUES (?, ?, ?, ?, ?, ?)", rows)
        text = "".join(",".join(line) + "\n" for line in [COLUMNS, *(map(cell, row) for row in rows)]).encode()
        (self.folder / f"t{table}.csv").write_bytes(text)
        (self.folder / f"t{table}.csv.gz").write_bytes(gzip.compress(text))

    def some(self, items, most, least=1):
        return self.random.sample(items, self.random.randint(least, most))

    def source(self, keys=()):
        """A compressed file is never broadcast, and a partitioned one may need no shuffle."""
        table = self.random.randrange(TABLES)
        frame, sql = (
            read_csv(f"t{table}.csv" + self.random.choice(["", ".gz"]), blockSize=9000),
            f"SELECT * FROM t{table}",
        )
        if self.random.random() < 0.3:
            condition = self.random.choice(CONDITIONS)
            frame, sql = frame.filter(condition), f"{sql} WHERE {condition}"
        keys = keys if keys and self.random.random() < 0.7 else self.some(COLUMNS, 2)
        layouts = [
            frame,
            frame,
            frame.cache(),
            frame.repartition(3),
            frame.repartition(4, *keys),
            frame.repartitionByRange(4, *keys),
            frame.coalesce(2),
        ]
        return self.random.choice(layouts), f"({sql})"

    def grouping(self):
        keys, aggregates = self.some(COLUMNS[1:] + FORMULAS[:2], 2, least=0), self.some(AGGREGATES, 8)
        frame, sql = self.source(keys)
        return frame.groupBy(*keys).agg(*aggregates), f"SELECT {', '.join(keys + aggregates)} FROM {sql}" + (
            f" GROUP BY {', '.join(keys)}" if keys else ""
        )

    def joining(self):
        pairs = self.some([("id", "id"), ("i", "i"), ("n", "n"), ("t", "t"), ("d", "d")], 2)
        merges = self.random.random() < 0.5
        if not merges:
            pairs = [self.random.choice([pairs[0], ("i", "d"), ("d", "n"), ("id", "n")])] + pairs[1:]
        (left, a), (right, b) = self.source([pair[0] for pair in pairs]), self.source([pair[1] for pair in pairs])
        how = self.random.choice(["inner", "left", "right", "full", "semi", "anti"])
        on = " AND ".join(f"a.{x} = b.{y}" for x, y in pairs)
        frame = left.join(
            right, [x for x, _ in pairs] if merges else Column(on.replace("a.", "").replace("b.", "")), how
        )
        names = {name: f"a.{name}" for name in COLUMNS}
        if how in ("semi", "anti"):
            tail = f"{a} a WHERE {'NOT' if how == 'anti' else ''} EXISTS (SELECT 1 FROM {b} b WHERE {on})"
        else:
            tail = f"{a} a {how} JOIN {b} b ON {on}"
            for name in COLUMNS:
                merged = merges and (name, name) in pairs
                names[name if merged else name + "_right"] = f"coalesce(a.{name}, b.{name})" if merged else f"b.{name}"
        # Grouping by a key afterwards would show up a label that is false.
        if self.random.random() < 0.4:
            key = self.random.choice(pairs)[0]
            return frame.groupBy(key).count(), f"SELECT {names[key]}, count(*) FROM {tail} GROUP BY 1"
        kept = self.some(list(names), len(names))
        return frame.select(*kept), f"SELECT {', '.join(names[name] for name in kept)} FROM {tail}"

    def sorting(self):
        frame, sql = self.source()
        keys = [
            (key, self.random.choice(["", "d"]), self.random.choice("fl"))
            for key in self.some(COLUMNS[1:] + FORMULAS, 3)
        ] + [("id", "", "f")]
        kept, limit = self.some(COLUMNS + FORMULAS, 6), self.random.choice([7, 10**9])
        terms = [
            f"{key} {'DESC' if down else ''} NULLS {'FIRST' if nulls == 'f' else 'LAST'}" for key, down, nulls in keys
        ]
        frame = frame.orderBy(*(f":{down}{nulls}:{key}" for key, down, nulls in keys)).limit(limit)
        return frame.select(*kept), f"SELECT {', '.join(kept)} FROM {sql} ORDER BY {', '.join(terms)} LIMIT {limit}"

    def combining(self):
        kept = self.some(COLUMNS[1:], 2)
        (left, a), (right, b) = self.source(), self.source()
        left, right = left.select(*kept), right.select(*reversed(kept))
        choices = {
            "UNION ALL": left.union(right),
            "UNION": left.union(right).distinct(),
            "INTERSECT": left.intersect(right),
            "EXCEPT": left.subtract(right),
        }
        operator = self.random.choice(list(choices))
        return choices[operator], f"SELECT {', '.join(kept)} FROM {a} {operator} SELECT {', '.join(kept)} FROM {b}"

    def test_random_queries_match_sqlite(self):
        for ranks, memory in (1, ""), (2, ""), (3, "32K"), (7, ""):
            queries = [
                make() for make in [self.grouping, self.joining, self.joining, self.sorting, self.combining] * 25
            ]
            for (frame, sql), result in zip(
                queries, run_frames(self, [frame for frame, _ in queries], ranks, FARO_MEMORY=memory)
            ):
                with self.subTest(frame.calls, ranks=ranks):
                    self.assertIn("rows", result)
                    ours, theirs = result["rows"], [list(row) for row in self.db.execute(sql)]
                    if "ORDER BY" not in sql:
                        ours, theirs = (sorted(rows, key=order) for rows in (ours, theirs))
                    self.assertTrue(close(ours, theirs), f"{sql}\n{len(ours)} {ours[:5]}\n{len(theirs)} {theirs[:5]}")
