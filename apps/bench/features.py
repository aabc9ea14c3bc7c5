"""Times each operation, function and way of storing a table, beside the fastest of DuckDB and Polars."""

import functools
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
from harness import SUMMARY, Bench, Ranking, Result, check_answers, timed
from sales import folder_for

SPREAD = "avg(price) + stddev(price) + min(amount) + max(amount)"
JOINED = "SELECT coalesce(amount, 0) + coalesce(length(maker), 0) AS n FROM sales {} JOIN products USING (product)"
STORED = "SELECT length(product) + amount * price AS n FROM sales"
MONTHS = "SELECT extract(year FROM time) AS y, extract(month FROM time) AS m, amount FROM sales"
BOTH = ("dataset", "frame")


@dataclass(frozen=True)
class Feature:
    """Its SQL gives a column n. Faro's job is its name and an interface, unless it is a formula."""

    name: str
    sql: str
    interfaces: tuple[str, ...] = ("frame",)
    formula: str = ""


def grouped(name: str, keys: str, result: str) -> Feature:
    return Feature(name, f"SELECT {result} AS n FROM sales GROUP BY {keys}")


def formula(name: str, ours: str, theirs: str = "") -> Feature:
    return Feature(name, f"SELECT {theirs or ours} AS n FROM sales", formula=ours)


def test(name: str, condition: str) -> Feature:
    return formula(name, f"CASE WHEN {condition} THEN 1 ELSE 0 END")


FEATURES = [
    grouped("statistics by store", "store", SPREAD),
    grouped("statistics by product", "product", SPREAD),
    grouped("distinct count", "store", "count(DISTINCT customer)"),
    grouped("least string", "store", "length(min(product))"),
    grouped("nullable key", "coupon", "sum(amount)"),
    grouped("double key", "price", "sum(amount)"),
    grouped("two keys", "store, amount", "count(*)"),
    Feature("by month", f"SELECT sum(amount) AS n FROM ({MONTHS}) AS months GROUP BY y, m"),
    *(Feature(f"{how} join", JOINED.format(how)) for how in ("inner", "left", "full")),
    *(
        Feature(f"{how} join", f"SELECT amount AS n FROM sales {how} JOIN products USING (product)")
        for how in ("semi", "anti")
    ),
    Feature("top", "SELECT id AS n FROM sales ORDER BY id DESC LIMIT 100", BOTH),
    Feature("distinct", "SELECT DISTINCT customer AS n FROM sales", BOTH),
    Feature("intersection", "SELECT customer AS n FROM sales INTERSECT SELECT visitor AS n FROM sales", BOTH),
    Feature(
        "filter", "SELECT amount + length(note) AS n FROM sales WHERE store < 500 AND price > 20 AND product >= 'd'"
    ),
    Feature(
        "subtraction",
        "SELECT amount AS n FROM sales ANTI JOIN (SELECT visitor AS customer FROM sales) AS v USING (customer)",
        ("dataset",),
    ),
    Feature(
        "lists",
        "SELECT array_length(amounts) AS n"
        " FROM (SELECT array_agg(amount) AS amounts FROM sales GROUP BY customer) AS lists",
        ("dataset",),
    ),
    Feature("counts", "SELECT count(*) AS n FROM sales GROUP BY store", ("dataset",)),
    Feature("deviation", "SELECT stddev(price) AS n FROM sales", ("dataset",)),
    Feature(
        "histogram",
        "SELECT count(*) AS n FROM (SELECT floor(price) AS bin FROM sales) AS bins GROUP BY bin",
        ("dataset",),
    ),
    formula("arithmetic", "(price * amount - store) / (amount + 1) + id % 7"),
    formula("mathematics", "sqrt(price) + ln(price + 1) + exp(price / 100) + sin(price)"),
    formula("round", "round(price * 1.2345677, 2)"),
    formula("case", "CASE WHEN price < 10 THEN 1 WHEN price < 50 THEN amount ELSE store END"),
    formula("coalesce", "coalesce(coupon, store) + 1"),
    formula("nulls", "coalesce(coupon * amount, 0)"),
    test("in numbers", "store IN (3, 14, 15, 92, 65, 35, 89, 79, 323, 846)"),
    test("in strings", "state IN ('AK', 'CB', 'DD', 'EA', 'BF')"),
    test("equal strings", "state = 'CB'"),
    test("like a start", "note LIKE 'ab%'"),
    test("like a part", "note LIKE '%abc%'"),
    test("like a pattern", "note LIKE 'a%b_c%d'"),
    formula("length", "length(note)"),
    formula("upper", "length(upper(note))"),
    formula("length, not ASCII", "length(title)"),
    formula("upper, not ASCII", "length(upper(title))"),
    formula("substring, not ASCII", "length(substr(title, 3, 8))"),
    formula("trim", "length(trim(note))"),
    formula("substring", "length(substr(note, 3, 8))"),
    formula("concat", "length(concat(product, '-', state))"),
    formula("replace", "length(replace(note, 'ab', 'xyz'))"),
    formula("split", "length(split_part(note, ' ', 2))"),
    formula("long to text", "length(CAST(id AS string))"),
    formula("double to text", "length(CAST(price AS string))"),
    formula("17 digits to text", "length(CAST(weight AS string))"),
    formula("text to long", "CAST(code AS bigint)"),
    formula(
        "date parts",
        "year(time) + dayofmonth(time) + hour(time)",
        "extract(year FROM time)::bigint + extract(day FROM time) + extract(hour FROM time)",
    ),
    formula("date truncation", "dayofyear(date_trunc('month', time))"),
    *(
        Feature(storage, STORED)
        for storage in ("padded compound", "compound with text", "big-endian", "small chunks", "small files")
    ),
]


def peers_on(bench: Bench, feature: Feature, folder: Path) -> dict[str, Result]:
    sql = SUMMARY.format(feature.sql)
    files = {name: str(folder / f"{name}.parquet") for name in ("sales", "products")}
    if feature.name == "small files":
        files["sales"] = str(folder / "small files*.parquet")

    def on_duckdb() -> Callable[[], Any]:
        row = db.execute(sql).fetchone()
        return lambda: row

    def on_polars(engine: str) -> Callable[[], Any]:
        tables = pl.SQLContext({name: pl.scan_parquet(file) for name, file in files.items()})
        row = tables.execute(sql).collect(engine=engine).row(0)
        return lambda: row

    with duckdb.connect(config={"threads": bench.cores}) as db:
        for name, file in files.items():
            db.read_parquet(file).create_view(name)
        results = {"duckdb": timed(bench.runs, on_duckdb)}
    for engine in "in-memory", "streaming":
        try:
            results[f"polars {engine}"] = timed(bench.runs, functools.partial(on_polars, engine))
        except pl.exceptions.PolarsError as error:
            print(f"Polars ({engine}) cannot run {feature.name}: {str(error).splitlines()[0]}")
    return results


def compare_features(bench: Bench) -> None:
    folder = folder_for(int(4_000_000 * bench.scale), bench.data / "shapes", bench.seed)
    os.sync()
    ranking = Ranking()
    for feature in (feature for feature in FEATURES if bench.matching in feature.name):
        peers = peers_on(bench, feature, folder)
        name, best = min(peers.items(), key=lambda item: item[1].seconds)
        for interface in feature.interfaces:
            ours = replace(bench, data=folder).faro(feature.formula or f"{feature.name}/{interface}", "features")
            check_answers(feature.name, ours, *peers.values())
            ranking.add(ours.seconds, best.seconds, name, interface, feature.name)
    ranking.show()
