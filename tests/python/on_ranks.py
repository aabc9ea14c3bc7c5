"""Every rank runs these tests, as it would a user's program."""

import shutil
import tempfile
import unittest
from pathlib import Path

import faro


class RanksTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.ctx = self.enterContext(faro.Context())
        self.folder = self.ctx.broadcast(Path(tempfile.mkdtemp(prefix="faro-test-")) if self.ctx.isRoot else None).value
        self.addCleanup(self.on_root, lambda: shutil.rmtree(self.folder))

    def on_root(self, work):
        """Between two actions, so that no other rank is at work on its files meanwhile."""
        self.ctx.metrics()
        return self.ctx.broadcast(work() if self.ctx.isRoot else None).value

    def file(self, name, text):
        self.on_root(lambda: (self.folder / name).write_bytes(text.encode(errors="surrogateescape")))
        return self.folder / name

    def fails(self, pattern):
        return self.assertRaisesRegex(faro.Error, pattern)

    def shuffles_in(self, work):
        before = self.ctx.metrics()["shuffles"]
        work()
        return self.ctx.metrics()["shuffles"] - before
