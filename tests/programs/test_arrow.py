"""fromArrow and toArrow, with the streams of pyarrow and Polars in the same process."""

import ctypes
import unittest
from decimal import Decimal

from arrow_tables import assert_same, every_type, pa
from support import BUILD, HAS_PARQUET, ProgramTest

LIBRARY = ctypes.CDLL(str(BUILD / "tests/libthrough_arrow.so"))
LIBRARY.queryStream.restype = ctypes.c_char_p
POINTER_IN = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def through_faro(source, query="SELECT * FROM t"):
    capsule = source.__arrow_c_stream__()
    output = (ctypes.c_void_p * 5)()
    if error := LIBRARY.queryStream(
        ctypes.c_void_p(POINTER_IN(capsule, b"arrow_array_stream")), query.encode(), output
    ):
        raise ValueError(error.decode())
    return pa.RecordBatchReader._import_from_c(ctypes.addressof(output)).read_all()


class ArrowTest(ProgramTest):
    def test_every_type_comes_back_as_it_was(self):
        for nulls in True, False:
            whole = every_type(9000, nulls)
            for table in whole, whole.slice(13, 5000), pa.concat_tables([whole[:3], whole[:0], whole[3:]]), whole[:0]:
                assert_same(self, through_faro(table), table)

    def test_rarer_types_come_back_too(self):
        table = pa.table(
            {
                "seconds": pa.array([1, None, -5], pa.timestamp("s")),
                "day": pa.array([86400000, None, 0], pa.date64()),
                "time": pa.array([1, None, 86399], pa.time32("s")),
                "small": pa.array([Decimal("-1.5"), None, Decimal("2.5")], pa.decimal32(3, 1)),
                "huge": pa.array([Decimal("-1.5"), None, Decimal(10**30)], pa.decimal256(50, 1)),
                "none": pa.nulls(3),
                "pair": pa.array([[1, 2], None, [3, None]], pa.list_(pa.int8(), 2)),
                "long_list": pa.array([[1], None, []], pa.large_list(pa.int8())),
            }
        )
        assert_same(self, through_faro(table), table)

    def test_views_dictionaries_and_structs_give_their_values(self):
        words = ["short", None, "longer than a view holds", "short"]
        point = pa.array([{"x": 1, "in": {"y": "a"}}, None, {"x": None, "in": None}, {"x": 4, "in": {"y": None}}])
        columns = {
            "view": pa.array(words, pa.string_view()),
            "coded": pa.array(words).dictionary_encode("encode"),
            "p": point,
        }
        columns |= {"none": pa.nulls(4), "pair": pa.array([[1, 2], None, [3, None], [5, 6]], pa.list_(pa.int64(), 2))}
        expected = {"view": words, "coded": words, "p.x": [1, None, None, 4], "p.in.y": ["a", None, None, None]}
        expected |= {"none": [None] * 4, "pair": columns["pair"].to_pylist()}
        for first in 0, 1:
            self.assertEqual(
                through_faro(pa.table(columns)[first:]).to_pydict(),
                {name: cells[first:] for name, cells in expected.items()},
            )
        self.assertEqual(
            through_faro(pa.table(columns), "SELECT sum(p.x) AS x, max(t.p.in.y) AS y FROM t").to_pylist(),
            [{"x": 5, "y": "a"}],
        )
        import polars as pl

        frame = pl.DataFrame({"word": words, "kind": pl.Series(words, dtype=pl.Categorical)})
        self.assertEqual(through_faro(frame).to_pydict(), frame.to_dict(as_series=False))

    def test_what_lies_under_a_null_does_not_count(self):
        hidden = pa.Array.from_buffers(pa.int64(), 3, [pa.py_buffer(b"\x05"), pa.array([1, 2**62, 3]).buffers()[1]])
        table = pa.table({"n": hidden, "time": hidden.view(pa.timestamp("s"))})
        self.assertEqual(
            through_faro(table, "SELECT sum(n) AS n, count(time) AS m FROM t").to_pylist(), [{"n": 4, "m": 2}]
        )

    def test_errors_name_their_cause(self):
        table = pa.table({"n": [1], "deep": [[[1]]], "fine": pa.array([1], pa.duration("ns"))})
        self.assertEqual(through_faro(table, "SELECT n FROM t").to_pylist(), [{"n": 1}])
        self.assertRaisesRegex(ValueError, '"deep" is a map, or a list of', through_faro, table)
        self.assertRaisesRegex(ValueError, '"fine".*finer', through_faro, table, "SELECT fine FROM t")

        def failing():
            yield from table.select(["n"]).to_batches()
            raise OSError("the detector is off")

        reader = pa.RecordBatchReader.from_batches(table.select(["n"]).schema, failing())
        self.assertRaisesRegex(ValueError, "the detector is off", through_faro, reader)

    def test_the_arrays_are_released(self):
        before = pa.total_allocated_bytes()
        self.assertEqual(len(through_faro(every_type(5000))), 5000)
        self.assertEqual(pa.total_allocated_bytes(), before)

    @unittest.skipUnless(HAS_PARQUET, "this build has no Parquet")
    def test_the_plugin_works_beside_pyarrow(self):
        import pyarrow.parquet as pq

        file = self.folder / "all.parquet"
        pq.write_table(table := every_type(100, lists=False), file)
        assert_same(self, through_faro(table, f"SELECT * FROM '{file}'"), table)
        assert_same(self, pq.read_table(file), table)
