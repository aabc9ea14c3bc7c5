"""Output from ranks on two real NFS clients, which scripts/on-two-nfs-clients runs in a virtual machine."""

import gzip
import json
import os
import shutil
import unittest

import h5py
import numpy as np
from support import BUILD, HAS_PARQUET, SOURCE, ProgramTest


@unittest.skipUnless(os.getuid() == 0 and shutil.which("apt-get"), "the virtual machine needs root and Debian")
class NfsTest(ProgramTest):
    def run_on(self, version, mapping, *scenarios, **options):
        script = SOURCE / "scripts/on-two-nfs-clients"
        return self.call(script, version, mapping, self.folder, BUILD / "tests/on_nfs", *scenarios, **options)

    def assert_table(self, group, rows):
        np.testing.assert_array_equal(group["id"], np.arange(rows))
        np.testing.assert_array_equal(group["x"], np.arange(rows) / 4)
        self.assertTrue("s" not in group or list(group["s"].asstr()[()]) == [f"row {i}" for i in range(rows)])

    def check(self, version, mapping):
        (self.folder / "parts/plots").mkdir(parents=True)
        (self.folder / "parts/plots/notes.txt").write_text("mine")
        self.run_on(
            version, mapping, "shared_files", "overwrites", "job_array", "checkpoints", *["parquet"] * HAS_PARQUET
        )
        for rows in 300, 70_001:
            text = ("id,x,s\n" + "".join(f"{i},{i / 4},row {i}\n" for i in range(rows))).encode()
            self.assertTrue((self.folder / f"{rows}.csv").read_bytes() == text)
            self.assertTrue(gzip.decompress((self.folder / f"{rows}.csv.gz").read_bytes()) == text)
            with h5py.File(self.folder / f"{rows}.h5") as file:
                np.testing.assert_array_equal(file["range"], np.arange(rows))
                for group in "numbers", "plain", "packed":
                    self.assert_table(file[group], rows)
        with h5py.File(self.folder / "array.h5") as file:
            for job, turn in np.ndindex(4, 5):
                self.assert_table(file[f"{job}/{turn}"], 100)
        self.assertEqual((self.folder / "parts/plots/notes.txt").read_text(), "mine")
        self.assertEqual(json.loads((self.folder / "report.json").read_text())["ranks"], 4)
        self.assertEqual(len(list(self.folder.glob("shared/**/manifest"))), 4)
        self.assertEqual(list(self.folder.glob(".*")), [])

    def test_version_3_with_ranks_in_blocks(self):
        self.check("3", "block")

    def test_version_3_with_ranks_dealt_round_robin(self):
        self.check("3", "cyclic")

    def test_version_4_2_with_ranks_in_blocks(self):
        self.check("4.2", "block")

    def test_version_4_2_with_ranks_dealt_round_robin(self):
        self.check("4.2", "cyclic")

    def test_a_signal_leaves_nothing_staged_although_its_files_are_open(self):
        self.assertIn("Terminated", self.run_on("4.2", "cyclic", "signal", succeeds=False).stdout)
        self.assertEqual(list(self.folder.iterdir()), [])
