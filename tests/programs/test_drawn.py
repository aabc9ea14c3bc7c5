"""Queries and tables that are drawn from seeds give the rows that DuckDB gives."""

import json
import math
import os
import sys

from support import SOURCE, ProgramTest

sys.path.append(str(SOURCE / "apps/bench"))
from analyses import Puzzle  # noqa: E402
from drawn import Drawing  # noqa: E402

try:
    import duckdb
except ImportError:
    print("Skipped: these need DuckDB, which scripts/test --full installs if it finds micromamba.")
    sys.exit(77)

SEEDS = int(os.environ.get("FARO_TEST_SEEDS") or 120)


def comparable(rows, is_ordered):
    """Keys come first and are exact, so they alone decide the order."""
    rows = [[cell if isinstance(cell, int | float | None) else str(cell) for cell in row] for row in rows]
    return (
        rows
        if is_ordered
        else sorted(rows, key=lambda row: [(cell is not None, 0 if cell is None else cell) for cell in row])
    )


def alike(a, b):
    return math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-9) if isinstance(b, float) and a is not None else a == b


class DrawnTest(ProgramTest):
    def check(self, kind, seeds, runs):
        """Each run is a number of ranks, a budget, and whether to ask in SQL."""
        drawings, expected = [], []
        for seed in range(seeds):
            folder = self.folder / str(seed)
            folder.mkdir()
            drawings.append(drawing := kind(seed, 30 if seed % 4 == 0 else 1500, folder))
            with duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False}) as db:
                drawing.write_tables(db)
                db.execute("PRAGMA disable_optimizer")  # which fails on some correlated subqueries
                expected.append(comparable(db.execute(drawing.duckdb_sql()).fetchall(), drawing.is_ordered))
        self.assertGreater(sum(len(rows) > 10 for rows in expected), seeds / 3)
        for ranks, memory, as_sql in runs:
            programs = [drawing.program(as_sql, cached=seed % 2) for seed, drawing in enumerate(drawings)]
            (self.folder / "programs").write_text("".join(programs))
            output = self.mpirun(ranks, "tests/frame_machine", "programs", env={"FARO_MEMORY": memory}).stdout
            for drawing, wanted, line in zip(drawings, expected, output.splitlines(), strict=True):
                with self.subTest(ranks=ranks, seed=drawing.folder.name, sql=drawing.sql):
                    result = json.loads(line)
                    self.assertNotIn("raises", result)
                    rows = comparable(result["rows"], drawing.is_ordered)
                    self.assertEqual(len(rows), len(wanted))
                    self.assertEqual([pair for pair in zip(rows, wanted) if not all(map(alike, *pair))][:3], [])

    def test_joins_groups_and_sorts(self):
        self.check(Drawing, SEEDS, [(1, "", False), (2, "", True), (3, "256K", False)])

    def test_windows_quantiles_subqueries_and_functions(self):
        self.check(Puzzle, 2 * SEEDS, [(1, "", True), (2, "32K", True), (3, "256K", True), (7, "", True)])
