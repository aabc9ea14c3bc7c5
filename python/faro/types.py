"""Rows, and the types of columns. Wherever a type or a schema is wanted, its text will do: "id long, name string"."""

import functools
import operator
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

from . import _core


class Row(tuple[Any, ...]):
    """A tuple whose cells also have names: row.age, row["age"] and row[0]. Make one as Row(name="Ann", age=34)."""

    __slots__ = ()
    __fields__: tuple[str, ...] = ()

    def __new__(cls, *cells: Any, **named: Any) -> "Row":
        if cells and named:
            raise TypeError("a Row takes its cells either by position or by name")
        return _row_of(tuple(named), named.values()) if named else tuple.__new__(cls, cells)

    def __call__(self, *cells: Any) -> "Row":
        """A row of names makes rows with those names."""
        if len(cells) != len(self):
            raise TypeError(f"expected {len(self)} cells, and got {len(cells)}")
        return _row_of(tuple(self), cells)

    def __getattr__(self, name: str) -> Any:
        if name not in self.__fields__:
            raise AttributeError(f"there is no column {name!r} among {list(self.__fields__)}")
        return self[name]

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, str):
            if at not in self.__fields__:
                raise KeyError(at)
            at = self.__fields__.index(at)
        return tuple.__getitem__(self, at)

    def __contains__(self, item: object) -> bool:
        return item in (self.__fields__ or tuple(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return _row_of, (self.__fields__, tuple(self))

    def __repr__(self) -> str:
        named = [f"{name}={cell!r}" for name, cell in zip(self.__fields__, self)]
        return f"Row({', '.join(named or map(repr, self))})"

    def asDict(self, recursive: bool = False) -> dict[str, Any]:
        return dict(zip(self.__fields__, self))


@functools.lru_cache(maxsize=1024)
def _row_class(names: tuple[str, ...]) -> type[Row]:
    # A column called count or index takes the place of the tuple's method.
    cells: dict[str, Any] = {name: property(operator.itemgetter(name)) for name in ("count", "index") if name in names}
    return type("Row", (Row,), {"__slots__": (), "__fields__": names, **cells})


def _row_of(names: tuple[str, ...], cells: Iterable[Any]) -> Row:
    return tuple.__new__(_row_class(names), cells)


class DataType(str):
    """A type's name, such as "long"."""

    _name = ""

    def __new__(cls, name: str = "") -> "DataType":
        return str.__new__(cls, name or cls._name)

    def simpleString(self) -> str:
        return str(self)


class BooleanType(DataType):
    _name = "boolean"


class LongType(DataType):
    _name = "long"


class DoubleType(DataType):
    _name = "double"


class StringType(DataType):
    _name = "string"


class BinaryType(DataType):
    _name = "binary"


class DateType(DataType):
    _name = "date"


class TimestampType(DataType):
    _name = "timestamp"


IntegerType = ShortType = ByteType = LongType
FloatType = DoubleType
_CLASSES = {kind._name: kind for kind in DataType.__subclasses__()}


def DecimalType(precision: int = 10, scale: int = 0) -> DataType:
    return DataType(f"decimal({precision},{scale})")


def ArrayType(elementType: str, containsNull: bool = True) -> DataType:
    return DataType(f"array<{elementType}>")


class StructField(NamedTuple):
    name: str
    dataType: DataType
    nullable: bool = True


class StructType:
    """The names and types of a frame's columns."""

    def __init__(self, fields: Iterable[StructField] = ()) -> None:
        self.fields = list(fields)

    @property
    def names(self) -> list[str]:
        return [field.name for field in self.fields]

    def add(self, name: str, dataType: str, nullable: bool = True) -> "StructType":
        self.fields.append(StructField(name, DataType(dataType), nullable))
        return self

    def __iter__(self) -> Iterator[StructField]:
        return iter(self.fields)

    def __len__(self) -> int:
        return len(self.fields)

    def __getitem__(self, at: int | str) -> StructField:
        return self.fields[self.names.index(at) if isinstance(at, str) else at]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, StructType) and _columns_in(self) == _columns_in(other)

    def __repr__(self) -> str:
        return f"StructType({self.fields})"

    def __arrow_c_schema__(self) -> object:
        return _core.schemaCapsule(_columns_in(self))


Schema: TypeAlias = str | StructType

_FIELD = re.compile(
    r"\s*(?:`((?:[^`]|``)+)`|([^\s:,`]+))\s*[:\s]\s*((?:\([^)]*\)|[^,(])+?)(?:\s+not\s+null)?\s*(?:,|$)", re.IGNORECASE
)


def _columns_in(schema: Schema) -> list[tuple[str, str]]:
    if isinstance(schema, StructType):
        return [(field.name, _core.typeName(field.dataType)) for field in schema]
    if not isinstance(schema, str):
        raise TypeError(f'a schema is a StructType or text such as "id long, name string", and not {schema!r:.200}')
    if isinstance(schema, DataType) or re.fullmatch(r"\w+", schema):
        return [("value", _core.typeName(schema))]
    columns, at = [], 0
    while at < len(schema):
        if (field := _FIELD.match(schema, at)) is None:
            raise _core.Error(f'expected a name and a type, as in "id long", at {schema[at:]!r:.200} in a schema')
        columns.append((field[2] or field[1].replace("``", "`"), _core.typeName(field[3])))
        at = field.end()
    return columns


def _struct_of(columns: Iterable[tuple[str, str]]) -> StructType:
    return StructType(StructField(name, _CLASSES.get(kind, DataType)(kind)) for name, kind in columns)
