"""What groupBy gives."""

import inspect
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from . import _arrow, _core, functions
from .column import Column, _flattened, _value
from .types import Schema, _columns_in, _struct_of

if TYPE_CHECKING:
    from .dataframe import DataFrame


def _with_key(func: Callable[..., Any]) -> Callable[[tuple[Any, ...], Any], Any]:
    """A function that needs two arguments gets the group's key first."""
    parameters = inspect.signature(func).parameters.values()
    needed = [one for one in parameters if one.default is one.empty and one.kind <= one.POSITIONAL_OR_KEYWORD]
    if len(needed) == 2:
        return func
    return lambda key, rows: func(rows)


def _of_each(function: str) -> Callable[..., "DataFrame"]:
    def method(self: "GroupedData", *cols: str) -> "DataFrame":
        keys = [key.text() for key in self._keys]
        numbers = ("long", "ulong", "double", "decimal")
        names = _flattened(cols) or [
            name for name, kind in self._frame.dtypes if kind.startswith(numbers) and name not in keys
        ]
        return self.agg(dict.fromkeys(names, function))

    method.__doc__ = f"The {function} of each of these columns, or of all numbers but the keys."
    return method


class GroupedData:
    """A frame's rows in groups."""

    def __init__(self, frame: "DataFrame", keys: list[_core.Expr]) -> None:
        self._frame = frame
        self._keys = keys

    def agg(self, *exprs: Column | Mapping[str, str]) -> "DataFrame":
        """The keys, and then a column for each aggregate. A dict names a function for each column."""
        results = _flattened(exprs)
        if len(results) == 1 and isinstance(results[0], Mapping):
            results = [getattr(functions, function.lower())(name) for name, function in results[0].items()]
        return self._frame._then(self._frame._frame.agg(self._keys, self._frame._bound(results)))

    def count(self) -> "DataFrame":
        """The number of rows in each group, in a column called count."""
        return self.agg(functions.count())

    sum, min, max = _of_each("sum"), _of_each("min"), _of_each("max")
    avg = mean = _of_each("mean")

    def _apply(self, name: str, func: Callable[[tuple[Any, ...], Any], Any], schema: Schema) -> "DataFrame":
        run = _arrow.batch_function(lambda groups: (func(key, rows) for key, rows in groups))
        keys = self._keys or [_value(0)]
        return self._frame._then(self._frame._frame.mapGroups(name, keys, _columns_in(schema), run))

    def applyInPandas(self, func: Callable[..., Any], schema: Schema) -> "DataFrame":
        """Calls func(rows) or func(key, rows) with each whole group as a pandas.DataFrame, and joins up its results.

        The rows of a group keep their order, and must fit in one rank's memory.
        """
        call, convert = _with_key(func), _arrow.pandas_converter(_struct_of(_columns_in(schema)))
        return self._apply("applyInPandas", lambda key, rows: convert(call(key, _arrow.to_pandas(rows))), schema)

    def applyInArrow(self, func: Callable[..., Any], schema: Schema) -> "DataFrame":
        """As applyInPandas, with pyarrow's Tables. It takes far less time for each group."""
        import pyarrow

        call = _with_key(func)

        def apply(key: tuple[Any, ...], rows: Any) -> Any:
            return call(tuple(map(pyarrow.scalar, key)), pyarrow.Table.from_batches([rows]))

        return self._apply("applyInArrow", apply, schema)
