"""RDDs beside plain Python."""

import collections
import dataclasses
import datetime
import decimal
import enum
import fractions
import itertools
import math
import operator
import random
import sys

import faro
import numpy as np
from on_ranks import RanksTest

Point = collections.namedtuple("Point", "x y")


class Colour(enum.Enum):
    RED = 1


@dataclasses.dataclass(frozen=True)
class Cell:
    name: str
    level: int


class Opaque:
    pass


def next_line():
    return sys._getframe(1).f_lineno + 1


class RddsTest(RanksTest):
    def test_records_of_any_kind_cross_a_shuffle_unchanged(self):
        records = [
            None,
            True,
            0,
            -(2**63),
            2**200,
            -0.0,
            math.inf,
            "",
            "é" * 40,
            "\udc80",
            b"\0\xff",
            (),
            [],
            {1: [2]},
        ]
        records += [[[[[[[1]]]]]], (1, ("a", [2.5])), Point(1, 2), Cell("a", 1), Colour.RED, faro.Row(a=1), {3}]
        moved = self.ctx.parallelize(enumerate(records), 3).partitionBy(5).sortByKey().values().collect()
        self.assertEqual(list(map(repr, moved)), list(map(repr, records)))

    def test_a_list_that_holds_itself_is_sent(self):
        def knot(_):
            itself = []
            itself.append(itself)
            return itself

        self.assertEqual(self.ctx.range(4).map(knot).repartition(3).map(lambda x: len(x[0][0][0])).sum(), 4)

    def test_equal_keys_meet_whatever_their_types(self):
        noon = datetime.datetime(2024, 1, 1, 12, tzinfo=datetime.UTC)
        groups = [
            [1, 1.0, True, np.int8(1), np.float32(1), decimal.Decimal(1), fractions.Fraction(1), 1 + 0j],
            [-1, -1.0, np.int64(-1)],
            [-2],
            [0.5, fractions.Fraction(1, 2), decimal.Decimal("0.50")],
            [0, -0.0, False],
            [2**70, float(2**70)],
            [math.nan, float("nan"), np.float32("nan")],
            ["a", np.str_("a")],
            [b"a"],
            [None],
            [(1, "a", math.nan), (1.0, "a", float("nan"))],
            [Point(1, 2), (1, 2)],
            [[1, 2], [1.0, 2]],
            [frozenset("abcdef"), set("fedcba")],
            [noon, noon.astimezone(datetime.timezone(datetime.timedelta(hours=2)))],
            [noon.date()],
            [Cell("a", 1), Cell("a", 1.0)],
            [Colour.RED],
        ]
        pairs = [(key, index) for index, keys in enumerate(groups) for key in keys] * 3
        found = self.ctx.parallelize(pairs, 7).groupByKey(11).values().collect()
        self.assertEqual(sorted(found), [[index] * 3 * len(keys) for index, keys in enumerate(groups)])

    def test_a_key_with_no_value_to_go_by_is_refused(self):
        with self.fails("a key cannot be a Opaque"):
            self.ctx.range(4).map(lambda n: (Opaque(), n)).groupByKey().count()
        with self.fails("portable_hash"):
            self.ctx.parallelize([("a", 1)]).partitionBy(2, lambda key: hash(key))

    def test_steps_by_key_match_a_serial_loop(self):
        draw = random.Random(5)
        left = [(draw.choice([draw.randrange(900), f"k{draw.randrange(900)}"]), n) for n in range(6000)]
        right = [(draw.randrange(1200), -n) for n in range(1500)]
        groups = collections.defaultdict(list)
        for key, value in left:
            groups[key].append(value)
        x, y = self.ctx.parallelize(left, 5), self.ctx.parallelize(right, 3)
        self.assertEqual(x.groupByKey().collectAsMap(), groups)
        self.assertEqual(x.reduceByKey(max).collectAsMap(), {key: max(values) for key, values in groups.items()})
        appended = x.aggregateByKey([], lambda all, one: all.append(one) or all, operator.iadd)
        self.assertEqual(appended.mapValues(sorted).collectAsMap(), groups)
        matches = [(key, (ours, theirs)) for key, theirs in right for ours in groups.get(key, [None])]
        self.assertEqual(collections.Counter(x.rightOuterJoin(y).collect()), collections.Counter(matches))

    def test_sorts_are_stable_and_put_none_first_and_nan_last(self):
        draw = random.Random(6)
        for make in lambda: draw.randrange(-50, 50), lambda: (str(draw.random())[:4], draw.choice([1, 2.5, -3])):
            records = [(make(), {"n": n}) for n in range(3000)]
            for ascending in True, False:
                expected = sorted(records, key=operator.itemgetter(0), reverse=not ascending)
                self.assertEqual(self.ctx.parallelize(records, 4).sortByKey(ascending).collect(), expected)
        odd = self.ctx.parallelize([2, math.nan, None, -1.5, 2**70], 2).sortBy(lambda x: x).collect()
        self.assertEqual(repr(odd), repr([None, -1.5, 2, 2**70, math.nan]))
        with self.fails("TypeError: '<' not supported"):
            self.ctx.parallelize([1, "a"] * 50, 4).sortBy(lambda x: x).collect()

    def test_records_that_tie_in_top_need_no_order(self):
        best = self.ctx.range(30).map(lambda n: {"rank": n // 10}).top(3, key=operator.itemgetter("rank"))
        self.assertEqual(best, [{"rank": 2}] * 3)

    def test_a_function_that_changes_its_record_leaves_the_source_alone(self):
        records = [[1], [2]]
        grown = self.ctx.parallelize(records).map(lambda record: record.append(0) or record)
        self.assertEqual([grown.collect(), grown.collect(), records], [[[1, 0], [2, 0]]] * 2 + [[[1], [2]]])

    def test_a_reduction_in_place_leaves_a_shared_value_alone(self):
        one = np.ones(1)
        ones = self.ctx.range(40).map(lambda n: (n % 2, one))
        self.assertEqual(ones.reduceByKey(operator.iadd).values().map(sum).collect(), [20, 20])
        self.assertEqual([ones.values().reduce(operator.iadd)[0], one[0]], [40, 1])

    def test_arrays_add_up_in_place(self):
        def add(counts, n):
            counts[n % 3] += 1
            return counts

        self.assertEqual(self.ctx.range(10, numSlices=4).aggregate(np.zeros(3), add, np.add).tolist(), [4, 3, 3])

    def test_partition_functions_nest_and_may_stop_early(self):
        numbers = self.ctx.range(0, 9000, 1, 3).map(abs)
        for _ in range(5):
            numbers = numbers.mapPartitions(lambda records: (n + 1 for n in records)).filter(bool)
        self.assertEqual(numbers.mapPartitions(lambda r: itertools.islice(r, 2)).collect()[::2], [5, 3005, 6005])
        self.assertEqual(numbers.take(2), [5, 6])

    def test_a_partition_cannot_be_read_afterwards(self):
        kept = []
        self.ctx.range(0, 9, 1, self.ctx.size).foreachPartition(kept.append)
        self.assertRaisesRegex(RuntimeError, "only while", next, kept[0])

    def test_an_exception_reaches_every_rank_with_its_traceback_and_the_steps_line(self):
        def swallow(records):
            try:
                yield from records
            except BaseException:
                yield 0

        line = next_line()
        broken = self.ctx.range(100, numSlices=4).map(lambda n: 1 // (n - 99))
        for rdd in broken, broken.mapPartitions(swallow), broken.keyBy(abs).groupByKey():
            with self.fails(rf'(?s)test_rdds.py", line {line}.*ZeroDivisionError.*map at test_rdds.py:{line}, part'):
                rdd.count()
        self.assertEqual(self.ctx.range(5).count(), 5)

    def test_mistakes_are_named(self):
        with self.fails(r"\(key, value\) pairs, and one is 'ab'"):
            self.ctx.parallelize(["ab"]).groupByKey().count()
        with self.fails("cannot be pickled"):
            self.ctx.range(3).map(lambda n: lambda: n).repartition(2).count()
        with self.fails("called from a callback"):
            self.ctx.range(3).map(lambda n: self.ctx.range(2).count()).collect()
        self.assertRaisesRegex(TypeError, "expected a function", self.ctx.range(3).map, 5)

    def test_ranks_that_parallelize_different_records_are_stopped(self):
        self.assertEqual(sorted(self.ctx.parallelize(set("abcdefgh")).collect()), list("abcdefgh"))
        if self.ctx.size > 1:
            for records in [self.ctx.rank, 5], np.full((2, 1), self.ctx.rank):
                with self.fails("disagree"):
                    self.ctx.parallelize(records).count()

    def test_plans_name_python_lines_and_keep_partitioners(self):
        line = next_line()
        placed = self.ctx.range(100).keyBy(lambda n: n % 10).partitionBy(5).cache()
        self.assertIn(f"partitionBy at test_rdds.py:{line}", placed.toDebugString())
        self.assertEqual(placed.glom().map(len).collect(), [20] * 5)
        self.assertEqual(self.shuffles_in(placed.mapValues(str).filter(bool).join(placed).count), 0)

    def test_text_passes_through_byte_for_byte(self):
        lines = self.ctx.textFile(self.file("in.txt", "café\n\udce9t\udce9\n"))
        lines.repartition(1).saveAsTextFile(self.folder / "out")
        self.assertEqual((self.folder / "out/part-00000").read_bytes(), b"caf\xc3\xa9\n\xe9t\xe9\n")
        self.assertEqual(self.ctx.binaryRecords(self.file("raw", "abcd"), 2).collect(), [b"ab", b"cd"])
        self.assertEqual(self.ctx.wholeTextFiles(self.folder / "raw").values().collect(), ["abcd"])

    def test_local_records_and_shared_values(self):
        mine = [self.ctx.rank] * self.ctx.rank
        self.assertEqual(self.ctx.fromLocal(mine).collectLocal(), mine)
        self.assertEqual(self.ctx.broadcast(self.ctx.rank).value, 0)
        seen = self.ctx.accumulator(0)
        counted = self.ctx.range(10).map(seen.add)
        counted.count(), counted.collect()
        self.ctx.range(5).foreach(seen.add)
        self.assertEqual(seen.value, 55)
