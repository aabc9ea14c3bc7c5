"""Runs the expressions that were recorded from PySpark, word for word."""

import datetime
import decimal
import itertools
from unittest import mock

import faro
import test_spark_frames
from faro import functions as F
from frame_departures import NO_MEANING
from on_ranks import RanksTest
from test_spark_frames import RECORDED, name_of
from test_spark_rdds import as_recorded

# C++'s tests look into the folders that these write, and spark.range gives a frame where ctx.range gives an RDD.
LEFT_OUT = ["dirs(", "files(", "read_back(", "save(", "spark.range", "maxPartitionBytes"]
LEFT_OUT += [text for texts in NO_MEANING.values() for text in texts]
# Python matches these columns by position, as PySpark does, and so refuses to mix them up.
REFUSED = 'csv("a,b\\n1,2\\n").union(csv("b,a'


def table_of(frame):
    def cell(value):
        return str(value) if isinstance(value, datetime.date | decimal.Decimal) else as_recorded(value)

    return {"schema": frame.dtypes, "rows": [[cell(value) for value in row] for row in frame.collect()]}


class PySparkFramesTest(RanksTest):
    check = test_spark_frames.SparkFramesTest.check

    def setUp(self):
        super().setUp()
        self.numbers = itertools.count()

    def csv(self, text, **options):
        path = self.file(f"{next(self.numbers)}.csv", text)
        return self.ctx.read.csv(path, **{"header": True, "inferSchema": True, "blockSize": 10**6} | options)

    def result_of(self, expression, names):
        with mock.patch.object(self.ctx, "println") as println:
            try:
                result = eval(expression.removesuffix(".dtypes"), names)
                if isinstance(result, faro.DataFrame):
                    return table_of(result)
            except faro.Error:
                return {"raises": True}
        return println.call_args.args[0] if println.called else result

    def test_each_case_matches_or_is_a_listed_departure(self):
        names = {
            **{name: self.csv(text) for name, text in RECORDED["inputs"].items()},
            "F": F,
            "csv": self.csv,
            "ordered": lambda frame: frame,
            "sizes": faro.DataFrame.partitionSizes,
            "ids": lambda frame: sorted(row.id for row in frame.collect()),
            "id_parts": lambda frame: frame.rdd.map(lambda row: row.id).glom().map(sorted).collect(),
        }
        cases = [case for case in RECORDED["cases"] if "expr" in case]
        cases = [case for case in cases if not any(text in name_of(case) for text in LEFT_OUT)]
        self.assertGreater(len(cases), 150)
        for case in cases:
            with self.subTest(name_of(case)):
                result = self.result_of(case["expr"], names)
                if case["expr"].startswith(REFUSED):
                    self.assertEqual(result, {"raises": True})
                else:
                    self.check(case, result)
