"""Ends a job without a hang, however each rank comes to its end, and has one rank report a failure.

A rank that leaves a Context waits for the others, and any of them that still calls an action gets a faro.Error. If a
rank has failed and the others do not come within seconds, it aborts the job.
"""

import atexit
import sys
import traceback
from collections.abc import Callable
from types import TracebackType
from typing import Any, NamedTuple, NoReturn

from . import _core

_EXIT = "sys.exit"

_open: list[_core.Context] = []
_earlier_hook: Callable[..., Any] | None = None


class _Verdict(NamedTuple):
    """What the ranks agreed on about an exception, when they left a Context."""

    is_of_whole_job: bool
    is_reported_here: bool


class _Exit(SystemExit):
    """Python has no hook for a SystemExit that nothing catches. But it reads the code of one, with no frame running."""

    def __getattribute__(self, name: str) -> Any:
        if name == "code" and sys._getframe().f_back is None:
            _leave_all(self)
        return super().__getattribute__(name)


def _exit(code: Any = None, /) -> NoReturn:
    raise _Exit(code)


def watch(context: _core.Context) -> None:
    """Keeps a Context until it is left, since to leave is collective and the garbage collector is not."""
    global _earlier_hook
    _open.append(context)
    if _earlier_hook is None:
        _earlier_hook, sys.excepthook = sys.excepthook, _on_uncaught
        sys.exit = _exit
        atexit.register(_leave_all)


def _failure_in(error: BaseException | None, rank: int) -> tuple[str | None, int]:
    """Its text for the other ranks, and an exit status."""
    if error is None or (isinstance(error, SystemExit) and not error.code):
        return None, 0
    if isinstance(error, SystemExit):
        return f"{_EXIT}({error.code!r}) was called on rank {rank}", error.code if isinstance(error.code, int) else 1
    return f"rank {rank} failed:\n{''.join(traceback.format_exception(error)).rstrip()}", 1


def leave(context: _core.Context, error: BaseException | None = None) -> None:
    """Collective. If only other ranks have failed, it raises their failure here."""
    if context not in _open:
        return
    _open.remove(context)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        if not stream.closed:
            stream.flush()
    ours, status = _failure_in(error, context.rank())
    failure = context.leave(ours, status)
    if failure is None or (error is None and failure.startswith(_EXIT)):
        return
    raised = error or _core.Error(failure)
    is_reported_here = ours is not None and (failure == ours or failure.startswith(_EXIT))
    vars(raised)["_faro_verdict"] = _Verdict(context.size() == _core.worldSize(), is_reported_here)
    if error is None:
        raise raised


def _leave_all(error: BaseException | None = None) -> None:
    for context in reversed(_open.copy()):
        try:
            leave(context, error)
        except _core.Error:
            pass  # the rank that failed reports it, and gives the job its status


def _on_uncaught(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    goes_on = hasattr(sys, "ps1") or bool(sys.flags.inspect)
    if not goes_on:
        _leave_all(error)
    verdict = vars(error).get("_faro_verdict", _Verdict(is_of_whole_job=False, is_reported_here=True))
    if (verdict.is_reported_here or not verdict.is_of_whole_job or goes_on) and _earlier_hook is not None:
        _earlier_hook(kind, error, trace)
    if not goes_on and not verdict.is_of_whole_job and _core.worldSize() > 1:
        sys.stderr.flush()
        _core.abort(1)  # ranks outside the Context may be waiting for this one
