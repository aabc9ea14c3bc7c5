"""Files from earlier releases, and files whose shape strains the memory budget."""

import csv

import h5py
import numpy as np
from support import BUILD, SOURCE, ProgramTest

FARO = BUILD / "bin/faro"
TABLES = ["table.h5:/", "table.h5:/nested/zipped", "parts", "zipped", "folders"]


class ReleasedTest(ProgramTest):
    """Each folder of tests/released was written by the release with that commit."""

    def test_every_table_that_a_release_wrote_reads_whole(self):
        def rows(text):
            return sorted(csv.reader(text.splitlines(keepends=True)))

        def types(table):
            return [
                line.split(" (")[0] for line in self.call(FARO, "inspect", table).stdout.split("\n") if "|--" in line
            ]

        releases = sorted((SOURCE / "tests/released").glob("*/rows.csv"))
        self.assertTrue(releases)
        for expected in releases:
            for table in TABLES:
                with self.subTest(release=expected.parent.name, table=table):
                    self.mpirun(2, FARO, "convert", f"{expected.parent}/{table}", "-o", "out.csv", "--overwrite")
                    self.assertEqual(rows((self.folder / "out.csv").read_text()), rows(expected.read_text()))
                    self.assertEqual(types(f"{expected.parent}/{table}"), types(expected))


class BudgetTest(ProgramTest):
    def within_budget(self, *arguments):
        """A budget of 64 MiB allows 128 MiB in all."""
        result = self.call("time", "--format=%M", FARO, *arguments, "--memory", "64M")
        self.assertLessEqual(int(result.stderr.split()[-1]) // 1024, 128, arguments)
        return result.stdout

    def refusal(self, *arguments):
        return self.call(FARO, *arguments, "--memory", "64M", succeeds=False).stderr

    def test_wide_tables_keep_to_the_budget(self):
        values = np.arange(140_000) % 10
        for options in {}, {"chunks": (140_000,)}, {"chunks": (140_000,), "compression": 1}:
            with h5py.File(self.folder / "a.h5", "w") as file:
                for column in range(150):
                    file.create_dataset(f"c{column}", data=values + column, **options)
            self.within_budget("convert", "a.h5", "-o", "b.h5", "--overwrite")
            with h5py.File(self.folder / "b.h5") as file:
                np.testing.assert_array_equal(file["c149"], values + 149)

    def test_wide_compressed_strings_keep_to_the_budget(self):
        words = [f"s{row}" for row in range(10_000)]
        with h5py.File(self.folder / "a.h5", "w") as file:
            for column in range(200):
                file.create_dataset(f"c{column}", data=words, dtype=h5py.string_dtype(), chunks=(1250,), compression=1)
        lines = self.within_budget("convert", "a.h5").splitlines()[1:]
        self.assertTrue(lines == [",".join([word] * 200) for word in words])

    def test_five_thousand_columns_are_written_and_read(self):
        rows = [[f"c{column}" for column in range(5000)]]
        rows += [[str(row + column) if column % 9 else "text" for column in range(5000)] for row in range(300)]
        text = "".join(",".join(row) + "\n" for row in rows)
        (self.folder / "wide.csv").write_text(text)
        for _ in range(2):
            self.within_budget("convert", "wide.csv", "-o", "wide.h5", "--overwrite")
        self.within_budget("convert", "wide.h5", "-o", "again.h5")
        self.assertTrue(self.within_budget("convert", "again.h5") == text)

    def test_a_huge_chunk_keeps_to_the_budget_or_is_refused_by_name(self):
        with h5py.File(self.folder / "a.h5", "w") as file:
            for name, cells, compression in ("plain", 20, None), ("large", 2, 1), ("huge", 20, 1):
                ones = np.ones(cells * 10**6)
                file.create_dataset(name, data=ones, chunks=ones.shape, compression=compression)
        for name, total in ("plain", 2e7), ("large", 2e6):
            output = self.within_budget("groupby", f"a.h5:/{name}", "--agg", f"sum:{name}")
            self.assertEqual(float(output.split()[1]), total)
        self.assertRegex(self.refusal("groupby", "a.h5:/huge"), '"/huge" in a.h5 has compressed chunks .*FARO_MEMORY')

    def test_large_compressed_files_are_shared_within_the_budget(self):
        numbers = np.random.default_rng(1).integers(0, 10**9, 100_000)
        rows = "".join(f"{n % 3},{n},{'x' * 90}\n" for n in numbers)
        (self.folder / "a.csv").write_text("k,n,note\n" + rows * 30)
        expected = ["k,sum_n", *(f"{k},{30 * numbers[numbers % 3 == k].sum()}" for k in range(3))]
        packers = {"a.csv.gz": "gzip -1", "a.csv.bgz": "bgzip -l1", "a.csv.zst": "pzstd -1", "one.csv.zst": "zstd -1"}
        for name, packer in packers.items():
            with self.subTest(name):
                self.call("sh", "-c", f"{packer} -c a.csv > {name}")
                measured = ["time", "--format=%M", "--append", f"--output={name}.peaks", FARO]
                result = self.call(
                    "mpirun", "-n", 2, *measured, "groupby", name, "--by", "k", "--agg", "sum:n", "--memory", "64M"
                )
                self.assertCountEqual(result.stdout.split(), expected)
                self.assertLessEqual(max(map(int, (self.folder / f"{name}.peaks").read_text().split())) // 1024, 128)

    def test_a_long_window_keeps_to_the_budget_or_is_refused_by_name(self):
        (self.folder / "a.csv").write_text("n\n" + "1234567\n" * 12_000_000)
        for bits in 25, 28:
            self.call("zstd", "-1", f"--long={bits}", "a.csv", "-o", f"{bits}.csv.zst")
        self.assertEqual(self.within_budget("groupby", "25.csv.zst"), "count\n12000000\n")
        self.assertRegex(
            self.refusal("groupby", "28.csv.zst"), "28.csv.zst was compressed with a long window.*FARO_MEMORY"
        )
        self.assertEqual(self.call(FARO, "groupby", "28.csv.zst", "--memory", "512M").stdout, "count\n12000000\n")
