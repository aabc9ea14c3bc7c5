"""Between frames and pyarrow, pandas and numpy. Each is imported only by the calls that use it."""

import dataclasses
import importlib
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from . import _core
from .types import StructType

Batches = Iterator[tuple[tuple[Any, ...], Any]]

# Arrow's format for each of numpy's types whose bytes it shares.
_FORMATS = dict(zip("i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8".split(), "csilCSILefg"))


class LocalRows:
    """A rank's own rows, for any library that takes Arrow data: pyarrow.table(rows) or polars.DataFrame(rows)."""

    def __init__(self, rows: _core.StoredRows) -> None:
        self._rows = rows

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._rows.stream()

    def toArrow(self) -> Any:
        """A pyarrow.Table."""
        import pyarrow

        return pyarrow.table(self)

    def toPandas(self) -> Any:
        """A pandas.DataFrame."""
        return to_pandas(self.toArrow())

    def toNumpy(self) -> dict[str, Any]:
        """An array for each column. One that has nulls is a masked array."""
        table = self.toArrow()
        return {name: _to_numpy(table[name].combine_chunks()) for name in table.column_names}


def _to_numpy(column: Any) -> Any:
    import pyarrow

    if column.null_count == 0:
        return column.to_numpy(zero_copy_only=False, writable=True)
    mask = column.is_null().to_numpy(zero_copy_only=False)
    filled = column.fill_null(0) if pyarrow.types.is_integer(column.type) else column
    return importlib.import_module("numpy.ma").array(filled.to_numpy(zero_copy_only=False, writable=True), mask=mask)


def to_pandas(table: Any) -> Any:
    """Integers with nulls stay integers, since doubles would round the large ones."""
    import pandas
    import pyarrow

    frame = table.to_pandas(use_threads=False)
    for name, column in zip(table.schema.names, table.columns):
        if column.null_count > 0 and pyarrow.types.is_integer(column.type):
            nullable = pandas.api.types.pandas_dtype(str(column.type).title().replace("Ui", "UI"))
            frame[name] = nullable.__from_arrow__(column)
    return frame


def is_instance(value: Any, package: str, name: str) -> bool:
    """With no import: a value cannot come from a package that has not been imported."""
    return isinstance(value, getattr(sys.modules.get(package), name, ()))


def is_table(data: Any) -> bool:
    is_numpy = is_instance(data, "numpy", "ndarray")
    return is_numpy or isinstance(data, Mapping) or hasattr(data, "__arrow_c_stream__")


def _from_pandas(frame: Any) -> Any:
    import pandas
    import pyarrow

    # An index with no name is only the rows' numbers. The rest is copied, since a frame reads it later.
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    own = (frame.reset_index(levels) if levels else frame).copy()
    for name, kind in own.dtypes.items():
        cells = kind.categories.dtype if isinstance(kind, pandas.CategoricalDtype) else kind
        if isinstance(cells, pandas.PeriodDtype | pandas.IntervalDtype):
            raise _core.Error(
                f"the column {name!r} holds pandas' periods or intervals: convert it, as with astype(str)"
            )
    return pyarrow.Table.from_pandas(own, preserve_index=False, nthreads=1)


def stream_of(data: Any) -> object:
    """The capsule of a stream of a table."""
    if is_instance(data, "pandas", "Series"):
        data = data.to_frame(data.name or "value")
    if is_instance(data, "pandas", "DataFrame"):
        data = _from_pandas(data)
    if hasattr(data, "__arrow_c_stream__"):
        return data.__arrow_c_stream__()
    if not isinstance(data, Mapping):
        data = data.A if is_instance(data, "numpy", "matrix") else data
        data = {name: data[name] for name in data.dtype.names} if data.dtype.names else {"value": data}
    columns = dict(column for name, cells in data.items() for column in _flat_columns(str(name), cells))
    return _core.streamOfColumns(list(columns), [_typed(cells) for cells in columns.values()])


def _flat_columns(name: str, cells: Any) -> Iterator[tuple[str, Any]]:
    """N x 3 becomes name_0, name_1 and name_2, as it does from HDF5."""
    if getattr(cells, "ndim", 1) == 1:
        yield name, cells
    elif cells.ndim == 0:
        raise TypeError(f"the column {name!r} must be an array or a list")
    else:
        for index in range(cells.shape[1]):
            yield from _flat_columns(f"{name}_{index}", cells[:, index])


def _typed(cells: Any) -> tuple[str, Any]:
    if not is_instance(cells, "numpy", "ndarray"):
        values = list(cells)
        return _core.typeOfAll(values) or "", values
    numpy, kind = sys.modules["numpy"], cells.dtype.kind
    if kind in "iuf" and not numpy.ma.is_masked(cells) and cells.dtype.str[1:] in _FORMATS:
        return _FORMATS[cells.dtype.str[1:]], numpy.ascontiguousarray(cells, cells.dtype.newbyteorder("<")).view("u1")
    # The type must not depend on the values, which differ between ranks.
    types = {"b": "boolean", "i": "long", "u": "ulong", "f": "double", "U": "string", "S": "binary", "m": "interval"}
    if kind == "M":
        types[kind] = (dict.fromkeys("YMWD", "date") | {"ns": "timestamp_ns"}).get(
            numpy.datetime_data(cells.dtype)[0], "timestamp"
        )
    values = list(cells) if kind in "mM" else cells.tolist()
    return types.get(kind) or _core.typeOfAll(values) or "", values


@dataclasses.dataclass
class Stream:
    capsule: object

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.capsule


@dataclasses.dataclass
class _Capsules:
    schema: object
    array: object

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self.schema, self.array


def batch_function(function: Callable[[Batches], Iterable[Any]]) -> Callable[[Iterator[Any]], Iterator[Any]]:
    """For the engine, from a function of (key, pyarrow.RecordBatch) that gives record batches or tables."""
    import pyarrow

    def run(capsules: Iterator[Any]) -> Iterator[Any]:
        batches = ((key, pyarrow.record_batch(_Capsules(schema, array))) for key, schema, array in capsules)
        for result in function(batches):
            if not isinstance(result, pyarrow.RecordBatch | pyarrow.Table):
                raise TypeError(f"the function must give pyarrow's RecordBatches, and gave a {type(result).__name__}")
            for batch in result.to_batches() if isinstance(result, pyarrow.Table) else [result]:
                yield batch.__arrow_c_array__()

    return run


def pandas_converter(schema: StructType) -> Callable[[Any], Any]:
    """Makes a record batch of a function's result. Columns that have no names go by position."""
    import pandas
    import pyarrow

    fields = pyarrow.schema(schema)

    def convert(frame: Any) -> Any:
        if not isinstance(frame, pandas.DataFrame):
            raise TypeError(f"the function must give pandas' DataFrames, and gave a {type(frame).__name__}")
        if len(frame) == 0:
            return fields.empty_table()
        labels = list(frame.columns)
        are_named = any(isinstance(label, str) for label in labels)
        if len(labels) != len(fields) or (are_named and set(labels) != set(fields.names)):
            raise _core.Error(f"the function gave the columns {labels}, but the schema has {fields.names}")
        columns = [frame[label] for label in (fields.names if are_named else labels)]
        # Objects that are given a type at once may be truncated, where a cast checks them.
        arrays = [
            pyarrow.array(column, None if column.dtype == object else field.type, from_pandas=True).cast(field.type)
            for column, field in zip(columns, fields)
        ]
        return pyarrow.Table.from_arrays(arrays, schema=fields)

    return convert
