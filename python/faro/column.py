"""Formulas over a row's columns."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

from . import _core

if TYPE_CHECKING:
    from .window import WindowSpec

ColumnOrName: TypeAlias = "Column | str"


def _value(given: Any) -> _core.Expr:
    """Where a str is text."""
    return given._expr if isinstance(given, Column) else _core.constant(given)


def _column(given: Any) -> _core.Expr:
    """Where a str names a column."""
    return _core.column(given, 0, "") if isinstance(given, str) else _value(given)


def _flattened(given: Iterable[Any]) -> list[Any]:
    """PySpark takes both f(a, b) and f([a, b])."""
    return [item for one in given for item in (one if isinstance(one, list | tuple) else [one])]


def _call(function: str, *operands: Any) -> "Column":
    return Column(_core.call(function, [_value(operand) for operand in operands]))


def _binary(function: str, doc: str | None = None) -> Callable[["Column", Any], "Column"]:
    def method(self: "Column", other: Any) -> "Column":
        return _call(function, self, other)

    method.__doc__ = doc
    return method


def _reflected(function: str) -> Callable[["Column", Any], "Column"]:
    return lambda self, other: _call(function, other, self)


def _sorted(ascending: bool, nulls_first: bool | None = None) -> Callable[["Column"], "Column"]:
    return lambda self: Column(self._expr.sorted(ascending, nulls_first))


class Column:
    """A formula, such as F.col("mass") * 2. Use &, | and ~ for and, or and not."""

    __array_ufunc__ = None  # so that numpy's numbers leave arithmetic with a Column to it

    def __init__(self, expr: _core.Expr) -> None:
        self._expr = expr

    __add__, __radd__ = _binary("+"), _reflected("+")
    __sub__, __rsub__ = _binary("-"), _reflected("-")
    __mul__, __rmul__ = _binary("*"), _reflected("*")
    __truediv__, __rtruediv__ = _binary("/"), _reflected("/")
    __mod__, __rmod__ = _binary("%"), _reflected("%")
    __pow__, __rpow__ = _binary("pow"), _reflected("pow")
    __and__, __rand__ = _binary("and"), _reflected("and")
    __or__, __ror__ = _binary("or"), _reflected("or")
    __lt__, __le__ = _binary("<"), _binary("<=")
    __gt__, __ge__ = _binary(">"), _binary(">=")

    eqNullSafe = _binary("<=>", "As ==, but two nulls are equal and the result is never null.")
    contains = _binary("contains", "Whether the text has that part.")
    startswith = _binary("startswith", "Whether the text starts so.")
    endswith = _binary("endswith", "Whether the text ends so.")
    like = _binary("like", "In the pattern, % stands for any text and _ for one character.")
    ilike = _binary("ilike", "As like, whatever the case.")
    rlike = _binary("rlike", "Whether a regular expression matches some part of the text.")
    getItem = _binary("[]", "An element of a list, counted from 0.")
    bitwiseAND, bitwiseOR, bitwiseXOR = _binary("&"), _binary("|"), _binary("^")

    asc, asc_nulls_first, asc_nulls_last = _sorted(True), _sorted(True, True), _sorted(True, False)
    desc, desc_nulls_first, desc_nulls_last = _sorted(False), _sorted(False, True), _sorted(False, False)

    def __eq__(self, other: Any) -> "Column":  # type: ignore[override]
        return _call("=", self, other)

    def __ne__(self, other: Any) -> "Column":  # type: ignore[override]
        return _call("!=", self, other)

    def __neg__(self) -> "Column":
        return _call("negative", self)

    def __abs__(self) -> "Column":
        return _call("abs", self)

    def __invert__(self) -> "Column":
        return _call("not", self)

    def __getitem__(self, index: Any) -> "Column":
        return self.substr(index.start, index.stop) if isinstance(index, slice) else _call("[]", self, index)

    def __bool__(self) -> NoReturn:
        raise ValueError("a Column has no one truth value: use &, | and ~, with brackets around each comparison")

    def __iter__(self) -> NoReturn:
        raise TypeError("a Column is not iterable")

    def __repr__(self) -> str:
        return f"Column<{self._expr.name()!r}>"

    def alias(self, name: str) -> "Column":
        """Names the column that it makes."""
        return Column(self._expr.alias(name))

    def cast(self, dataType: str) -> "Column":
        """A value that cannot be converted is an error."""
        return Column(self._expr.cast(dataType))

    def try_cast(self, dataType: str) -> "Column":
        """A value that cannot be converted gives null."""
        return Column(self._expr.tryCast(dataType))

    name = alias
    astype = cast

    def isNull(self) -> "Column":
        return _call("isnull", self)

    def isNotNull(self) -> "Column":
        return ~self.isNull()

    def isNaN(self) -> "Column":
        return _call("isnan", self)

    def between(self, lowerBound: Any, upperBound: Any) -> "Column":
        """Both ends are included."""
        return _call("and", _call(">=", self, lowerBound), _call("<=", self, upperBound))

    def isin(self, *values: Any) -> "Column":
        """Takes the values one by one, or as one list or set."""
        if len(values) == 1 and isinstance(values[0], set | frozenset):
            values = tuple(sorted(values[0], key=repr))  # in an order that all ranks share
        elif len(values) == 1 and isinstance(values[0], Iterable) and not isinstance(values[0], str | bytes | Column):
            values = tuple(values[0])
        return _call("in", self, *values) if values else Column(_value(False))

    def substr(self, startPos: Any, length: Any) -> "Column":
        """Characters count from 1."""
        return _call("substring", self, startPos, length)

    def when(self, condition: "Column", value: Any) -> "Column":
        """Continues F.when."""
        return Column(self._expr.when(_value(condition), _value(value)))

    def otherwise(self, value: Any) -> "Column":
        """Ends F.when."""
        return Column(self._expr.otherwise(_value(value)))

    def over(self, window: "WindowSpec") -> "Column":
        """For an aggregate or a window function: its value for each row, from the other rows of its window."""
        return Column(self._expr.over(window._partition_keys, window._order_keys, window._is_range, window._ends))
