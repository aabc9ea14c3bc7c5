"""Tells one version of a Python program from another, for checkpoints. The engine sees only the interpreter."""

import hashlib
import os
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from . import _core


def _sources_in(folder: Path) -> Iterator[Path]:
    """What a function may import later. It passes over folders that have no Python of their own."""
    sources = list(folder.glob("*.py"))
    yield from sources
    for inner in folder.glob("*/") if sources else ():
        if inner.name.isidentifier() and not inner.is_symlink():
            yield from _sources_in(inner)


def digest() -> str:
    """Of the script, the Python files beside and below it, and the user's other modules that it has imported."""
    script = getattr(sys.modules["__main__"], "__file__", None)
    if script is None or not os.path.isfile(script):
        return os.urandom(16).hex()  # there is no telling what was typed
    installed = tuple(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib"))
    loaded = [vars(module).get("__file__") for module in list(sys.modules.values()) if hasattr(module, "__dict__")]
    own = [file for file in loaded if isinstance(file, str) and not file.startswith(installed)]
    files = {Path(file).resolve() for file in (script, _core.__file__, *own, *_sources_in(Path(script).parent))}
    digests = sorted(hashlib.sha256(file.read_bytes()).digest() for file in files if file.is_file())
    return hashlib.sha256(b"".join(digests)).hexdigest()
