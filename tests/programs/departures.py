"""Where Faro differs from the recorded Spark results. Each topic is a row of docs/spark.md."""

import math

RAISES = "raises an error"
LINES = [letter * 3 for letter in "abcdefgh"]


def cut(items, *sizes):
    return [items[sum(sizes[:i]) : sum(sizes[: i + 1])] for i in range(len(sizes))]


def dealt(count, partitions):
    return [list(range(1 + first, count + 1, partitions)) for first in range(partitions)]


def keeps_keys_together(parts):
    keys = [{row[0] if isinstance(row, list) else row for row in part} for part in parts]
    return all(part == sorted(part) for part in parts) and sum(map(len, keys)) == len(set().union(*keys))


# What Faro gives, or a test of it where it has a choice.
DEPARTURES = {
    "Zeros": {
        "nums.fold(10)(_ + _)": 49,
        "empty.fold(10)(_ + _)": 10,
        "kv.foldByKey(100)(_ + _)": [["a", 108], ["b", 104], ["c", 105]],
        **{
            f"{x}.{call}(10)(_ + _, _ + _)": RAISES
            for x in ("nums", "empty")
            for call in ("aggregate", "treeAggregate")
        },
        **{f"{x}.aggregateByKey(100)(_ + _, _ + _)": RAISES for x in ("kv", "emptyKv")},
    },
    "`combineByKey`": {
        "kv.combineByKey((v: Int) => v * 100, (a: Int, v: Int) => a + v, (a: Int, b: Int) => a + b)": lambda rows: (
            rows[0] in (["a", 107], ["a", 404], ["a", 503], ["a", 800])
            and rows[1][1] in (202, 400)
            and rows[2] == ["c", 500]
        ),
    },
    "Sums and means": {
        "sc.parallelize(Seq(Int.MaxValue, 1), 2).reduce(_ + _)": 2**31,
        "sc.parallelize(Seq(9007199254740993L), 1).sum().toLong": 9007199254740993,
        "empty.mean()": "NaN",
        "empty.stats()": lambda stats: (stats["count"], stats["sum"], stats["mean"]) == (0, 0, "NaN"),
    },
    "`histogram`": {"nums.histogram(Array(6.0, 3.0, 1.0))": RAISES},
    "Unusual keys": {
        "nullKv.sortByKey().collect()": [[None, 1], [None, 3], ["a", 2]],
        "doubleKv.groupByKey().values": [[1, 2], [4, 8]],
        "sc.parallelize(Seq((Array(1), 1)), 1).reduceByKey(_ + _)": [[[1], 1]],
    },
    "Hashing": {
        "kv.repartitionAndSortWithinPartitions(new HashPartitioner(2)).glom().collect()": keeps_keys_together,
        "sortedParts(sc.parallelize(-5 to 5, 2).map(i => (i, i)).partitionBy(new HashPartitioner(3)).keys)": (
            lambda parts: keeps_keys_together(parts) and all(3 <= len(part) <= 5 for part in parts)
        ),
        "(0 until 100).map(i => new HashPartitioner(4).getPartition(i.toDouble)).distinct": [0, 1, 2, 3],
        "sizes(sc.parallelize(0 until 100, 2).map(i => (i * 20, i)).partitionBy(new HashPartitioner(4)))": (
            lambda sizes: sum(sizes) == 100 and min(sizes) >= 15
        ),
    },
    "`repartition`": {
        **{
            f"repartition_sizes {count} {before} {after}": [math.ceil((count - i) / after) for i in range(after)]
            for count, before, after in [
                (100, 2, 20),
                (100, 8, 20),
                (100, 20, 20),
                (100, 8, 3),
                (10, 2, 4),
                (8, 8, 8),
                (3, 1, 8),
            ]
        },
        "sortedParts(sc.parallelize(1 to 10, 2).coalesce(5, shuffle = true))": dealt(10, 5),
        "sortedParts(sc.parallelize(1 to 10, 2).repartition(4))": dealt(10, 4),
        "sortedParts(sc.parallelize(1 to 12, 4).repartition(2))": dealt(12, 2),
    },
    "Kept partitioners": {
        **{f"x.coalesce({count}) {kind}(4)": [4, kind, 0] for count in (4, 8) for kind in ("hash", "range")},
        "x.filterByRange(12, 25) range(4)": [4, "range", 0],
        "x.sortByKey() range(4)": [4, "range", 0],
    },
    "`groupBy`": {"x.groupBy(_._1) range(4)": [4, "hash", 1]},
    "`preservesPartitioning`": {
        "sortedParts(hash(4).filter(_._1 < 8).mapPartitions(_.map(p => (0, p._2)), true).reduceByKey(_ + _))": RAISES,
    },
    "Partitions of a sort": {
        "parts(sc.parallelize(Seq(3,1,2), 2).map(i => (i, i)).sortByKey(true, 8).keys)": [
            [1],
            [],
            [2],
            [],
            [],
            [3],
            [],
            [],
        ],
        "parts(sc.parallelize(Seq.fill(6)(7), 2).map(i => (i, i)).sortByKey(true, 4).keys)": [[7] * 6, [], [], []],
        "parts(sc.parallelize(Seq[(Int,Int)](), 3).sortByKey())": [[], [], []],
    },
    "`subtract` and `subtractByKey`": {
        **{
            f"x.subtract(y) {inputs}": [4, "none", 2]
            for inputs in ("plain(3) hash(4)", "hash(3) hash(4)", "plain(3) range(4)")
        },
        "x.subtractByKey(y) plain(3) hash(4)": [4, "hash", 1],
        "x.subtractByKey(y) hash(3) hash(4)": [4, "hash", 1],
        "x.subtractByKey(y) plain(3) range(4)": [4, "range", 1],
        **{f"x.subtractByKey(x) plain(4) parallelism={count}": [count, "hash", 2] for count in (6, 50)},
    },
    "A partitioner with a tenth of the partitions": {
        "(1 to 20).map(k => hash(k).join(plain(10 * k)).getNumPartitions)": list(range(1, 21)),
    },
    "`zip`": {
        "sc.parallelize(1 to 4, 2).zip(sc.parallelize(1 to 8, 2).filter(_ <= 4)).collect()": [
            [i, i] for i in range(1, 5)
        ],
    },
    "Blocks of text": {
        "parts(textFile(sc, lines, 1))": cut(LINES, 4, 4),
        "parts(textFile(sc, lines, 2))": cut(LINES, 4, 4),
        "parts(textFile(sc, lines, 3))": cut(LINES, 3, 3, 2),
        "parts(textFile(sc, lines, 5))": cut(LINES, 2, 1, 2, 2, 1),
        "parts(textFile(sc, lines, 1, blockBytes = 8))": cut(LINES, 2, 2, 2, 2),
        'parts(textFile(sc, "", 2))': [[], []],
    },
    "A lone CR": {r'parts(textFile(sc, "a\r\n\nb\rc", 1))': [["a", "", "b\rc"]]},
}

# Cases with any of these in their names have nothing to run in Faro.
NO_MEANING = {
    "Hashing": ["hash_int", ".map(new HashPartitioner("],
    "No partitions": ["sc.emptyRDD[Int].getNumPartitions", "x.union(sc.emptyRDD"],
    "`defaultMinPartitions`": ["sc.defaultMinPartitions"],
    "`takeSample`, `sample(true, ...)`, `sampleByKey`, `randomSplit`": [
        "takeSample",
        "sample(true",
        "sampleByKey",
        "randomSplit",
    ],
    "`zipPartitions`": ["zipPartitions"],
}
