"""Runs the RDD cases that were recorded from Spark. Their Scala is rewritten as Python."""

import json
import math
import operator
import re

import faro
import test_spark
from departures import NO_MEANING, RAISES
from on_ranks import RanksTest
from support import SOURCE
from test_spark import order, recorded_cases

# In this order.
PHRASES = [
    ("(a, v) => (a._1 + v, a._2 + 1)", "lambda a, v: (a[0] + v, a[1] + 1)"),
    ("(a, b) => (a._1 + b._1, a._2 + b._2)", "lambda a, b: (a[0] + b[0], a[1] + b[1])"),
    ("(a: Int, v: Int) => a + v", "add"),
    ("(a: Int, b: Int) => a + b", "add"),
    ("(v: Int) =>", "v =>"),
    ("_ + _", "add"),
    ("math.max(_, _)", "max"),
    ("Seq.fill(v % 3)(v)", "[v] * (v % 3)"),
    ("Iterator(i.sum)", "[sum(i)]"),
    ("i.map(v => (n, v))", "((n, v) for v in i)"),
    ("_.map(p => (0, p._2))", "i => ((0, p._2) for p in i)"),
    ("(n, i) =>", "lambda n, i:"),
    ("_.nonEmpty", "len"),
    ("(_, 1)", "v => (v, 1)"),
    ("g.sum / g.size", "sum(g) / len(g)"),
    ("p._1.toDouble", "p._1"),
    ("3 to v", "range(3, v + 1)"),
    ("1 / (v - 9)", "1 // (v - 9)"),
    (".sameElements(", ".__eq__("),
    ("Int.MaxValue", "2**31 - 1"),
    ("Double.NaN", "math.nan"),
    ("993L", "993"),
    (".toLong", ""),
    (".toList", ""),
    ("new Parity", "Parity"),
    ("new ", "faro."),
    ("sc.emptyRDD[Int]", "sc.emptyRDD()"),
    ("sc.emptyRDD[(Int,Int)]", "sc.emptyRDD()"),
    (".partitioner.get", ".partitioner"),
    ("Array(1), 1", "[1], 1"),
]
PATTERNS = [
    (r"\b(fold|aggregate|treeAggregate|foldByKey|aggregateByKey)\((\d+|\(0, 0\))\)\(", r"\1(\2, "),
    (r"Seq\.fill\((\d+)\)\((\d+)\)", r"[\2] * \1"),
    (r"\b(?:Seq|Array)(?:\[[^]]*\])?\(", "Seq("),
    (r"(-?\d+) to (\d+)", r"numbers(\1, \2 + 1)"),
    (r"(\d+) until (\d+)", r"numbers(\1, \2)"),
    (r"\(_([ .])", r"(v => v\1"),
    (r"\b(\w) =>", r"lambda \1:"),
    (r"\._(\d)", lambda found: f"[{int(found[1]) - 1}]"),
    (r"\.(keys|values|getNumPartitions)\b", r".\1()"),
    (r"\b(true|false)\b", lambda found: found[1].title()),
    (r"\bnull\b", "None"),
    (r"(?<![.\w])(hash|range)\((?=\d+\))", r"by_\1("),
    (r"\.filterByRange\((.*), (.*)\)", r".filter(lambda p: \1 <= p[0] <= \2)"),
    (r"^(.*)\.sorted$", r"sorted(\1)"),
]
WHOLE = {
    "parallelize": "parts(sc.parallelize(list(numbers(1, n[0] + 1)), n[1]))",
    "coalesce": "parts(sc.parallelize(numbers(n[0]), n[0]).coalesce(n[1]))",
    "repartition_sizes": "sizes(sc.parallelize(numbers(n[0]), n[1]).repartition(n[2]))",
    "sc.runJob": "sc.parallelize([1, 2, 3], 10).mapPartitionsWithIndex(lambda index, _: [index])",
    "{ val r": "parts(sc.parallelize(numbers(10), 10).cache().coalesce(3))",
    "(0 until 100).map(i => new": "sorted({faro.HashPartitioner(4).getPartition(float(i)) for i in numbers(100)})",
    "Seq(-1,9,10": "list(map(by_range(4).partitioner.getPartition, [-1, 9, 10, 19, 20, 39, 99]))",
    "(1 to 20).map": "[by_hash(k).join(plain(10 * k)).getNumPartitions() for k in numbers(1, 21)]",
}


def python_for(scala):
    for start, python in WHOLE.items():
        if scala.startswith(start):
            return python
    for phrase in PHRASES:
        scala = scala.replace(*phrase)
    for pattern, replacement in PATTERNS:
        scala = re.sub(pattern, replacement, scala)
    return scala


def as_recorded(value):
    if isinstance(value, faro.RDD):
        return as_recorded(value.collect())
    if isinstance(value, faro.StatCounter):
        return {name: as_recorded(figure) for name, figure in value.asDict().items()}
    if isinstance(value, dict):
        return sorted(map(as_recorded, value.items()), key=order)
    if isinstance(value, list | tuple):
        return list(map(as_recorded, value))
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    return value


def parity(key):
    return key % 2


class SparkRddsTest(RanksTest):
    check = test_spark.SparkTest.check

    def names_for(self, sc):
        def plain(count):
            return sc.parallelize([(i, i) for i in range(40)], count)

        def text_file(sc, text, least, blockBytes=0):
            return sc.textFile(self.file("lines.txt", text), least, blockSize=100 if "\r" in text else blockBytes)

        names = {
            "sc": sc,
            "faro": faro,
            "math": math,
            "add": operator.add,
            "numbers": range,
            "Seq": lambda *items: list(items),
            "Parity": plain(2).partitionBy(2, parity).partitioner,
            "plain": plain,
            "by_hash": lambda count: plain(count).partitionBy(count),
            "by_range": lambda count: plain(count).partitionBy(faro.RangePartitioner(count, plain(count))),
            "custom": plain(2).partitionBy(2, parity),
            "lines": "aaa\nbbb\nccc\nddd\neee\nfff\nggg\nhhh\n",
            "textFile": text_file,
            "parts": lambda rdd: rdd.glom().collect(),
            "sortedParts": lambda rdd: rdd.glom().map(sorted).collect(),
            "sizes": faro.RDD.partitionSizes,
        }
        inputs = json.loads((SOURCE / "tests/spark/operations.json").read_text())["inputs"]
        return names | {name: eval(python_for(scala), dict(names)) for name, scala in inputs.items()}

    def layout_of(self, sc, scala, inputs, names):
        x, y = (eval(python_for(name), dict(names)) for name in (inputs[0], inputs[-1]))
        x.count(), y.count()
        before = sc.metrics()["shuffles"]
        result = eval(python_for(scala), names | {"x": x, "y": y})
        result.count()
        kind = result.partitioner.kind if result.partitioner else "none"
        return [result.getNumPartitions(), kind, sc.metrics()["shuffles"] - before]

    def result_of(self, sc, names, scala, *arguments):
        try:
            if scala.startswith("x."):
                return self.layout_of(sc, scala, arguments, names)
            result = as_recorded(eval(python_for(scala), names | {"n": list(map(int, arguments))}))
        except faro.Error:
            return {"raises": RAISES}
        return result[1] if "histogram(Array" in scala else result  # Scala gives no edges back

    def test_each_case_matches_or_is_a_listed_departure(self):
        meaningless = [text for texts in NO_MEANING.values() for text in texts]
        cases = [case for case in recorded_cases() if not any(text in case[0] for text in meaningless)]
        self.assertGreater(len(cases), 680)
        for parallelism in None, 6, 50:
            with faro.Context(parallelism=parallelism) as sc:
                names = self.names_for(sc)
                for name, _, fields, kind, spark in (case for case in cases if case[1] == parallelism):
                    with self.subTest(name):
                        self.check(name, kind, spark, self.result_of(sc, names, *fields))

    def test_pysparks_own_cases_keep_their_records_and_follow_a_partition_function(self):
        cases = json.loads((SOURCE / "tests/spark/partitioning.json").read_text())["cases"]
        for case in (case for case in cases if case["group"] == "pyspark" and "glom" in case["expr"]):
            with self.subTest(case["expr"]):
                ours, theirs = eval(case["expr"], {"sc": self.ctx}), case["value"]
                self.assertEqual(len(ours), len(theirs))
                if "lambda k" in case["expr"]:
                    self.assertEqual(ours, theirs)
                elif "map(len)" in case["expr"]:
                    self.assertEqual(set(ours), {sum(theirs) // len(theirs)})
                else:
                    self.assertEqual(sorted(sum(ours, [])), sorted(sum(theirs, [])))
