"""Times many shapes of job through each of Faro's interfaces, beside the fastest of DuckDB and Polars."""

import functools
import os
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
from harness import SUMMARY, Bench, Ranking, Result, check_answers, process_seconds, ratio, timed
from shapes import Table, folder_for


@dataclass(frozen=True)
class Case:
    operation: str
    table: Table
    interfaces: tuple[str, ...] = ("dataset", "frame")
    partitions: int = 0
    memory: str = ""

    def __str__(self) -> str:
        table = self.table
        words = [self.operation, table.key, table.spread, f"{table.rows:,} rows"]
        words += [f"{table.extras} more columns"] * bool(table.extras) + [table.format] * (table.format != "hdf5")
        return ", ".join(
            words + [f"{self.partitions:,} partitions"] * bool(self.partitions) + [self.memory] * bool(self.memory)
        )

    @property
    def sql(self) -> str:
        keys = ", ".join(self.table.key_columns)
        extras = [f"extra_{i}" for i in range(self.table.extras)]
        return {
            "reduce": f"SELECT {keys}, sum(value) AS n FROM tab GROUP BY {keys}",
            "sort": f"SELECT * FROM tab ORDER BY {keys}",
            "join": f"SELECT tab.value * lookup.value AS n FROM tab JOIN lookup USING ({keys})",
            "distinct": "SELECT value AS n FROM (SELECT DISTINCT * FROM tab) AS rows",
            "scan": f"SELECT {' + '.join(['value', *extras])} AS n FROM tab WHERE value < 900",
            "grid": "SELECT count(*) AS n FROM (SELECT floor(64 * extra_0) * 4096 + floor(64 * extra_1) * 64"
            " + floor(64 * extra_2) AS cell FROM tab) AS cells GROUP BY cell",
        }[self.operation]

    def job(self, interface: str) -> str:
        key = self.table.key.split()[-1]
        if interface != "dataset":
            return f"broadcast/{key}" if interface == "broadcast" else f"{self.operation}/{interface}"
        if self.table.extras:
            return {"sort": "sort/wide", "grid": "grid/particles"}[self.operation]
        return f"{self.operation}/{'compound' if self.table.format == 'compound hdf5' else key}"


def cases(large: int) -> Iterator[Case]:
    table, frame = functools.partial(Table, rows=large), ("frame",)
    for operation in "reduce", "sort", "join":
        for key in "integer", "short string", "long string", "composite", "struct":
            interfaces = ("dataset", "frame") + ("class",) * (key == "composite")
            yield from (Case(operation, table(key, spread), interfaces) for spread in ("100k keys", "distinct"))
        for key in "integer", "short string":
            yield Case(operation, table(key, "10 keys"), ("dataset", "frame") + ("broadcast",) * (operation == "join"))
            yield Case(operation, table(key, "zipf"))
            yield from (Case(operation, Table(key, rows=rows)) for rows in (1000, large // 20))
        yield Case(operation, table("ragged string"))
        yield from (Case(operation, table(spread="distinct"), partitions=count) for count in (1, 1000, 100_000))
        yield Case(operation, table("short string", "distinct"), memory="64M")
        for rows in 1000, large // 20, large:
            yield Case(operation, Table("short string", rows=rows, format="csv"), ("frame", "command"))
    yield from (Case("sort", table(spread=spread)) for spread in ("sorted", "reversed", "nearly equal"))
    yield Case("sort", Table(spread="distinct", rows=large // 4, extras=15))
    yield Case("distinct", table("short string"), frame)
    yield Case("grid", table(extras=3), ("dataset",))
    yield Case("scan", table(extras=3), frame)
    yield Case("scan", Table(rows=large // 4, extras=8, format="csv"), frame)
    yield Case("scan", Table(rows=large // 40, extras=100, format="csv"), frame)
    yield Case("reduce", Table(rows=large // 40, extras=100, format="csv"), frame)
    for storage in "quoted csv", "small csv files", "gzip hdf5", "variable-length hdf5", "compound hdf5":
        yield Case("reduce", table("short string", format=storage), frame if "csv" in storage else ("dataset", "frame"))


def chosen_cases(bench: Bench) -> list[Case]:
    return [case for case in cases(int(4_000_000 * bench.scale)) if bench.matching in str(case)]


def duckdb_views(case: Case, folder: Path) -> str:
    reader, suffix = ("read_csv", "*.csv") if case.table.is_csv else ("read_parquet", ".parquet")
    files = {"tab": "table"} | ({"lookup": "lookup"} if case.operation == "join" else {})
    paths = {name: f"{folder / file}{suffix}".replace("'", "''") for name, file in files.items()}
    return "WITH " + ", ".join(f"{name} AS (FROM {reader}('{path}'))" for name, path in paths.items()) + " "


def on_duckdb(bench: Bench, case: Case, folder: Path) -> Result:
    limits = (
        {"memory_limit": f"{2 * int(case.memory[:-1])}MiB", "temp_directory": str(folder / "spill")}
        if case.memory
        else {}
    )
    with duckdb.connect(config={"threads": bench.cores} | limits) as db:
        db.execute("SET enable_progress_bar = false")

        def work() -> Callable[[], Any]:
            if case.operation != "sort":
                row = db.execute(duckdb_views(case, folder) + SUMMARY.format(case.sql)).fetchone()
                return lambda: row
            db.execute(f"CREATE OR REPLACE TEMP TABLE sorted AS {duckdb_views(case, folder)} {case.sql}")
            return lambda: db.execute(SUMMARY.format("SELECT value AS n FROM sorted")).fetchone()

        return timed(bench.runs, work)


def on_polars(bench: Bench, case: Case, folder: Path, engine: str) -> Result:
    def scan(name: str) -> pl.LazyFrame:
        return (
            pl.scan_csv(folder / f"{name}*.csv") if case.table.is_csv else pl.scan_parquet(folder / f"{name}.parquet")
        )

    def work() -> Callable[[], Any]:
        tables = pl.SQLContext(
            {"tab": scan("table")} | ({"lookup": scan("lookup")} if case.operation == "join" else {})
        )
        sorts = case.operation == "sort"
        rows = tables.execute(case.sql if sorts else SUMMARY.format(case.sql)).collect(engine=engine)
        return lambda: (len(rows), rows["value"].sum(), rows["value"].max()) if sorts else rows.row(0)

    return timed(bench.runs, work)


def on_faro(bench: Bench, case: Case, folder: Path, interface: str) -> Result:
    env = {"FARO_PARALLELISM": str(case.partitions or ""), "FARO_MEMORY": case.memory}
    return replace(bench, data=folder).faro(case.job(interface), "breadth", **env)


def best_peer(bench: Bench, case: Case, folder: Path) -> tuple[str, Result] | None:
    results = {}
    try:
        results["duckdb"] = on_duckdb(bench, case, folder)
    except duckdb.OutOfMemoryException:
        pass
    if not case.memory:  # Polars has no budget
        results |= {f"polars {engine}": on_polars(bench, case, folder, engine) for engine in ("in-memory", "streaming")}
    return min(results.items(), key=lambda item: item[1].seconds) if results else None


def commands(bench: Bench, case: Case, folder: Path) -> tuple[float, float]:
    """Whole processes, with their start, that write CSV."""
    table, output = folder / "table.csv", folder / "output.csv"
    words, sql = {
        "reduce": (["groupby", table, "--by=k0", "--agg=sum:value"], case.sql + " ORDER BY k0"),
        "sort": (["sort", table, "--by=k0"], case.sql),
        "join": (["join", table, folder / "lookup.csv", "--on=k0"], "FROM tab JOIN lookup USING (k0)"),
    }[case.operation]
    faro = ["mpirun", "-n", bench.cores, bench.programs.parent / "bin/faro"]
    script = f"import duckdb, sys; duckdb.connect(config={{'threads': {bench.cores}}}).execute(sys.argv[1])"
    copy = "COPY ({}) TO '{}'".format(duckdb_views(case, folder) + sql, str(output).replace("'", "''"))
    ours = process_seconds(bench, *faro, *words, "-o", output, "--overwrite")
    theirs = process_seconds(bench, sys.executable, "-c", script, copy)
    return ours, theirs


def compare_all(given: Bench) -> None:
    ranking = Ranking()
    for case in chosen_cases(given):
        folder = folder_for(case.table, given.data / "shapes", given.seed)
        os.sync()
        # A run of a few milliseconds is mostly noise, so each side gets more of those.
        bench = replace(given, runs=given.runs * (7 if case.table.rows <= 200_000 and not case.table.is_csv else 1))
        peer = best_peer(bench, case, folder)
        if peer is None:
            print(f"no peer finished: {case}")
            continue
        for interface in case.interfaces:
            name, theirs = peer[0], peer[1].seconds
            if interface == "command":
                name, (ours, theirs) = "duckdb process", commands(bench, case, folder)
            else:
                result = on_faro(bench, case, folder, interface)
                check_answers(str(case), result, peer[1])
                ours = result.seconds
            ranking.add(ours, theirs, name, interface, str(case))
    ranking.show()


def compare_sizes(bench: Bench) -> None:
    """Faro alone, on each large case and on four times its rows. The larger files are removed as it goes."""
    large = [case for case in chosen_cases(bench) if case.table.extras or case.table.rows == 4_000_000 * bench.scale]
    ranked = []
    for table in dict.fromkeys(case.table for case in large):
        with tempfile.TemporaryDirectory(dir=bench.data) as scratch:
            smaller = folder_for(table, bench.data / "shapes", bench.seed)
            larger = folder_for(replace(table, rows=4 * table.rows), Path(scratch), bench.seed)
            os.sync()
            timings = [(case, name) for case in large if case.table == table for name in case.interfaces]
            for case, interface in (timing for timing in timings if timing[1] != "command"):
                before, after = (on_faro(bench, case, folder, interface).seconds for folder in (smaller, larger))
                ranked.append(
                    (after / before, f"{ratio(after, before):>8} {before:8.4f} {after:8.4f}  {interface:<9} {case}")
                )
                print(ranked[-1][1], file=sys.stderr, flush=True)
    print("  growth  smaller   larger", *(line for _, line in sorted(ranked, reverse=True)), sep="\n")
    print(f"{len(ranked)} cases, with a median of {statistics.median(r for r, _ in ranked):.2f}x for 4 times the rows")
