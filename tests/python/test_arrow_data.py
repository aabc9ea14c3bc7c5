"""Frames to and from pyarrow, pandas, Polars and numpy, and users' functions on them."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from faro import functions as F
from on_ranks import RanksTest
from pandas.testing import assert_frame_equal


def measurements(rows):
    draw = np.random.default_rng(3)
    names = draw.choice(np.array(["a", "bb", "a name that is rather long", None], object), rows)
    return pd.DataFrame({"n": np.arange(rows), "k": draw.integers(0, 9, rows), "s": names, "x": draw.random(rows)})


class ArrowTest(RanksTest):
    def test_a_table_goes_in_whole_and_comes_back_whole(self):
        table = pa.table(
            {
                "small": pa.array([1, None, 3], pa.int8()),
                "s": pa.array(["a", None, "c"]),
                "items": [[1.5], None, []],
                "at": pa.array([1, 2, None], pa.timestamp("ns", "UTC")),
            }
        )
        frame = self.ctx.createDataFrame(table)
        self.assertEqual(frame.toArrow().to_pylist(), table.to_pylist())
        self.assertEqual(frame.toArrow().schema.field("small").type, pa.int8())
        self.assertEqual(frame.first().at, pd.Timestamp(1))
        self.assertEqual(frame.filter("false").toArrow().column_names, table.column_names)
        data = measurements(20_000)
        assert_frame_equal(self.ctx.createDataFrame(data).repartition(5).orderBy("n").toPandas(), data)

    def test_integers_with_nulls_stay_exact_in_pandas(self):
        frame = self.ctx.createDataFrame([(2**62 + 1,), (None,)], "id long").toPandas()
        self.assertEqual(frame.id.tolist(), [2**62 + 1, pd.NA])

    def test_each_rank_gives_and_gets_its_own_rows(self):
        rank = self.ctx.rank
        columns = {"r": np.full(rank, rank), "x": np.arange(rank, dtype="f4")}
        structured = np.rec.fromarrays(list(columns.values()), names=list(columns))
        for data in columns, structured, pd.DataFrame(columns), pa.table(columns), pl.DataFrame(columns):
            with self.subTest(type(data)):
                frame = self.ctx.fromLocal(data)
                self.assertEqual(frame.partitionSizes(), list(range(self.ctx.size)))
                local = frame.toLocal()
                self.assertEqual(pa.table(local), pa.table(columns))
                self.assertEqual(pl.DataFrame(local)["x"].to_list(), list(range(rank)))
                assert_frame_equal(local.toPandas(), pd.DataFrame(columns))

    def test_ranks_with_no_rows_or_only_nulls_take_the_others_types(self):
        is_last = self.ctx.rank == self.ctx.size - 1
        for full, other, nulls in [
            ({"x": [5]}, {"x": []}, 0),
            ({"x": [5]}, {"x": [None]}, self.ctx.size - 1),
            (pd.DataFrame({"x": [5]}), pd.DataFrame(), 0),
        ]:
            self.assertEqual(self.ctx.fromLocal(full if is_last else other).collect(), [(None,)] * nulls + [(5,)])
        if self.ctx.size > 1:
            with self.fails('"x" as a long.*"x" as a double'):
                self.ctx.fromLocal({"x": [0.5 if is_last else 1]})
            with self.fails("disagree"):
                self.ctx.createDataFrame(pd.DataFrame({"x": [self.ctx.rank]}))

    def test_a_table_that_would_change_is_refused(self):
        self.assertRaisesRegex(ValueError, "truncated", self.ctx.createDataFrame, pd.DataFrame({"x": [1.7]}), "x long")
        with self.fails("periods"):
            self.ctx.fromLocal(pd.Series(pd.period_range("2020-01", periods=2, freq="M")))

    def test_numpy_arrays_of_each_kind(self):
        frame = self.ctx.fromLocal(
            {
                "pos": np.arange(4.0).reshape(2, 2),
                "swapped": np.array([1, 258], ">u2"),
                "flag": np.array([True, False]),
                "s": np.array(["a", "bc"]),
                "day": np.array(["2024-02-29", "NaT"], "M8[D]"),
                "at": np.array([0, 1], "M8[ns]"),
                "masked": np.ma.array([2**62 + 1, 2], mask=[False, True]),
            }
        )
        first = (0.0, 1.0, 1, True, "a", datetime.date(2024, 2, 29), datetime.datetime(1970, 1, 1), 2**62 + 1)
        self.assertEqual(frame.take(2), [first, (2.0, 3.0, 258, False, "bc", None, pd.Timestamp(1), None)])
        self.assertEqual(frame.columns[:2], ["pos_0", "pos_1"])
        self.assertEqual(frame.toLocal().toNumpy()["masked"].tolist(), [2**62 + 1, None])

    def test_later_changes_to_the_data_do_not_reach_the_frame(self):
        array, table = np.zeros(3), pd.DataFrame({"value": np.zeros(3)}, pd.Index([7, 8, 9], name="id"))
        frames = [self.ctx.fromLocal(array), self.ctx.fromLocal(table)]
        array[0] = table.iloc[0, 0] = 1
        self.assertEqual([frame.agg(F.sum("value")).first()[0] for frame in frames], [0, 0])
        self.assertEqual(frames[1].first().id, 7)

    def test_functions_of_batches(self):
        data = measurements(150_000)
        frame = self.ctx.createDataFrame(data)
        assert_frame_equal(frame.mapInArrow(lambda batches: batches, frame.schema).toPandas(), data)

        def squares(batches):
            for batch in batches:
                yield pa.record_batch({"y": pc.power(batch["x"], 2), "none": pa.nulls(len(batch)), "n": batch["n"]})

        result = frame.mapInArrow(squares, "n long, y double, none date").filter("n % 2 = 0").toPandas()
        np.testing.assert_allclose(result.y, data.x[::2] ** 2)
        self.assertTrue(result["none"].isna().all())
        kept = frame.mapInPandas(lambda parts: (part[part.k == 3] for part in parts), frame.schema)
        assert_frame_equal(kept.toPandas(), data[data.k == 3].reset_index(drop=True))
        self.assertEqual(kept.limit(2).count(), 2)

    def test_functions_of_groups(self):
        data = measurements(30_000)
        frame = self.ctx.createDataFrame(data)

        def centred(group):
            return group.assign(x=group.x - group.x.mean())

        result = frame.groupBy("s", "k").applyInPandas(centred, frame.schema).orderBy("n").toPandas()
        np.testing.assert_allclose(result.x, data.x - data.groupby(["s", "k"], dropna=False).x.transform("mean"))

        def ends(key, group):
            return pd.DataFrame([(*key, group.n.iloc[0], group.n.is_monotonic_increasing)])

        found = frame.groupBy(frame.n % 3).applyInPandas(ends, "key long, first long, rises boolean").collect()
        self.assertEqual(sorted(found), [(0, 0, True), (1, 1, True), (2, 2, True)])
        whole = frame.groupBy().applyInArrow(lambda table: pa.table({"rows": [len(table)]}), "rows long")
        self.assertEqual(whole.collect(), [(30_000,)])

    def test_results_that_do_not_fit_the_schema_are_refused(self):
        frame = self.ctx.createDataFrame(measurements(10)).select("n", "x")
        for broken, message in [
            (frame.mapInArrow(iter, "n long"), "gave the columns"),
            (frame.mapInArrow(iter, "n long, x long"), 'gave a double for the column "x"'),
            (frame.mapInPandas(iter, "n long, y double"), "gave the columns"),
            (frame.mapInPandas(iter, "n long, x long"), "(?s)truncated"),
            (frame.mapInPandas(lambda parts: (p.astype(object) for p in parts), "n long, x long"), "(?s)truncated"),
            (frame.mapInPandas(lambda parts: [1], "n long"), "(?s)gave a int"),
            (
                frame.groupBy("n").applyInPandas(lambda rows: 1 / 0, "n long"),
                "(?s)ZeroDiv.*applyInPandas at test_arrow",
            ),
            (frame.select((1 / (frame.n - 9)).alias("x")).mapInPandas(iter, "x double"), "^[^\n]*by zero"),
        ]:
            with self.subTest(message), self.fails(message):
                broken.collect()
