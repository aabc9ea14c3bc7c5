"""Draws the questions that only SQL asks here: windows, quantiles, subqueries, set operations and functions."""

from drawn import Column, Drawing

# Where DuckDB spells things otherwise.
DIALECT = {
    "percentile(": "quantile_cont(",
    ", true)": " IGNORE NULLS)",
    "sort_array(collect_list(": "list_sort(list(",
    "array_join(": "array_to_string(",
    "size(": "len(",
    "explode(split(": "unnest(regexp_split_to_array(",
    " split(": " regexp_split_to_array(",
    "element_at(": "list_extract(",
    "rlike(": "regexp_matches(",
    "'#')": "'#', 'g')",
    "date_format(": "strftime(",
    "'dd.MM.yyyy'": "'%d.%m.%Y'",
    "weekofyear(": "week(",
    "AS long": "AS BIGINT",
}
FRAME_AGGREGATES = ["sum({0})", "avg({0})", "min({0})", "max({0})", "count({0})", "count(*)", "stddev({0})"]
ROW_PICKS = ["first_value({0})", "last_value({0})", "last_value({0}, true)", "first_value({0}, true)", "max({0})"]
SHIFTS = ["lag({0})", "lead({0})", "lag({0}, 3)", "lead({0}, 700, {0})"]
RANKS = ["rank()", "dense_rank()", "percent_rank()", "cume_dist()"]
FUNCTIONS = [
    "regexp_extract({text}, '([0-9])([0-9]+)', 2)",
    "regexp_replace({text}, '[1-3]+', '#')",
    "rlike({text}, '[02]$|11')",
    "lpad({text}, 12, 'xy') || rpad({text}, 3, '.')",
    "size( split({text}, '[1 ]'))",
    "element_at( split({text}, '1'), -1)",
    "try_cast(substring({text}, 2, 3) AS long)",
    "greatest({a}, {b}, 3) - least({a}, {b})",
    "CASE id % 3 WHEN 0 THEN {a} WHEN 1 THEN {b} END",
    "(id & 12) | (id >> 3)",
    "atan({a}) + tanh({b})",
    "date_trunc('week', {time})",
    "date_trunc('quarter', {time} - INTERVAL 1 MONTH)",
    "date_format({time}, 'dd.MM.yyyy')",
    "weekofyear({time})",
    "extract(epoch FROM {time} - TIMESTAMP '2001-02-03 04:05:06')",
]


class Analysis(Drawing):
    """A window or some quantiles, on one table."""

    def question(self) -> str:
        return self.random.choice([self.windows] * 5 + [self.top_of_each, self.quantiles, self.quantiles])()

    def duckdb_sql(self) -> str:
        sql = self.sql
        for ours, theirs in DIALECT.items():
            sql = sql.replace(ours, theirs)
        return sql

    def program(self, as_sql: bool = True, cached: bool = False) -> str:
        return super().program(True, cached)

    def named(self, formulas: list[str]) -> str:
        return ", ".join(f"{formula} AS {self.name('r')}" for formula in formulas)

    def any_column(self) -> Column:
        return self.random.choice(self.columns)

    def partition(self) -> str:
        keys = self.keys(2) if self.random.random() < 0.75 else []
        return "PARTITION BY " + ", ".join(self.note_keys("over", keys)) if keys else ""

    def direction(self, column: Column) -> str:
        return f"{column.name} {self.random.choice(['ASC', 'DESC'])} NULLS {self.random.choice(['FIRST', 'LAST'])}"

    def frame(self, unit: str, distances: list[float]) -> str:
        """Its start may come after the current row, or its end before."""
        low, high = sorted(self.random.choice([-1, -1, 0, 1]) * self.random.choice(distances) for _ in range(2))
        start, end = (f"{abs(n)} {'PRECEDING' if n < 0 else 'FOLLOWING'}" if n else "CURRENT ROW" for n in (low, high))
        start = "UNBOUNDED PRECEDING" if self.random.random() < 0.3 else start
        end = "UNBOUNDED FOLLOWING" if self.random.random() < 0.15 else end
        self.traits.append(f"{unit} {start} to {end}".lower())
        return f"{unit} BETWEEN {start} AND {end}"

    def windows(self) -> str:
        partition, measure = self.partition(), self.some_measure()
        kind = self.random.choice(["rows", "rows", "range", "shift", "rank", "whole"])
        order = f"ORDER BY {self.direction(measure if kind == 'range' else self.any_column())}"
        if kind == "rows":
            window = f"{order}, id {self.frame('ROWS', [1, 3, 100, 100_000])}"
        elif kind == "range":
            window = f"{order} {self.frame('RANGE', [1, measure.values // 50 + 2, measure.values // 3])}"
        else:
            window = {"shift": f"{order}, id", "rank": order, "whole": ""}[kind]
        of_numbers = {"shift": ["row_number()", "ntile(7)"], "rank": RANKS + ["sum({0})"]}.get(kind, FRAME_AGGREGATES)
        of_any = {"rows": ROW_PICKS, "shift": SHIFTS, "whole": ["count(DISTINCT {0})"]}.get(kind, [])
        calls = []
        for call in self.random.sample(of_numbers + of_any, self.random.randint(1, 3)):
            column = self.any_column() if call in of_any else self.some_measure()
            calls.append(f"{call.format(column.name)} OVER ({partition} {window})")
            self.traits.append(call.split("(")[0])
        return f"SELECT id, {self.named(calls)} FROM {self.source}"

    def top_of_each(self) -> str:
        function, count = self.random.choice(["row_number", "rank", "dense_rank"]), self.random.choice([1, 3, 50])
        order = self.direction(self.any_column()) + (", id" if function == "row_number" else "")
        ranked = f"SELECT *, {function}() OVER ({self.partition()} ORDER BY {order}) AS place FROM {self.source}"
        self.traits.append(f"top {count} by {function}")
        return f"SELECT id, place, {self.some_measure().name} FROM ({ranked}) WHERE place <= {count}"

    def grouped(self, calls: list[str]) -> str:
        keys = self.note_keys("by", self.keys(2)) if self.random.random() < 0.8 else []
        grouping = f" GROUP BY {', '.join(keys)}" if keys else ""
        return f"SELECT {', '.join([*keys, self.named(calls)])} FROM {self.source}{grouping}"

    def quantiles(self) -> str:
        choices = ["median({})", "median({})", "percentile({}, 0.9)", "percentile({}, 0.001)"]
        calls = [self.random.choice(choices).format(self.some_measure().name) for _ in range(self.random.randint(1, 3))]
        self.traits.append(f"{len(calls)} quantiles")
        return self.grouped(calls + self.random.choice([[], [], ["count(*)", f"avg({self.number()})"]]))


class Puzzle(Analysis):
    """Anything that SQL has, perhaps after joins and a filter."""

    def question(self) -> str:
        for _ in range(self.random.choice([0, 0, 1])):
            self.join()
        if self.random.random() < 0.3:
            self.filter()
        self.source = f"(SELECT * FROM {self.source}) AS f"
        others = [self.statistics, self.subquery, self.subquery, self.sets, self.functions, self.words]
        return self.random.choice([super().question] * 4 + others)()

    def statistics(self) -> str:
        a, b = self.some_measure().name, self.some_measure().name
        calls = [
            f"covar_samp({a}, {b})",
            f"covar_pop({a}, {b})",
            f"CASE WHEN min({a} + 0 * {b}) < max({a} + 0 * {b}) THEN corr({a} + 0 * {b}, id) END",
            f"coalesce(count_if({a} > 3), 0)",
            f"max_by(coalesce({a}, 0), id)",
            f"min_by(id, -id) FILTER (WHERE {a} > 2)",
            f"sum(DISTINCT {a})",
            "array_join(sort_array(collect_list(id)), ' ') || CASE WHEN count(*) > 0 THEN '' END",
        ]
        return self.grouped(self.random.sample(calls, 3))

    def other_rows(self, alias: str) -> str:
        return f"(SELECT * FROM {self.source} WHERE id % {self.random.choice([2, 7, 400])} = 1) AS {alias}"

    def subquery(self) -> str:
        key, value = self.keys(1)[0].name, self.some_measure().name
        rows = self.other_rows("g") + self.random.choice(["", f" WHERE g.{key} = f.{key}", f" WHERE f.{key} = g.{key}"])
        test = self.random.choice(
            [
                f"{value} {self.random.choice(['IN', 'NOT IN'])} (SELECT {value} FROM {rows})",
                f"{self.random.choice(['', 'NOT'])} EXISTS (SELECT * FROM {rows})",
                f"{value} >= (SELECT {self.random.choice(['max', 'median', 'count'])}({value}) FROM {rows})",
                f"(SELECT id FROM {rows} ORDER BY id DESC LIMIT 1) > id",
            ]
        )
        if self.random.random() < 0.5:
            return f"SELECT id, {test} AS passes FROM {self.source}"
        return f"SELECT id FROM {self.source} WHERE {test}"

    def sets(self) -> str:
        self.is_ordered = True
        keys = [key.name for key in self.keys(2)]
        operation = self.random.choice(["UNION", "INTERSECT", "EXCEPT"]) + self.random.choice(["", " ALL"])
        order = ", ".join(f"{position + 1} DESC NULLS LAST" for position in range(len(keys)))
        return (
            f"WITH few AS (SELECT {', '.join(keys)} FROM {self.other_rows('g')})"
            f" SELECT {', '.join(keys)} FROM {self.source} {operation} SELECT * FROM few"
            f" ORDER BY {order} LIMIT 200 OFFSET {self.random.choice([0, 1, 20])}"
        )

    def text(self) -> str:
        texts = [column.name for column in self.columns if column.type == "string"]
        return self.random.choice([*texts, "('n' || id)"])

    def functions(self) -> str:
        time = "(TIMESTAMP '1999-12-31 23:00:00' + id * INTERVAL 1000 MINUTE)"
        names = {"text": self.text(), "a": self.some_measure().name, "b": self.some_measure().name, "time": time}
        calls = [call.format(**names) for call in self.random.sample(FUNCTIONS, 4)]
        return f"SELECT id, {self.named(calls)} FROM {self.source}"

    def words(self) -> str:
        parts = f"SELECT id, explode(split({self.text()}, '[ 5]')) AS part FROM {self.source}"
        return f"SELECT part, count(*) AS n, max(id) AS last FROM ({parts}) GROUP BY 1 HAVING n > 1"
