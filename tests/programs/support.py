"""Runs built programs under mpirun. CTest says where they are."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["FARO_BUILD"])


class ProgramTest(unittest.TestCase):
    """Each test has a folder of its own, in which its programs run."""

    maxDiff = None

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="faro-test-")))

    def call(self, *command, env=None, succeeds=True):
        result = subprocess.run(
            ["timeout", "-k", "2", "300", *map(str, command)],
            cwd=self.folder,
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        self.assertNotEqual(result.returncode, 124, f"{command} did not end")
        self.assertEqual(result.returncode == 0, succeeds, result.stdout[-3000:] + result.stderr[-3000:])
        return result

    def mpirun(self, ranks, program, *arguments, **options):
        return self.call("mpirun", "-n", ranks, BUILD / program, *arguments, **options)
