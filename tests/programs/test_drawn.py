"""Queries and tables that are drawn from seeds give the rows that DuckDB gives."""

import json
import math
import os
import sys

from support import SOURCE, ProgramTest

sys.path.append(str(SOURCE / "apps/bench"))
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
    return math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-9) if isinstance(a, float) and b is not None else a == b


class DrawnTest(ProgramTest):
    def test_rows_are_duckdb_s_on_any_ranks_and_budget(self):
        drawings, expected = [], []
        for seed in range(SEEDS):
            folder = self.folder / str(seed)
            folder.mkdir()
            drawing = Drawing(seed, 30 if seed % 4 == 0 else 1500, folder)
            with duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False}) as db:
                drawing.write_tables(db)
                expected.append(comparable(db.execute(drawing.sql).fetchall(), drawing.is_ordered))
            if seed % 2:  # so that the tables are packed, and have dictionaries
                drawing.calls = [c for call in drawing.calls for c in [call, ("cache",)][: 1 + (call[0] == "csv")]]
            drawings.append(drawing)
        self.assertGreater(sum(len(rows) > 10 for rows in expected), SEEDS / 3)
        (self.folder / "programs").write_text("".join(drawing.program() for drawing in drawings))
        for ranks, memory in (1, ""), (3, "256K"):
            lines = self.mpirun(
                ranks, "tests/frame_machine", "programs", env={"FARO_MEMORY": memory}
            ).stdout.splitlines()
            for drawing, wanted, line in zip(drawings, expected, lines, strict=True):
                with self.subTest(ranks=ranks, seed=drawing.folder.name, sql=drawing.sql):
                    result = json.loads(line)
                    self.assertNotIn("raises", result)
                    rows = comparable(result["rows"], drawing.is_ordered)
                    self.assertEqual(len(rows), len(wanted))
                    self.assertEqual([pair for pair in zip(rows, wanted) if not all(map(alike, *pair))][:3], [])
