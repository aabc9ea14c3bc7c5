"""Tables of every flat Arrow type, with the values at the ends of each range."""

import sys
import uuid
from decimal import Decimal

try:
    import numpy as np
    import pyarrow as pa
except ImportError:
    print("Skipped: these need pyarrow, which scripts/test --full installs if it finds micromamba.")
    sys.exit(77)


def flat_arrays():
    arrays = {}
    for name in "int8 int16 int32 int64 uint8 uint16 uint32 uint64".split():
        limits = np.iinfo(name)
        arrays[name] = pa.array([limits.min, limits.max, 0, 1, limits.max - 1], name)
    for name in "float16", "float32", "float64":
        arrays[name] = pa.array(np.array([0.1, -0.0, np.inf, np.finfo(name).max, np.finfo(name).tiny], name))
    arrays["bool"] = pa.array([True, False, False, True, True])
    texts = ["", "a", "é漢字", "x" * 700, "twelve bytes"]
    for name, kind in ("string", pa.string()), ("large_string", pa.large_string()):
        arrays[name] = pa.array(texts, kind)
    arrays["binary"] = pa.array([b"", b"\0\1", b"\xff\\x00", b"NA", b"\0"])
    arrays["fixed"] = pa.array([b"abc", b"\0\0\0", b"\xff\xfe\xfd", b"   ", b"1,2"], pa.binary(3))
    arrays["uuid"] = pa.array([uuid.UUID(int=n * 12345**8).bytes for n in range(5)], pa.binary(16)).cast(pa.uuid())
    for digits, places in (4, 2), (9, 0), (18, 6), (19, 19), (38, 10):
        ends = [Decimal(f"{sign}{'9' * digits}e-{places}") for sign in "+-"]
        values = [*ends, Decimal(0), Decimal(f"1e-{places}"), Decimal(f"-129e-{places}")]
        arrays[f"decimal{digits}"] = pa.array(values, pa.decimal128(digits, places))
    arrays["date"] = pa.array([-719162, 2932896, 0, -1, 19753], pa.date32())
    for unit, per_second in ("ms", 10**3), ("us", 10**6), ("ns", 10**9):
        time = pa.time32(unit) if unit == "ms" else pa.time64(unit)
        arrays[f"time_{unit}"] = pa.array([0, 86400 * per_second - 1, 1, per_second, 45296 * per_second], time)
        moments = [0, -1, 1700000000 * per_second + 1, -(10**9) * per_second, 9 * 10**9 * per_second]
        arrays[f"local_{unit}"] = pa.array(moments, pa.timestamp(unit))
        arrays[f"zoned_{unit}"] = pa.array(moments, pa.timestamp(unit, "Europe/Lisbon"))
        arrays[f"duration_{unit}"] = pa.array([0, -1000, 5000, 86400 * per_second, 7000], pa.duration(unit))
    return arrays


def every_type(rows, nulls=True, lists=True):
    """Each column draws its rows from a few values. The column `id` counts them."""
    rng = np.random.default_rng(rows)

    def drawn(values, count):
        return values.take(pa.array(rng.integers(len(values), size=count), mask=(rng.random(count) < 0.2) & nulls))

    columns = {"id": pa.array(np.arange(rows))}
    for name, values in flat_arrays().items():
        columns[name] = drawn(values, rows)
        if lists and name in ("int16", "float32", "bool", "string", "binary", "decimal38", "date", "zoned_ms"):
            some = pa.ListArray.from_arrays([0, 0, 1, 4, 6, 40], drawn(values.filter([True, False, *[True] * 3]), 40))
            columns[f"list_{name}"] = drawn(some, rows)
    return pa.table(columns)


def assert_same(test, ours, theirs):
    """Types too, and the sign of each zero."""
    ours.validate(full=True)
    test.assertEqual(ours.column_names, theirs.column_names)
    for name in theirs.column_names:
        test.assertEqual(ours[name].type, theirs[name].type, name)
        if pa.types.is_floating(theirs[name].type):
            test.assertEqual(*(list(map(repr, table[name].to_pylist())) for table in (ours, theirs)), name)
        else:
            test.assertTrue(ours[name].equals(theirs[name]), f"{name}: {ours[name][:9]} and {theirs[name][:9]}")
