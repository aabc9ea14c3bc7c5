#!/usr/bin/env python3
"""Runs clang-tidy on all code that has not yet passed it: tidy.py BUILD_FOLDER

A pass is remembered in the user's cache, under a digest of all that decides it: the tool, its settings, the compiler's
options and the contents of every file that the unit includes. So a fresh clone checks only what a change can affect.
"""

import functools
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "faro/tidy"
TOOL = "clang-tidy-22"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def units(build: Path) -> list[list[Path]]:
    """Most of the time goes on the headers, so each folder of the library is one unit."""
    optional = [top for top in ("plugins", "python") if any(build.glob(f"{top}/**/*.so"))]
    tops = ["src", *optional]
    folders = sorted({file.parent for top in tops for file in ROOT.glob(f"{top}/**/*.cpp")})
    alone = sorted([*ROOT.glob("apps/**/*.cpp"), *ROOT.glob("tests/**/*.cpp")])
    return [sorted(folder.glob("*.cpp")) for folder in folders] + [[file] for file in alone]


def includes_by_source(build: Path) -> dict[Path, list[Path]]:
    """What the last build read for each source file, which Ninja lists first."""

    @functools.cache
    def resolve(line: str) -> Path:
        return (build / line.strip()).resolve()

    entries = [entry.splitlines()[1:] for entry in output_of("ninja", "-C", build, "-t", "deps").split("\n\n")]
    return {resolve(lines[0]): list(map(resolve, lines)) for lines in entries if lines}


@functools.cache
def contents_digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest() if file.exists() else "absent"


class Checker:
    def __init__(self, build: Path) -> None:
        self.build = build
        self.includes = includes_by_source(build)
        entries = json.loads((build / "compile_commands.json").read_text())
        self.commands = {Path(entry["file"]).resolve(): entry["command"] for entry in entries}
        self.version = output_of(TOOL, "--version").splitlines()[0]
        # Clang would take the standard library of the system's GCC, which need not be the one that builds.
        compiler = entries[0]["command"].split()[0]
        self.gcc_folder = Path(output_of(compiler, "-print-libgcc-file-name").strip()).resolve().parent

    def record_of(self, unit: list[Path]) -> Path | None:
        """Nothing for a unit that the build has not seen, whose includes are unknown."""
        if any(source not in self.includes for source in unit):
            return None
        files = {ROOT / ".clang-tidy", Path(__file__).resolve()}.union(*(self.includes[source] for source in unit))
        lines = [self.version, self.commands[unit[0]], *(f"{file} {contents_digest(file)}" for file in files)]
        portable = sorted(line.replace(str(ROOT), "") for line in lines)
        return PASSES / hashlib.sha256("\n".join(portable).encode()).hexdigest()

    def passes(self, unit: list[Path]) -> bool:
        record = self.record_of(unit)
        if record and record.exists():
            return True
        others = [f"--extra-arg=-include{source}" for source in unit[1:]]
        command = [
            TOOL,
            "--quiet",
            "-p",
            str(self.build),
            f"--extra-arg=--gcc-install-dir={self.gcc_folder}",
            *others,
            str(unit[0]),
        ]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            print(result.stdout + result.stderr, flush=True)
        elif record:
            PASSES.mkdir(parents=True, exist_ok=True)
            record.touch()
        return result.returncode == 0


if __name__ == "__main__":
    build = Path(sys.argv[1]).resolve()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(Checker(build).passes, units(build)))
    sys.exit(not all(verdicts))
