"""PySpark's spelling of reading and writing: ctx.read.csv(...) and df.write.parquet(...)."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from ._core import Error
from .column import _flattened
from .types import Schema, _columns_in

if TYPE_CHECKING:
    from .context import Context
    from .dataframe import DataFrame

Path: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = Path | Sequence[Path]

# Faro's names for PySpark's options, whose case does not matter.
_FLAGS = ("header", "inferSchema", "multiLine", "overwrite", "mergeSchema")
_NAMES = {"sep": "delimiter", "nullvalue": "nullValues"} | {name.lower(): name for name in _FLAGS}


def _path(path: Path) -> str:
    return os.fspath(path)


def _paths(paths: Paths) -> list[str]:
    return [_path(paths)] if isinstance(paths, str | os.PathLike) else [_path(path) for path in paths]


def _translated(options: dict[str, Any]) -> dict[str, Any]:
    own = {_NAMES.get(name.lower(), name): value for name, value in options.items() if value is not None}
    for name in own.keys() & set(_FLAGS):
        if isinstance(own[name], str):
            own[name] = {"true": True, "false": False}.get(own[name].lower(), own[name])
    if own.get("compression") == "uncompressed":
        own["compression"] = "none"
    return own


class _Options:
    def __init__(self) -> None:
        self._options: dict[str, Any] = {}
        self._format: str | None = None

    def option(self, key: str, value: Any) -> Self:
        return self.options(**{key: value})

    def options(self, **options: Any) -> Self:
        self._options |= options
        return self

    def format(self, source: str) -> Self:
        """Takes csv or parquet."""
        if source not in ("csv", "parquet"):
            raise Error(f"there is no format {source!r} here: HDF5 and netCDF have methods such as readHdf5Table")
        self._format = source
        return self


class DataFrameReader(_Options):
    """What ctx.read gives. Called with a path, as ctx.read("run.h5:/stars"), it reads a table of any format."""

    def __init__(self, context: "Context") -> None:
        super().__init__()
        self._context = context

    def __call__(self, path: Path, **options: Any) -> "DataFrame":
        return self._context._frame(self._context._core.read(_path(path), options))

    def schema(self, schema: Schema) -> Self:
        return self.option("schema", schema)

    def load(self, path: Paths, format: str | None = None, **options: Any) -> "DataFrame":
        """With no format, the files tell it."""
        if format is not None:
            self.format(format)
        self.options(**options)
        if self._format is None and isinstance(path, str | os.PathLike):
            return self(path, **_translated(self._options))
        return self.csv(path) if self._format == "csv" else self.parquet(*_paths(path))

    def csv(self, path: Paths, schema: Schema | None = None, **options: Any) -> "DataFrame":
        """Takes sep, header, inferSchema, nullValue, encoding, escape and comment, and the options of readCsv.

        What is left out is found from the files. A schema goes by name if the header has its names.
        """
        own = _translated(self._options | options)
        own.pop("multiLine", None)  # a quoted cell can always span lines
        if own.pop("mode", "FAILFAST").upper() != "FAILFAST":
            raise Error("a malformed row is always an error, so the only mode is FAILFAST")
        for name, value, quote in ("escape", '"', "doubled"), ("escape", "\\", "backslash"), ("quote", "", "none"):
            if own.get(name) == value:
                del own[name]
                own["quote"] = quote
        if own.get("quote") == '"':
            del own["quote"]
        if own.get("comment") == "#":
            own["comments"] = bool(own.pop("comment"))
        schema = schema or own.pop("schema", None)
        if schema is None:
            return self._context.readCsv(path, **own)
        types = dict(_columns_in(schema))
        found = self._context.readCsv(path, **{"header": False} | own).columns
        if set(types) <= set(found):
            return self._context.readCsv(path, types=types, **own).select(*types)
        if any(name in found and found[at : at + 1] != [name] for at, name in enumerate(types)):
            raise Error(f"the schema has the columns {list(types)}, but the file has {found}")
        by_position = dict(zip(found, types.values()))
        return self._context.readCsv(path, types=by_position, **{"header": False} | own).toDF(*types)

    def parquet(self, *paths: Path, **options: Any) -> "DataFrame":
        """The files' columns are always merged."""
        if _translated(self._options | options).keys() - {"mergeSchema"}:
            raise TypeError("reading Parquet takes no options")
        return self._context.readParquet(paths)


class DataFrameWriter(_Options):
    """What df.write gives."""

    def __init__(self, frame: "DataFrame") -> None:
        super().__init__()
        self._frame = frame

    def mode(self, saveMode: str | None) -> Self:
        """Takes "overwrite", or "error", which is the default."""
        if saveMode not in (None, "overwrite", "error", "errorifexists"):
            raise Error(f'there is no mode {saveMode!r}: the modes are "overwrite" and "error"')
        return self if saveMode is None else self.option("overwrite", saveMode == "overwrite")

    def partitionBy(self, *cols: str | Sequence[str]) -> Self:
        """Writes a folder column=value for each value of these columns."""
        return self.option("partitionBy", _flattened(cols))

    def save(self, path: Path, format: str | None = None, mode: str | None = None, **options: Any) -> None:
        """The format is Parquet unless another is given."""
        self.format(format or self._format or "parquet").mode(mode).options(**options)
        write = self._frame.writeCsv if self._format == "csv" else self._frame.writeParquet
        write(path, **_translated(self._options))

    def csv(self, path: Path, mode: str | None = None, **options: Any) -> None:
        """Takes sep, and the options of writeCsv. It writes a header unless header=False."""
        self.save(path, "csv", mode, **options)

    def parquet(self, path: Path, mode: str | None = None, **options: Any) -> None:
        """Takes partitionBy and compression."""
        self.save(path, "parquet", mode, **options)
