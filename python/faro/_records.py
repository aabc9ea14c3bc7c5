"""Finds the columns that Python records have."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from . import _core
from .types import Schema, StructType, _columns_in

Columns = list[tuple[str, str]]


def _own_names(record: Any) -> Sequence[str]:
    if isinstance(record, Mapping):
        return list(record)
    return tuple(getattr(record, "__fields__", ()) or getattr(record, "_fields", ()))


def _names_in(sample: Sequence[Any]) -> list[str]:
    if names := list(dict.fromkeys(name for record in sample for name in _own_names(record))):
        return names
    return [f"_{index + 1}" for index in range(len(sample[0]))] if isinstance(sample[0], tuple | list) else ["value"]


def cells_getter(names: list[str]) -> Callable[[Any], tuple[Any, ...]]:
    """Cells go by their names if the record has just these, and else by position. A dict may lack some."""
    wanted, in_order = set(names), tuple(names)

    def cells_of(record: Any) -> tuple[Any, ...]:
        if isinstance(record, Mapping):
            if not wanted.issuperset(record):
                raise _core.Error(f"a record has the keys {list(record)}, but the frame has only the columns {names}")
            return tuple(map(record.get, names))
        if not isinstance(record, tuple | list):
            return (record,)
        own = _own_names(record)
        if own != in_order and set(own) == wanted:
            return tuple(map(dict(zip(own, record)).get, names))
        return tuple(record)

    return cells_of


def columns_of(schema: Schema | Sequence[str] | None, sample: Callable[[], Sequence[Any]]) -> Columns:
    """What the schema leaves out is found from the sample."""
    if isinstance(schema, str | StructType):
        return _columns_in(schema)
    records = sample()
    if not records:
        raise _core.Error('there are no records to find the types from: give a schema, such as "id long, name string"')
    names = list(schema or _names_in(records))
    rows = list(map(cells_getter(names), records))
    for row in rows:
        if len(row) != len(names):
            raise _core.Error(f"the frame has {len(names)} column(s), but a record is {row!r:.200}")
    columns = []
    for name, cells in zip(names, zip(*rows)):
        try:
            columns.append((name, _core.typeOfAll(cells) or "string"))
        except _core.Error as error:
            raise _core.Error(f"the column {name!r}: {error}") from None
    return columns
