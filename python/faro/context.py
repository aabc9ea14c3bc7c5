"""One rank's part in a job."""

import builtins
import os
import re
import sys
from collections.abc import Iterable, Sequence
from types import TracebackType
from typing import Any, Generic, NamedTuple, Self, TypeVar

from . import _arrow, _core, _ending, _records
from .column import _flattened
from .dataframe import DataFrame
from .rdd import RDD
from .readwriter import DataFrameReader, Path, Paths, _path, _paths
from .types import Schema, StructType, _columns_in, _struct_of

T = TypeVar("T")


class Broadcast(Generic[T]):
    """A value that every rank has."""

    def __init__(self, value: T) -> None:
        self.value = value

    def unpersist(self, blocking: bool = False) -> None:
        """Does nothing: the value goes with the last reference to it."""

    destroy = unpersist


class Accumulator:
    """A total that functions add to on each rank. A step counts once, however many actions run it."""

    def __init__(self, total: _core.Total) -> None:
        self._total = total

    def add(self, term: Any) -> None:
        self._total.add(term)

    def __iadd__(self, term: Any) -> Self:
        self.add(term)
        return self

    @property
    def value(self) -> Any:
        """Collective. The total of all ranks."""
        return self._total.value()


class Hdf5Object(NamedTuple):
    """A group or a dataset."""

    isDataset: bool
    type: str
    shape: list[int]
    chunks: list[int]
    attributes: dict[str, Any]


def _check_mpi4py() -> None:
    """Two MPI libraries in one process would each see a job of their own, or crash."""
    if (mpi := sys.modules.get("mpi4py.MPI")) is None:
        return
    ours, theirs = _core.mpiVersion(), mpi.Get_library_version().rstrip("\0")
    if theirs.strip() != ours.strip() or (mpi.get_vendor()[0] == "Open MPI") != _core.usesOpenMpi:
        built_with = ours.partition(",")[0] if _core.usesOpenMpi == ours.startswith("Open MPI") else "another MPI"
        raise _core.Error(
            f"mpi4py uses {' '.join(theirs.splitlines()[0].partition(',')[0].split())}, but Faro was built with"
            f" {' '.join(built_with.splitlines()[0].split())}. Build both with the MPI whose mpirun starts the job,"
            " as with: pip install --force-reinstall --no-binary mpi4py mpi4py"
        )


class Context:
    """Where RDDs and DataFrames start. Making one is collective. Use it in a `with` block, or call stop().

    It starts MPI if need be, and works on all ranks, or on those of `comm`, which is a communicator of mpi4py's.
    The settings are memory, scratch, parallelism, checkpointDir, report, progress, resume and route. Each that is left
    out comes from the environment, as in FARO_MEMORY.
    """

    def __init__(self, comm: Any = None, **settings: Any) -> None:
        _check_mpi4py()
        if comm is not None and not hasattr(comm, "py2f"):
            raise TypeError(f"a Context takes a communicator of mpi4py's, and not {comm!r:.200}")
        if isinstance(settings.get("memory"), str):
            settings["memory"] = _core.parseSize(settings["memory"])
        plain = {name: _path(value) if isinstance(value, os.PathLike) else value for name, value in settings.items()}
        self._core = _core.Context(None if comm is None else comm.py2f(), plain)
        self._views: dict[str, DataFrame] = {}
        _ending.watch(self._core)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        _ending.leave(self._core, error)

    def stop(self) -> None:
        """Collective. Waits for the other ranks, and writes the report if there is one."""
        _ending.leave(self._core)

    @property
    def sparkContext(self) -> Self:
        """Itself: a Context does the work of both a SparkSession and a SparkContext."""
        return self

    @property
    def rank(self) -> int:
        return self._core.rank()

    @property
    def size(self) -> int:
        """The number of ranks."""
        return self._core.size()

    @property
    def isRoot(self) -> bool:
        return self.rank == 0

    @property
    def comm(self) -> Any:
        """A communicator of mpi4py's for the program's own calls, which cannot disturb Faro's."""
        from mpi4py import MPI

        _check_mpi4py()
        return MPI.Intracomm.f2py(self._core.comm())

    @property
    def defaultParallelism(self) -> int:
        """FARO_PARALLELISM, or else the number of ranks, and at least 2."""
        return self._core.defaultParallelism()

    def println(self, *values: object, sep: str = " ", end: str = "\n") -> None:
        """As print, but once for the job. Inside a step's function, it prints on the rank that runs it."""
        if self.isRoot or self._core.inAction():
            print(sep.join(map(str, values)) + end, end="", flush=True)

    def metrics(self) -> dict[str, int]:
        """Collective. The job's shuffles, bytesSent, bytesSpilled and peakMemory so far."""
        return self._core.metrics()

    def broadcast(self, value: T) -> Broadcast[T]:
        """Collective. Gives every rank the root's value. One that all ranks have already needs no such call."""
        return Broadcast(self._core.fromRoot(lambda: value))

    def accumulator(self, value: Any = 0) -> Accumulator:
        """It adds with +."""
        return Accumulator(self._core.accumulator(value))

    def _frame(self, frame: _core.Frame) -> DataFrame:
        return DataFrame(self, frame)

    def _seed(self, seed: int | None) -> int:
        return int(self._core.fromRoot(lambda: int.from_bytes(os.urandom(8))) if seed is None else seed) % 2**64

    def _checkpoint_key(self, key: str) -> str:
        if not self._core.keepsCheckpoints():
            return key
        from . import _program

        return f"{key} {self._core.fromRoot(_program.digest)}"

    # From memory.

    def parallelize(self, c: Iterable[T], numSlices: int | None = None) -> RDD[T]:
        """Every rank passes the same records, in the same order. A range is never held in memory."""
        count = self.defaultParallelism if numSlices is None else numSlices
        span: Any = c
        if type(c) is builtins.range and max(abs(span.start), abs(span.stop), abs(span.step)) < 2**63:
            return RDD(self, self._core.range(span.start, span.step, len(span), count))
        # The order of a set differs between processes.
        records = sorted(c, key=_core.portableHash) if isinstance(c, set | frozenset) else list(c)
        return RDD(self, self._core.parallelize(records, count))

    def range(self, start: int, end: int | None = None, step: int = 1, numSlices: int | None = None) -> RDD[int]:
        """An RDD of the integers that Python's range gives. For a frame, add .toDF(["id"])."""
        return self.parallelize(builtins.range(*((0, start) if end is None else (start, end)), step), numSlices)

    def emptyRDD(self) -> RDD[Any]:
        """It has one partition."""
        return self.parallelize([], 1)

    def union(self, rdds: Sequence[RDD[T]]) -> RDD[T]:
        if len(rdds) <= 1:
            return rdds[0] if rdds else self.emptyRDD()
        return self.union(rdds[: len(rdds) // 2]).union(self.union(rdds[len(rdds) // 2 :]))

    def fromLocal(self, data: Any) -> Any:
        """Collective. Each rank's own data becomes its one partition.

        A table gives a DataFrame: one of pandas', pyarrow's or any other library with __arrow_c_stream__, a numpy
        array, or a dict of arrays or lists. Any other collection gives an RDD.
        """
        if _arrow.is_table(data):
            return self._frame(self._core.fromStream(_arrow.stream_of(data)))
        return RDD(self, self._core.fromLocal(list(data)))

    def createDataFrame(self, data: Any, schema: Schema | Sequence[str] | None = None) -> DataFrame:
        """From an RDD, or from rows or a table that every rank passes whole. A schema may be just names."""
        if isinstance(data, RDD):
            return data.toDF(schema)
        if not _arrow.is_table(data):
            rows = list(data)
            return self.parallelize(rows)._to_frame(_records.columns_of(schema, lambda: rows))
        import pyarrow

        table = pyarrow.table(_arrow.Stream(_arrow.stream_of(data)))
        names = [name for name, _ in _columns_in(schema)] if isinstance(schema, str | StructType) else schema
        if names is not None:
            table = table.rename_columns(list(names))
        if isinstance(schema, str | StructType):
            table = table.cast(pyarrow.schema(_struct_of(_columns_in(schema))))  # which refuses to lose anything
        digest = _core.digestOfStream(table.__arrow_c_stream__())
        self._core.agreeOn("createDataFrame", f"{len(table)} rows with the checksum {digest:x}")
        first, end = (len(table) * rank // self.size for rank in (self.rank, self.rank + 1))
        return self._frame(self._core.fromStream(table.slice(first, end - first).__arrow_c_stream__()))

    # From files. These are collective: the root lists the files at once, and they are read later.

    def textFile(self, name: Paths, minPartitions: int | None = None, **options: Any) -> RDD[str]:
        """The lines of files, folders and glob patterns. Options: blockSize, linesPerRecord, delimiter."""
        return RDD(self, self._core.textFile(_paths(name), {"minPartitions": minPartitions, **options}))

    def wholeTextFiles(self, path: Paths, minPartitions: int | None = None) -> RDD[tuple[str, str]]:
        """(path, contents) for each file."""
        return RDD(self, self._core.wholeTextFiles(_paths(path), minPartitions))

    def binaryRecords(self, path: Paths, recordLength: int, **options: Any) -> RDD[bytes]:
        """Records of so many bytes each. Options: partitions, headerBytes."""
        return RDD(self, self._core.binaryRecords(_paths(path), recordLength, options))

    @property
    def read(self) -> DataFrameReader:
        """ctx.read(path) reads a table of any format, and ctx.read.csv(...) is PySpark's way."""
        return DataFrameReader(self)

    def readCsv(self, paths: Paths, **options: Any) -> DataFrame:
        """A table, with its header, delimiter and types found from the files.

        Options: delimiter, header, skipRows, skipAfterHeader, skipFooter, inferSchema, types, nullValues, decimal,
        dateOrder, encoding, blockSize, quote, comments.
        """
        return self._frame(self._core.readCsv(_paths(paths), options))

    def readParquet(self, paths: Paths) -> DataFrame:
        """The columns of all the files, matched by name, and those that column=value folders give."""
        return self._frame(self._core.readParquet(_paths(paths)))

    def readHdf5Table(self, paths: Paths, table: str = "/", skipMissing: bool = False) -> DataFrame:
        """A compound dataset, or a group's datasets side by side."""
        return self._frame(self._core.readHdf5Table(_paths(paths), table, skipMissing))

    def readNetcdf(self, paths: Paths, variables: str | Sequence[str] = (), rawTimes: bool = False) -> DataFrame:
        """A grid as rows, with a column for each dimension and for each variable."""
        return self._frame(self._core.readNetcdf(_paths(paths), _flattened([variables]), rawTimes))

    def loadTable(self, folder: Path) -> DataFrame:
        """What saveTable wrote, in the same partitions and with its partitioner."""
        return self._frame(self._core.loadTable(_path(folder)))

    def hdf5Info(self, paths: Paths) -> dict[str, dict[str, Hdf5Object]]:
        """The shapes and attributes of everything in each file, as in info["snap.0.hdf5"]["/Header"].attributes."""
        files = self._core.hdf5Info(_paths(paths))
        return {path: {name: Hdf5Object(*facts) for name, facts in objects.items()} for path, objects in files.items()}

    def sql(self, sqlQuery: str, /, **frames: DataFrame) -> DataFrame:
        """A query on frames, by their keywords or their views' names, and on files, by their paths in quotes.

        As in PySpark, a keyword may stand in braces.
        """
        for name, frame in frames.items():
            if not isinstance(frame, DataFrame):
                raise TypeError(f"sql takes only DataFrames, and {name} is a {type(frame).__name__}")
        quoted_or_name = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|\{(\w+)\}"""
        query = re.sub(quoted_or_name, lambda found: f"`{found[1]}`" if found[1] in frames else found[0], sqlQuery)
        tables = {name.lower(): frame._frame for name, frame in (*self._views.items(), *frames.items())}
        return self._frame(self._core.sql(query, tables))

    def table(self, tableName: str) -> DataFrame:
        """What createOrReplaceTempView has named so."""
        if tableName not in self._views:
            raise _core.Error(f"there is no view {tableName!r} among {list(self._views)}")
        return self._views[tableName]
