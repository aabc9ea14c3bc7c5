"""Which rows a window function sees."""

import dataclasses
from typing import Any

from . import _core
from .column import ColumnOrName, _column, _flattened, _value

_MAX_LONG = 2**63 - 1


def _end(given: Any) -> _core.Expr:
    """Programs also write -sys.maxsize for no bound."""
    if isinstance(given, int) and abs(given) >= _MAX_LONG:
        given = _MAX_LONG if given > 0 else -_MAX_LONG - 1
    return _value(given)


@dataclasses.dataclass(frozen=True, eq=False)
class WindowSpec:
    """Start one from Window, as in Window.partitionBy("city").orderBy("age")."""

    _partition_keys: list[_core.Expr] = dataclasses.field(default_factory=list)
    _order_keys: list[_core.Expr] = dataclasses.field(default_factory=list)
    _is_range: bool = False
    _ends: list[_core.Expr] = dataclasses.field(default_factory=list)

    unboundedPreceding = -_MAX_LONG - 1
    currentRow = 0
    unboundedFollowing = _MAX_LONG

    def __call__(self) -> "WindowSpec":
        return self

    def partitionBy(self, *cols: "ColumnOrName | list[ColumnOrName]") -> "WindowSpec":
        """A row sees only those that agree with it in these."""
        return dataclasses.replace(self, _partition_keys=[_column(key) for key in _flattened(cols)])

    def orderBy(self, *cols: "ColumnOrName | list[ColumnOrName]") -> "WindowSpec":
        """Unless a frame is given, a row then sees the rows up to the last that ties with it."""
        return dataclasses.replace(self, _order_keys=[_column(key) for key in _flattened(cols)])

    def rowsBetween(self, start: int, end: int) -> "WindowSpec":
        """Both ends are included, and count from the current row: -1 is the one before it."""
        return dataclasses.replace(self, _is_range=False, _ends=[_end(start), _end(end)])

    def rangeBetween(self, start: Any, end: Any) -> "WindowSpec":
        """The rows whose only order key is so far from the current row's. Each is a number or a timedelta."""
        return dataclasses.replace(self, _is_range=True, _ends=[_end(start), _end(end)])


Window = WindowSpec()
