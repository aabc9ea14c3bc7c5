"""Spark's RDDs and DataFrames on MPI. Every rank runs the whole program, and gets each action's result."""

from . import _core, functions, types
from ._arrow import LocalRows
from ._core import Error, Partitioner
from .column import Column
from .context import Accumulator, Broadcast, Context, Hdf5Object
from .dataframe import DataFrame
from .group import GroupedData
from .rdd import RDD, HashPartitioner, RangePartitioner, StatCounter, portable_hash
from .types import Row
from .window import Window

__version__ = _core.version
__all__ = [
    "RDD",
    "Accumulator",
    "Broadcast",
    "Column",
    "Context",
    "DataFrame",
    "Error",
    "GroupedData",
    "HashPartitioner",
    "Hdf5Object",
    "LocalRows",
    "Partitioner",
    "RangePartitioner",
    "Row",
    "StatCounter",
    "Window",
    "functions",
    "portable_hash",
    "types",
]
