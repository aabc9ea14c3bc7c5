"""The queries whose answers are recorded from Spark, and a common form for answers."""

import datetime
import decimal
import math
from pathlib import Path

TABLES = (
    "WITH t(id, k, x, y, s, z) AS (VALUES"
    " (1, 'a', 10, 1.5e0, 'to be', timestamp '2024-01-01 10:00:00'),"
    " (2, 'a', 20, -2e0, 'or', timestamp '2024-01-02 10:00:00'),"
    " (3, 'a', NULL, 3e0, 'not to', timestamp '2024-01-02 10:00:01'),"
    " (4, 'a', 20, 4.25e0, NULL, NULL),"
    " (5, 'b', 5, NULL, 'be', timestamp '2024-01-05 00:00:00'),"
    " (6, 'b', 35, 0.5e0, 'that', timestamp '2024-01-06 00:00:00'),"
    " (7, NULL, NULL, 7e0, NULL, timestamp '2023-12-31 23:59:59'),"
    " (8, 'c', 10, 2e0, 'is', timestamp '2024-01-01 10:00:00')),"
    " u(k, v) AS (VALUES ('a', 20), ('a', 30), ('b', NULL), ('d', 10), (NULL, 5)) "
)


def cases():
    lines = (Path(__file__).parents[1] / "spark/sql_cases.txt").read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def query_of(case):
    return TABLES + case if case.lstrip("(").startswith("SELECT") else "SELECT " + case


def as_faro_gives(value):
    """As frame_machine prints it."""
    if isinstance(value, list | tuple):
        return [as_faro_gives(item) for item in value]
    if isinstance(value, float | decimal.Decimal):
        return float(value) if math.isfinite(value) else str(decimal.Decimal(value))
    if isinstance(value, datetime.timedelta):
        clock = as_faro_gives(datetime.datetime.min + abs(value) % datetime.timedelta(days=1)).split()[1]
        return f"{'-' * (value.days < 0)}{abs(value).days} {clock}"
    if isinstance(value, datetime.date):
        return str(value).rstrip("0") if "." in str(value) else str(value)
    return value
