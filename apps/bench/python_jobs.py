"""Times one job from Python, and prints a line of JSON: python_jobs.py faro|pyspark DATA RUNS CORES JOB

Both engines run the very same functions for RDDs. The frame jobs are those of headline.cpp.
"""

import json
import operator
import os
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

Answer = list[float]


def summary_of(numbers: Any) -> Answer:
    def add(so_far: Any, n: int) -> Any:
        return so_far[0] + 1, so_far[1] + n, max(so_far[2], n)

    return list(numbers.aggregate((0, 0, 0), add, lambda a, b: (a[0] + b[0], a[1] + b[1], max(a[2], b[2]))))


def pairs(sc: Any, file: str) -> Any:
    def parse(line: str) -> tuple[int, int]:
        key, value = line.split(",")
        return int(key), int(value)

    return sc.textFile(file).map(parse)


def wordcount(sc: Any, data: str) -> Answer:
    words = sc.textFile(f"{data}/few_words.txt").flatMap(str.split)
    return summary_of(words.map(lambda word: (word, 1)).reduceByKey(operator.add).values())


def reduce_few(sc: Any, data: str) -> Answer:
    return summary_of(pairs(sc, f"{data}/few.txt").reduceByKey(operator.add).values())


def reduce_many(sc: Any, data: str) -> Answer:
    return summary_of(pairs(sc, f"{data}/many.txt").reduceByKey(operator.add).values())


def join(sc: Any, data: str) -> Answer:
    joined = pairs(sc, f"{data}/many.txt").join(pairs(sc, f"{data}/lookup.txt"))
    return summary_of(joined.map(lambda row: row[1][0] * row[1][1]))


def totals_of(frame: Any, *formulas: str) -> Answer:
    return list(frame.selectExpr("count(*)", *formulas).first())


def summed(ctx: Any, file: str) -> Answer:
    return totals_of(ctx.readHdf5Table(file).groupBy("key").sum("value"), "sum(sum_value)", "max(sum_value)")


def frame_join(ctx: Any, data: str) -> Answer:
    joined = ctx.readHdf5Table(f"{data}/many.h5").join(ctx.readHdf5Table(f"{data}/lookup.h5"), "key")
    return totals_of(joined.withColumn("n", joined.value * joined.value_right), "sum(n)", "max(n)")


def csv_groupby(ctx: Any, data: str) -> Answer:
    cities = ctx.readCsv(f"{data}/residents.csv").groupBy("city").agg({"age": "mean", "income": "max"})
    return totals_of(cities, "sum(mean_age)", "sum(max_income)")


def scanning(file: str, through_python: bool) -> Callable[[Any, str], Answer]:
    """Every column is read on both sides."""

    def scan(ctx: Any, data: str) -> Answer:
        table = ctx.read(f"{data}/{file}")
        rows = table.mapInArrow(lambda batches: batches, table.schema) if through_python else table
        numbers = {"string": "length({})", "date": "year({})"}
        return totals_of(rows, *(f"max({numbers.get(kind, '{}').format(name)})" for name, kind in table.dtypes))

    return scan


RDD_JOBS = {job.__name__: job for job in (wordcount, reduce_few, reduce_many, join)}
FRAME_JOBS: dict[str, Callable[[Any, str], Answer]] = {
    "frame_reduce_few": lambda ctx, data: summed(ctx, f"{data}/few.h5"),
    "frame_reduce_many": lambda ctx, data: summed(ctx, f"{data}/many.h5"),
    "frame_join": frame_join,
    "csv_groupby": csv_groupby,
}
SCANNED = ["residents.csv", "residents.parquet", "many.parquet", "many.h5"]
SCANS = {f"{way} {file}": scanning(file, way == "map") for file in SCANNED for way in ("scan", "map")}


def query(context: Any, sql: str) -> Any:
    """Its text is given in place of the folder of data."""
    return computed(context.sql(sql))


def analysis(context: Any, path: str) -> Any:
    """Its name is given after the folder of data, as in "data/open orders"."""
    from frame_analyses import ANALYSES

    folder, name = os.path.split(path)

    def read(table: str) -> Any:
        return context.readParquet(f"{folder}/{table}.parquet")

    return computed(ANALYSES[name](read))


def computed(frame: Any) -> Any:
    cached = frame.cache()
    cached.count()
    return cached


def checksums_of(frame: Any) -> Answer:
    """As queries.cpp takes them."""
    numbers = {"string": "length({})", "date": "dayofyear({})"}
    columns = [numbers.get(kind, "{}").format(f"`{name}`") for name, kind in frame.dtypes]
    sums = ["count({})", "coalesce(sum(CAST({} AS DOUBLE)), 0)"]
    return totals_of(frame, *(total.format(column) for column in columns for total in sums))


def start(engine: str, cores: str) -> Any:
    if engine == "faro":
        import faro

        return faro.Context()
    import pyspark

    os.environ["PYSPARK_PYTHON"] = sys.executable
    settings = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false", "spark.driver.memory": "8g"}
    settings |= {"spark.driver.host": "127.0.0.1", "spark.python.worker.memory": "4g"}
    context = pyspark.SparkContext(f"local[{cores}]", conf=pyspark.SparkConf().setAll(list(settings.items())))
    context.setLogLevel("ERROR")
    return context


def main(engine: str, data: str, runs: str, cores: str, job: str) -> None:
    context, seconds = start(engine, cores), []
    queries = {"query": query, "analysis": analysis}
    for _ in range(int(runs) + 1):
        begun = time.perf_counter()
        result = (RDD_JOBS | FRAME_JOBS | SCANS | queries)[job](context, data)
        seconds.append(time.perf_counter() - begun)
    answer = checksums_of(result) if job in queries else result
    if getattr(context, "isRoot", True):
        print(json.dumps({"seconds": statistics.median(seconds[1:]), "answer": answer}))


if __name__ == "__main__":
    main(*sys.argv[1:])
