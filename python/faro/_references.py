"""Finds the column that df.x or "alias.x" stands for in a later frame, such as a join in which it is called x_right.

The engine gives each column an id, which it keeps through most steps. Where a step gives it another, the frame notes
that in its References.
"""

from collections.abc import Iterable
from typing import TypeAlias

from . import _core

# A column's id, the same with the serial number of the frame that it was taken from, or "alias.name".
Reference: TypeAlias = int | tuple[str, int] | str
References: TypeAlias = dict[Reference, int]

AMBIGUOUS = 0


def moved(known: References, before: _core.Frame, after: _core.Frame, serial: str | None = None) -> References:
    """For a step that keeps the columns in their places, but may give them new ids."""
    new_ids = dict(zip(before.ids(), after.ids()))
    new_ids[AMBIGUOUS] = AMBIGUOUS
    references: References = {reference: new_ids[old] for reference, old in known.items() if old in new_ids}
    for old, new in zip(before.ids(), after.ids()):
        references[old] = new
        if serial is not None:
            references[serial, old] = new
    return references


def merged(left: References, right: References) -> References:
    return left | right | dict.fromkeys(left.keys() & right.keys(), AMBIGUOUS)


def bound(expr: _core.Expr, known: References, columns: Iterable[tuple[int, str]], by_id: bool = False) -> _core.Expr:
    """The formula with the names that its columns have now or, in a join's condition, with their ids."""
    names = dict(columns)

    def look_up(name: str, column_id: int, table: str) -> tuple[str, int] | None:
        qualified = f"{table}.{name}" if table else name
        if column_id == 0 and (qualified not in known or qualified in names.values()):
            return None
        found = known.get((table, column_id), known.get(column_id, column_id)) if column_id else known[qualified]
        if found == AMBIGUOUS:
            raise _core.Error(f"the column {name!r} may be either side's in a join: give each side an alias() first")
        if found not in names:
            raise _core.Error(
                f"the column {name!r} was taken from another frame, and this one has dropped, replaced or merged it."
                f" For this frame's own column of that name, write F.col({name!r})"
            )
        return (name, found) if by_id else (names[found], 0)

    return expr.rebound(look_up)
