"""Functions of columns, with PySpark's names: `from faro import functions as F`.

Every function that SQL has is here, as in F.sqrt("x") or F.median("age"). A str names a column, except where PySpark
takes it as text, as in F.split("line", ","). F.lit makes text of any str. This file defines only the functions whose
calls differ from SQL's, and the engine supplies the rest.
"""

from collections.abc import Callable
from typing import Any

from . import _core
from .column import Column, ColumnOrName, _call, _column, _flattened, _value

# The names of a function's parameters. A quote before one marks where a str is text.
_PARAMETERS = {
    "array_contains": "col 'value",
    "array_join": "col 'delimiter 'null_replacement",
    "concat_ws": "'sep",
    "date_format": "date 'format",
    "date_trunc": "'format timestamp",
    "from_unixtime": "timestamp 'format",
    "from_utc_timestamp": "timestamp 'tz",
    "instr": "str 'substr",
    "lpad": "col len 'pad",
    "percentile": "col percentage",
    "regexp_extract": "str 'pattern idx",
    "regexp_replace": "string 'pattern 'replacement",
    "round": "col scale",
    "rpad": "col len 'pad",
    "sort_array": "col asc",
    "split": "str 'pattern limit",
    "substring": "str pos len",
    "timestampadd": "'unit quantity ts",
    "timestampdiff": "'unit start end",
    "to_date": "col 'format",
    "to_timestamp": "col 'format",
    "to_utc_timestamp": "timestamp 'tz",
    "trunc": "date 'format",
    "try_to_date": "col 'format",
    "unix_timestamp": "timestamp 'format",
    "datediff": "end start",
    "date_add": "start days",
    "date_sub": "start days",
    "add_months": "start months",
    "first": "col ignorenulls",
    "last": "col ignorenulls",
    "first_value": "col ignoreNulls",
    "last_value": "col ignoreNulls",
    "ntile": "n",
}
# PySpark's names that SQL lacks.
_SQL_NAMES = {"timestamp_add": "timestampadd", "timestamp_diff": "timestampdiff", "bitwise_not": "~"}
_TAKE_A_LIST = ("array", "coalesce", "concat", "concat_ws", "greatest", "least")


def col(col: str) -> Column:
    """The column of that name."""
    return Column(_column(col))


def lit(col: Any) -> Column:
    """A constant."""
    return Column(_value(col))


def expr(str: str) -> Column:
    """Parses SQL, as in "age > 30 AND city LIKE 'Spring%'"."""
    return Column(_core.parse(str))


def when(condition: Column, value: Any) -> Column:
    """Go on with .when and .otherwise."""
    return _call("case", condition, value)


def count(col: ColumnOrName = "*") -> Column:
    """The number of cells that are not null, or with "*" the number of rows."""
    counted = _column(col)
    return Column(_core.call("count", [] if counted.isColumn() and counted.text() == "*" else [counted]))


def count_distinct(col: ColumnOrName, *cols: ColumnOrName) -> Column:
    """The number of distinct values, exactly."""
    return Column(_core.distinctCall("count", [_column(one) for one in (col, *cols)]))


def lag(col: ColumnOrName, offset: int = 1, default: Any = None) -> Column:
    """An earlier row's value. It needs .over(window)."""
    return _call("lag", Column(_column(col)), offset, default)


def lead(col: ColumnOrName, offset: int = 1, default: Any = None) -> Column:
    """A later row's value. It needs .over(window)."""
    return _call("lead", Column(_column(col)), offset, default)


def isnotnull(col: ColumnOrName) -> Column:
    return Column(_column(col)).isNotNull()


def nanvl(col1: ColumnOrName, col2: ColumnOrName) -> Column:
    """The first, unless it is NaN."""
    first = Column(_column(col1))
    return when(first.isNaN(), Column(_column(col2))).otherwise(first)


def approx_count_distinct(col: ColumnOrName, rsd: float | None = None) -> Column:
    """The exact count."""
    return count_distinct(col)


def convert_timezone(sourceTz: Column | None, targetTz: Column, sourceTs: ColumnOrName) -> Column:
    """With no zone to start from, the time is in UTC."""
    return _call("convert_timezone", "UTC" if sourceTz is None else sourceTz, targetTz, Column(_column(sourceTs)))


def broadcast(df: Any) -> Any:
    """Gives the frame as it is, since a join broadcasts a small side by itself."""
    return df


def _sort_key(method: Callable[[Column], Column]) -> Callable[[ColumnOrName], Column]:
    return lambda col: method(Column(_column(col)))


column = col
countDistinct = count_distinct
asc, desc = _sort_key(Column.asc), _sort_key(Column.desc)
asc_nulls_first, asc_nulls_last = _sort_key(Column.asc_nulls_first), _sort_key(Column.asc_nulls_last)
desc_nulls_first, desc_nulls_last = _sort_key(Column.desc_nulls_first), _sort_key(Column.desc_nulls_last)


def _engine_function(name: str) -> Callable[..., Column]:
    parameters = _PARAMETERS.get(name, "col").split()

    def function(*arguments: Any, **named: Any) -> Column:
        given = _flattened(arguments) if name in _TAKE_A_LIST else list(arguments)
        for parameter in parameters[len(given) :]:
            if parameter.lstrip("'") not in named:
                break
            given.append(named.pop(parameter.lstrip("'")))
        if named:
            raise TypeError(f"{name}() cannot take {', '.join(named)} here")
        while given and given[-1] is None and 1 < len(given) <= len(parameters):
            given.pop()  # PySpark's way to leave an option out
        is_text = [parameter.startswith("'") for parameter in parameters] + [False] * len(given)
        return Column(_core.call(name, [(_value if text else _column)(one) for one, text in zip(given, is_text)]))

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"SQL's {name}, as the manual's page on formulas describes it."
    return function


def _engine_names() -> list[str]:
    return [name for name in _core.functionNames() if name.isidentifier()] + list(_SQL_NAMES)


def __getattr__(name: str) -> Callable[..., Column]:
    if name not in _engine_names():
        import difflib

        nearest = ", ".join(difflib.get_close_matches(name, __dir__())) or "none"
        raise AttributeError(f"there is no function {name!r}; the nearest names are: {nearest}")
    function = globals()[name] = _engine_function(_SQL_NAMES.get(name, name))
    return function


def __dir__() -> list[str]:
    return sorted({*_engine_names(), *(name for name in globals() if name.islower() and name[0] != "_")})
