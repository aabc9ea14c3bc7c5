"""Takes apart the rarer types of cells and keys. The C++ calls these functions by name."""

import dataclasses
import datetime
import enum
import numbers
import pathlib
import sys
import uuid
from decimal import Decimal
from typing import Any

from ._core import Error

EPOCH = datetime.datetime(1970, 1, 1)
MAX_DECIMAL_DIGITS = 38


def time_of(nanoseconds: int) -> datetime.time:
    if nanoseconds % 1000 != 0:
        raise Error("Python's time cannot hold nanoseconds: cast the column to a string, or use toArrow")
    return (EPOCH + datetime.timedelta(microseconds=nanoseconds // 1000)).time()


def datetime_of(nanoseconds: int) -> Any:
    """Of the datetimes, only pandas' can hold nanoseconds."""
    if nanoseconds % 1000 == 0:
        return EPOCH + datetime.timedelta(microseconds=nanoseconds // 1000)
    import pandas

    return pandas.Timestamp(nanoseconds)


def _is_from(package: str, value: Any) -> bool:
    return type(value).__module__.partition(".")[0] == package


def _from_numpy(value: Any) -> Any:
    """Times that are finer than a microsecond would come as bare integers."""
    if value.dtype.kind not in "mM" or not isinstance(value.item(), int):
        return value.tolist()
    import pandas

    return (pandas.Timestamp if value.dtype.kind == "M" else pandas.Timedelta)(value)


def _decimal_parts(number: Decimal) -> tuple[Any, ...]:
    sign, digits, exponent = number.as_tuple()
    if not isinstance(exponent, int) or max(len(digits) + max(exponent, 0), -exponent) > MAX_DECIMAL_DIGITS:
        raise Error(f"a decimal has at most {MAX_DECIMAL_DIGITS} digits, so it cannot be {number}")
    unscaled = (-1) ** sign * int("".join(map(str, digits))) * 10 ** max(exponent, 0)
    return "decimal", unscaled >> 64, unscaled % 2**64, max(-exponent, 0)


def plain_value(value: Any) -> tuple[Any, ...]:
    """A kind of cell and its parts, or else "plain" and a value of a built-in type."""
    if _is_from("numpy", value):
        plain = list(value.flat) if value.ndim == 1 else _from_numpy(value)
        if type(plain) is not type(value):  # a long double stays itself
            return "plain", plain
    if _is_from("pandas", value):
        pandas = sys.modules["pandas"]
        if value is pandas.NA or value is pandas.NaT:
            return "plain", None
        if isinstance(value, pandas.Timestamp):
            return ("nanoseconds", value.value) if value.nanosecond else ("plain", value.to_pydatetime())
        if isinstance(value, pandas.Timedelta) and not value.nanoseconds:
            return "plain", value.to_pytimedelta()
    if isinstance(value, Decimal):
        return _decimal_parts(value)
    if isinstance(value, datetime.time) and value.tzinfo is None:
        return "time", (((value.hour * 60 + value.minute) * 60 + value.second) * 10**6 + value.microsecond) * 1000
    if isinstance(value, bytearray | memoryview):
        return "plain", bytes(value)
    raise Error(f"a column cannot hold a {type(value).__name__}, such as {value!r:.200}")


def plain_key(key: Any, is_strict: bool) -> Any:
    """A value of built-in types that equal keys share."""
    if _is_from("pandas", key) and (key is sys.modules["pandas"].NaT or key is sys.modules["pandas"].NA):
        return None
    if _is_from("numpy", key) and getattr(key, "ndim", 0) > 0 and not is_strict:
        return key.tobytes() if key.dtype.kind in "biufcmMSU" and key.itemsize <= 8 else key.tolist()
    if _is_from("numpy", key) and getattr(key, "ndim", None) == 0:
        plain = _from_numpy(key)
        if type(plain) is not type(key):
            return plain
    if isinstance(key, numbers.Number):
        return float("nan") if key != key else hash(key)
    if isinstance(key, enum.Enum):
        return key.name
    if isinstance(key, datetime.datetime):
        return (key.replace(tzinfo=None) - EPOCH - (key.utcoffset() or datetime.timedelta())).total_seconds()
    if isinstance(key, datetime.date):
        return (key - EPOCH.date()).total_seconds()
    if isinstance(key, datetime.time):
        return key.second, key.microsecond  # whatever its zone
    if isinstance(key, datetime.timedelta):
        return key.total_seconds()
    if isinstance(key, uuid.UUID):
        return key.int
    if isinstance(key, pathlib.PurePath):
        return key.parts
    if isinstance(key, bytearray):
        return bytes(key)
    if dataclasses.is_dataclass(key) and key.__dataclass_params__.eq:
        return [getattr(key, field.name) for field in dataclasses.fields(key) if field.compare]
    if is_strict:
        raise TypeError(
            f"a key cannot be a {type(key).__name__}, whose hash may differ between the ranks: use numbers, strings,"
            " bytes, dates, enums, or tuples or dataclasses of those"
        )
    return None
