"""Parquet through the command, beside pyarrow, DuckDB, Polars and pandas."""

import os
import re
import sys
import unittest
from decimal import Decimal
from pathlib import Path

from arrow_tables import assert_same, every_type, np, pa
from support import BUILD, HAS_PARQUET, ProgramTest

if not HAS_PARQUET:
    print("Skipped: this build has no Parquet.")
    sys.exit(77)

import duckdb  # noqa: E402
import pandas as pd  # noqa: E402
import polars as pl  # noqa: E402
import pyarrow.parquet as pq  # noqa: E402

SAMPLES = os.environ.get("FARO_SAMPLES")


class ParquetTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.db = self.enterContext(duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False}))

    def faro(self, *words, ranks=2, **options):
        return self.mpirun(ranks, "bin/faro", *words, **options)

    def write(self, name, table, **options):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table(table), self.folder / name, **options)

    def query(self, sql, **options):
        self.faro("sql", sql, "-o", "result.parquet", "--overwrite", **options)
        return pq.read_table(self.folder / "result.parquet", page_checksum_verification=True)

    def error_of(self, sql):
        return self.faro("sql", sql, succeeds=False).stderr


class ReadingTest(ParquetTest):
    def test_every_type_passes_through_in_every_encoding(self):
        table = every_type(9000)
        layouts = [
            {"row_group_size": 2500},
            {"use_dictionary": False, "compression": "zstd", "data_page_size": 500, "store_decimal_as_integer": True},
            {"dictionary_pagesize_limit": 30, "write_batch_size": 7, "data_page_version": "2.0", "compression": "lz4"},
            {"write_statistics": False, "compression": "brotli", "max_rows_per_page": 999},
        ]
        for ranks, layout in enumerate(layouts, start=1):
            self.write("in.parquet", table, **layout)
            expected = pq.read_table(self.folder / "in.parquet")
            assert_same(self, self.query("SELECT * FROM 'in.parquet'", ranks=ranks), expected)
        shuffled = self.query("SELECT * FROM 'in.parquet' ORDER BY id DESC", env={"FARO_MEMORY": "2M"})
        assert_same(self, shuffled, expected.take(np.arange(len(table))[::-1]))
        self.write("in.parquet", every_type(5000, nulls=False))
        assert_same(self, self.query("SELECT * FROM 'in.parquet'"), pq.read_table(self.folder / "in.parquet"))

    def test_fixed_lists_nulls_and_metadata_pass_through(self):
        fields = [
            pa.field("x", pa.float32(), False, {"units": "kpc"}),
            ("none", pa.null()),
            ("at", pa.list_(pa.float32(), 3)),
        ]
        self.write("in.parquet", pa.table([[1.5], [None], [[1, 2, 3]]], schema=pa.schema(fields)))
        ours, theirs = self.query("SELECT * FROM 'in.parquet'"), pq.read_table(self.folder / "in.parquet")
        self.assertTrue(ours.equals(theirs), ours.schema)
        self.assertEqual(ours.field("x").metadata, {b"units": b"kpc"})

    def test_ordered_categories_keep_their_order(self):
        levels = pd.Categorical(["high", "low", None, "high"] * 3, ["low", "mid", "high"], ordered=True)
        pd.DataFrame({"level": levels}).to_parquet(self.folder / "in.parquet", row_group_size=5)
        ours = self.query("SELECT * FROM 'in.parquet'")
        self.assertEqual(ours.schema.types, pq.read_schema(self.folder / "in.parquet").types)
        pd.testing.assert_extension_array_equal(ours.to_pandas()["level"].array, levels)

    def test_every_type_groups_sorts_and_joins_as_in_pyarrow(self):
        table = every_type(500, lists=False).drop_columns(["float16", "uuid"])
        self.write("in.parquet", table, row_group_size=100)
        for name in "uint64 binary fixed decimal4 decimal18 decimal38 time_ns zoned_ns string".split():
            counts = table.group_by(name).aggregate([("id", "count")]).sort_by([(name, "ascending", "at_start")])
            grouped = self.query(f"SELECT `{name}`, count(*) AS id_count FROM 'in.parquet' GROUP BY 1 ORDER BY 1")
            assert_same(self, grouped, counts)
        pairs = sum(n * n for n in counts["id_count"].to_pylist()[1:])
        self.assertEqual(
            self.query("SELECT count(*) FROM 'in.parquet' JOIN 'in.parquet' b USING (string)")[0][0].as_py(), pairs
        )

    def test_new_types_survive_csv_folders_and_hdf5(self):
        table = every_type(200, lists=False).select("id binary decimal4 decimal38 time_ns zoned_ns".split())
        self.write("in.parquet", table)
        for output in "parts", "out.h5":
            self.faro("convert", "in.parquet", "-o", output)
            assert_same(self, self.query(f"SELECT * FROM '{output}'").cast(table.schema), table)

    @unittest.skipUnless(SAMPLES, "it needs other programs' files")
    def test_other_programs_files(self):
        files = sorted(Path(SAMPLES, "parquet").glob("*.parquet"))
        self.assertGreater(len(files), 10)
        for file in files:
            with self.subTest(file.name):
                from_spark = "int96_from_spark" in file.name
                expected = pq.read_table(file, coerce_int96_timestamp_unit="us" if from_spark else "ns").flatten()
                names = [field.name for field in expected.schema if not pa.types.is_map(field.type)]
                ours = self.query(f"SELECT {', '.join(f'`{name}`' for name in names)} FROM '{file}'")
                if from_spark:
                    # pyarrow does not undo the overflow in the last, which the file's authors give as this.
                    self.assertEqual(ours["a"][5].value, 9089380393200000000)
                    ours, expected = ours[:5], expected[:5]
                assert_same(self, ours.cast(expected.select(names).schema), expected.select(names))

    def test_files_of_duckdb_polars_and_pandas(self):
        rows = """SELECT i, i % 7 = 0 AS flag, 'w' || nullif(i % 13, 0) AS word, 'u' || i AS name,
            (i / 8)::DECIMAL(12, 3) AS price, DATE '2020-01-01' + (i % 900)::INT AS day,
            [i, NULL, 2] AS items, {'a': i, 'b': 'x'} AS point FROM range(30000) t(i)"""
        expected = self.db.sql(rows).to_arrow_table()
        self.db.sql(f"COPY ({rows}) TO '{self.folder}/v1.parquet' (ROW_GROUP_SIZE 4096)")
        self.db.sql(f"COPY ({rows}) TO '{self.folder}/v2.parquet' (PARQUET_VERSION V2, COMPRESSION gzip)")
        pl.from_arrow(expected).write_parquet(self.folder / "polars.parquet", row_group_size=7000)
        expected.to_pandas().astype({"word": "category"}).to_parquet(self.folder / "pandas.parquet")
        for name in "v1", "v2", "polars", "pandas":
            self.assertTrue(
                self.query(f"SELECT * FROM '{name}.parquet'").to_pylist() == expected.flatten().to_pylist(), name
            )
        self.assertTrue(pa.types.is_dictionary(self.query("SELECT word FROM 'pandas.parquet'")["word"].type))
        self.db.sql(f"COPY (SELECT INTERVAL 26 HOUR AS a, INTERVAL 1 MONTH AS b) TO '{self.folder}/lengths.parquet'")
        self.assertEqual(self.query("SELECT a FROM 'lengths.parquet'")["a"][0].as_py().total_seconds(), 26 * 3600)
        self.assertRegex(self.error_of("SELECT b FROM 'lengths.parquet'"), "lengths.parquet.*no fixed length")

    def test_files_are_matched_by_column_name(self):
        self.write("in/a.parquet", {"n": pa.array([1], pa.int8()), "x": [1], "word": pa.nulls(1), "odd": ["a"]})
        self.write("in/b.parquet", {"word": ["b"], "x": [0.5], "N": [2**40], "more": [True], "odd": [1]})
        self.write("in/c.parquet", {"n": pa.array([], pa.int8())})
        (self.folder / "in/notes.md").write_text("not a table")
        expected = {"n": [1, 2**40], "x": [1.0, 0.5], "word": [None, "b"], "more": [None, True]}
        self.assertEqual(self.query("SELECT n, x, word, more FROM 'in'", ranks=3).to_pydict(), expected)
        self.assertRegex(
            self.error_of("SELECT odd FROM 'in/*.parquet'"), "a string in in/a.parquet, and a long in in/b.parquet"
        )
        self.write("in/d.parquet", {"x": [2**53 + 1]})
        self.assertRegex(self.error_of("SELECT x FROM 'in'"), "d.parquet.*9007199254740993")

    def test_a_map_is_an_error_only_where_it_is_used(self):
        self.write("in.parquet", {"m": pa.array([[(1, 2)]], pa.map_(pa.int8(), pa.int8())), "n": [7]})
        self.assertEqual(self.query("SELECT n FROM 'in.parquet'").to_pydict(), {"n": [7]})
        self.assertIn('"m" is a map', self.error_of("SELECT * FROM 'in.parquet'"))
        self.assertRegex(self.faro("inspect", "in.parquet").stdout, "m: cannot be read.*\n.*n: long")

    def test_folders_of_each_program(self):
        table = pa.table({"n": range(6), "year": [2023, 2024] * 3, "site": ["a b", "a/b", None, "é=%", "x", "x"]})
        pq.write_to_dataset(table, self.folder / "arrow", ["year", "site"])
        pl.from_arrow(table).write_parquet(self.folder / "polars", partition_by=["year", "site"])
        self.db.from_arrow(table).write_parquet(str(self.folder / "duckdb"), partition_by=["year", "site"])
        for name in "arrow", "polars", "duckdb", "arrow/*/*/*.parquet":
            self.assertEqual(self.query(f"SELECT * FROM '{name}' ORDER BY n").to_pylist(), table.to_pylist(), name)

    def test_a_bundled_arrow_calls_its_own_snappy(self):
        self.write("t.parquet", {"n": np.arange(1000)})
        log = self.call(BUILD / "bin/faro", "show", "t.parquet", env={"LD_DEBUG": "bindings"}).stderr
        if "faro-libarrow" not in log:
            self.skipTest("this build's Arrow is not a bundle")
        providers = re.findall(r"binding file \S*faro-libarrow\S* \S+ to (\S+) .*snappy.*RawUncompress", log)
        self.assertEqual({Path(provider).name for provider in providers}, {"faro-libsnappy.so.1"})

    def test_ranks_share_a_large_row_group(self):
        rng, rows = np.random.default_rng(2), 140_001
        holes = rng.random(rows) < 0.1
        columns = {"id": np.arange(rows), "few": pa.array(rng.integers(-5, 5, rows), mask=holes)}
        columns |= {
            "x": pa.array(rng.integers(30_000, size=rows) / 4, mask=~holes),
            "word": columns["few"].cast("string"),
        }
        columns |= {"list": pa.ListArray.from_arrays(np.arange(rows + 1) * 2 // 3, np.arange(rows))}
        for ranks, layout in (2, {}), (3, {"dictionary_pagesize_limit": 20_000}), (5, {"data_page_version": "2.0"}):
            self.write("in.parquet", columns, **layout)
            expected = pq.read_table(self.folder / "in.parquet")
            assert_same(self, self.query("SELECT * FROM 'in.parquet'", ranks=ranks), expected)
        self.faro("convert", "in.parquet", "-o", "parts", "--format", "parquet")
        sizes = [pq.read_metadata(part).num_rows for part in (self.folder / "parts").glob("part-*")]
        self.assertEqual([round(size / rows, 2) for size in sizes], [0.5, 0.5])

    def test_a_row_group_larger_than_the_budget_streams(self):
        rows = 12_000_000
        capped = ["prlimit", f"--data={128 << 20}", BUILD / "bin/faro", "sql", "--memory=32M"]
        for pages in {}, {"max_rows_per_page": 1000}:
            columns = dict.fromkeys("abcd", np.arange(rows))
            self.write("in.parquet", columns, row_group_size=rows, compression="none", **pages)
            self.assertEqual(pq.read_metadata(self.folder / "in.parquet").num_row_groups, 1)
            result = self.call("mpirun", "-n", 1, *capped, "SELECT sum(a + b + c - d) AS n FROM 'in.parquet'")
            self.assertEqual(result.stdout, f"n\n{rows * (rows - 1)}\n")

    def test_damage_is_an_error_that_names_the_file(self):
        self.write(
            "in/a.parquet", {"n": range(5000)}, write_page_checksum=True, compression="none", use_dictionary=False
        )
        good = (self.folder / "in/a.parquet").read_bytes()
        for bad in b"", good[:-1], good[:9000], good[:9000] + good[-1000:], good[:9000] + b"\1" + good[9001:]:
            self.assertNotEqual(bad, good)
            (self.folder / "in/b.parquet").write_bytes(bad)
            self.assertRegex(
                self.error_of("SELECT sum(n) FROM 'in'"), "in/b.parquet.*(cannot be read as Parquet|damaged)"
            )


class SkippingTest(ParquetTest):
    def check(self, source, cases):
        """Each case is a condition, and how many row groups it needs. The rows are those of a scan that cannot skip."""
        for condition, groups in cases:
            with self.subTest(condition):
                query = f"SELECT id FROM '{source}' WHERE {condition}"
                read = re.search(r"(\d+) of \d+ row groups", self.faro("sql", query, "--explain", ranks=1).stdout)
                self.assertEqual(read and int(read[1]), groups)
                everything = f"SELECT id FROM (SELECT * FROM '{source}' LIMIT 1000000) WHERE {condition}"
                self.assertEqual(self.faro("sql", query).stdout, self.faro("sql", everything, ranks=1).stdout)

    def test_row_groups(self):
        nan = float("nan")
        columns = {
            "id": range(8),
            "x": [1, 2, nan, 3, -0.0, 0.0, None, None],
            "big": pa.array([1, 2, 5, 2**63, 2**64 - 2, 2**64 - 1, 7, 8], pa.uint64()),
            "small": pa.array([1, 2, 5, 2**31, 2**32 - 2, 2**32 - 1, 7, 8], pa.uint32()),
            "word": ["a", "b", "y", "é", "k" * 300 + "a", "k" * 300 + "z", "10", "9"],
            "price": pa.array([Decimal(n) / 100 for n in range(-4, 4)], pa.decimal128(5, 2)),
            "day": pa.array(range(19723, 19731), pa.date32()),
        }
        self.write("in.parquet", columns, row_group_size=2)
        cases = [("id = 3", 1), ("id < 2 OR 6 <= id", 2), ("id IN (0, 7)", 2), ("id > 100", 0), ("id % 2 = 0", None)]
        cases += [
            ("x > 100", 3),
            ("x BETWEEN 1.5 AND 2.5", 1),
            ("x = 0", 1),
            ("x IS NULL", 1),
            ("x = double('NaN')", 3),
        ]
        cases += [("big >= 9223372036854775808", 2), ("big < 6", 2), ("small > 2147483647", 2)]
        cases += [("word > 'z'", 1), (f"word = '{'k' * 300}z'", 1), ("price < -0.025", 1), ("price = 0.03", 1)]
        cases += [
            ("day >= '2024-01-07'", 1),
            ("day IN ('2024-01-01', '2024-01-02')", 1),
            ("day < timestamp '2024-01-03 00:00:01'", 2),
        ]
        self.check("in.parquet", cases)
        self.faro("convert", "in.parquet", "-o", "ours", "--format", "parquet", env={"FARO_PARALLELISM": "4"})
        self.check("ours", [("big < 6", 2), ("price < -0.025", 1), ("word > 'z'", 1), ("x < 0.5", 2)])
        pl.read_parquet(self.folder / "in.parquet").write_parquet(self.folder / "polars.parquet", row_group_size=2)
        self.check("polars.parquet", [(f"word = '{'k' * 300}z'", 1), ("big < 6", 2)])

    def test_pages_whose_rows_all_fail(self):
        table = every_type(30000)
        for layout in {"max_rows_per_page": 700}, {"max_rows_per_page": 4096, "use_dictionary": False}, {}:
            self.write("in.parquet", table, **layout)
            wanted = [8191, 12288, 29999]
            found = self.query(f"SELECT * FROM 'in.parquet' WHERE id IN ({str(wanted)[1:-1]})", ranks=1)
            assert_same(self, found, pq.read_table(self.folder / "in.parquet").take(wanted))

    def test_folders(self):
        for number in range(4):
            self.write(f"in/day=2024-0{number + 1}-01/month=0{number + 1}/part.parquet", {"id": [number]})
        self.check(
            "in", [("day = '2024-02-01'", 1), ("month(day) > 2", 2), ("month = 3", 1), ("month = '01' OR id = 3", 2)]
        )


class WritingTest(ParquetTest):
    def test_peers_read_every_compression(self):
        rng = np.random.default_rng(1)
        rows = 150_000
        columns = {"id": np.arange(rows), "runs": np.arange(rows) // 1000, "x": rng.random(rows), "same": ["s"] * rows}
        columns |= {"word": pa.array(rng.integers(20000, size=rows), mask=rng.random(rows) < 0.1).cast(pa.string())}
        columns |= {"flag": rng.random(rows) < 0.5, "none": pa.nulls(rows, pa.int32())}
        self.write("in.parquet", table := pa.table(columns), row_group_size=40000)
        for ranks, codec in enumerate(["none", "snappy", "gzip", "zstd"], start=1):
            self.faro("convert", "in.parquet", "-o", f"{codec}.parquet", "--compression", codec, ranks=ranks)
            file = self.folder / f"{codec}.parquet"
            for theirs in (
                pq.read_table(file),
                self.db.read_parquet(str(file)).to_arrow_table(),
                pl.read_parquet(file).to_arrow(),
            ):
                self.assertTrue(theirs.cast(table.schema).equals(table), codec)
            self.assertEqual(
                pq.read_metadata(file).row_group(0).column(0).compression, codec.upper().replace("NONE", "UNCOMPRESSED")
            )

    def test_statistics_are_those_that_pyarrow_writes(self):
        self.write("in.parquet", every_type(300))
        self.faro("convert", "in.parquet", "-o", "out.parquet", ranks=1)
        pq.write_table(
            pq.read_table(self.folder / "in.parquet"), self.folder / "again.parquet", store_decimal_as_integer=True
        )
        ours, theirs = (pq.read_metadata(self.folder / name).row_group(0) for name in ("out.parquet", "again.parquet"))
        for index in range(theirs.num_columns):
            facts = [
                (s.null_count, s.min_raw, s.max_raw)
                for s in (group.column(index).statistics for group in (ours, theirs))
            ]
            self.assertEqual(*facts, theirs.column(index).path_in_schema)

    def test_folders_by_value(self):
        table = pa.table(
            {"code": ["007", "a/b", None, "007"], "n": [1, 2, 3, 4], "day": pa.array([1, 2, 1, 1], pa.date32())}
        )
        self.write("in.parquet", table, row_group_size=2)
        self.faro("convert", "in.parquet", "-o", "out", "--format", "parquet", "--folders", "code,day")
        assert_same(self, self.query("SELECT * FROM 'out' ORDER BY n"), table)
        self.assertEqual(sorted(pl.read_parquet(self.folder / "out")["n"]), [1, 2, 3, 4])
        theirs = self.db.sql(f"SELECT code, n, day FROM '{self.folder}/out/*/*/*.parquet' ORDER BY n")
        self.assertEqual(theirs.to_arrow_table().to_pylist(), table.to_pylist())
        self.assertEqual(sorted(pq.read_table(self.folder / "out")["n"].to_pylist()), [1, 2, 3, 4])
        self.faro(
            "convert",
            "in.parquet",
            "-o",
            "out",
            "--format",
            "parquet",
            "--folders",
            "code",
            "--where",
            "n > 9",
            "--overwrite",
        )
        assert_same(self, pq.read_table(self.folder / "out"), table[:0])

    def test_output_is_whole_or_absent(self):
        self.write("in.parquet", {"n": range(10000)}, row_group_size=1000)
        for output in ["out.parquet"], ["out", "--format", "parquet"]:
            self.faro("sql", "SELECT 1 / (n - 9999) FROM 'in.parquet'", "-o", *output, succeeds=False)
        self.assertEqual([file.name for file in self.folder.iterdir()], ["in.parquet"])
        self.assertIn("--overwrite", self.faro("convert", "in.parquet", "-o", "in.parquet", succeeds=False).stderr)
        self.assertIn(
            "another format",
            self.faro("convert", "in.parquet", "-o", "a.csv", "--format", "parquet", succeeds=False).stderr,
        )

    def test_arrow_is_loaded_only_for_parquet(self):
        (self.folder / "in.csv").write_text("n\n1\n")
        for output, loads in ("out.csv", False), ("out.parquet", True):
            loaded = self.faro("convert", "in.csv", "-o", output, env={"LD_DEBUG": "files"}, ranks=1).stderr
            self.assertEqual("libarrow" in loaded, loads)
