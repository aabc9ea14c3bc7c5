"""Where DataFrames differ from the recorded Spark results. Each topic is a row of docs/spark.md.

A case goes by a part of its name that no other has, or by its whole name. Its value is what Faro gives: for a table,
its types and then its rows.
"""

from departures import RAISES

L, D, S, B = "long", "double", "string", "boolean"
RAGGED = r'"a,b,c\n1,2,3\n4,5\n6,7,8,9\n"'
NOT_A_NUMBER = r'"a,b\n1,2\nx,3\n" {"schema": "a int, b int"'


def typed(*types):
    return lambda table: table[0] == list(types)


def together(*groups):
    return lambda parts: all(any(set(group) <= set(part) for part in parts) for group in groups)


DEPARTURES = {
    "Inferred types": {
        "1,+1,2147483647": typed(L, S, L, L, L),
        "9223372036854775808,": typed(L, S, S),
        "1.5,1e3,.5": typed(D, D, D, D, S, D),
        ".123456789Z": typed("timestamp", S, "timestamp"),
        "007,00501": typed(*[S] * 6),
        "1d,12E3": [[S, S, S, L, L, S], [["1d", "12E3", "1L", 1, 1, " a "], ["2f", "45E6", "2L", 2, 2, " b"]]],
        '01:02:03\\n").dtypes': typed(S),
        "a, b": [[L, L], [[1, 2]]],
    },
    "Missing values": {
        "NaN,NaN,nan": typed(*[D] * 7),
        "NULL,null,NA": [[L] * 5, [[None] * 5, [1] * 5]],
        ",,a,1,,,": lambda table: table[1][0][:4] == [1, None, "", None],
        r'"a\n1\n\n2\n"': [[L], [[1], [None], [2]]],
    },
    "Ambiguous cells": {"01/02/2024": RAISES, "0x1F": RAISES},
    "Malformed rows": {
        RAGGED: RAISES,
        RAGGED + ' {"mode": "DROPMALFORMED"}': RAISES,
        NOT_A_NUMBER + "}": RAISES,
        NOT_A_NUMBER + ', "mode": "DROPMALFORMED"}': RAISES,
        'mode="DROPMALFORMED").count()': RAISES,
        'mode="FAILFAST").count()': RAISES,
        "open": RAISES,
        '""': RAISES,
    },
    "Quotes": {
        r'"a,b\n1,\"x\ny\"\n2,z\n"': [[L, S], [[1, "x\ny"], [2, "z"]]],
        r'"a,b\n1,\"say \"\"hi\"\", ok\"\n2,\"x,y\"\n"': [[L, S], [[1, 'say "hi", ok'], [2, "x,y"]]],
        r"\"x\\\",1": [[S, L], [["x\\", 1], ["y", 2]]],
        "createDataFrame": {
            "_SUCCESS": "",
            "part-00000.csv": 'id,s\n1,\n2,""\n3," pad "\n4,"a""b"\n5,"a,b"\n6,"a\nb"\n',
        },
    },
    "Matching columns": {
        r'"b,a\n1,2\n" {': lambda table: table == [[L, L], [[1, 2]]],
        "csv_files": [[L, L], [[1, 2], [4, 3], [5, 6]]],
        '.union(csv("b,a': [[L, L], [[1, 2], [4, 3]]],
    },
    "Names of results": {
        'orderBy("city").show()': lambda text: "|       city|count|mean_age|\n" in text
        and "|Springfield|    2|    31.5|" in text,
        'F.avg("age")).printSchema()': lambda text: " |-- count: long (nullable = true)\n |-- sum_age: long" in text,
        'left.k == right.k).select("k")': [[L], [[1], [2], [2], [2], [2]]],
    },
    "Joins that are likely mistakes": {"left.join(right).count()": RAISES, "01,p": RAISES},
    "NaN is not null": {
        "dropna": [1, 2, 4, 5, 6, 7, 8],
        "fillna": lambda table: [row[1] for row in table[1]]
        == ["NaN", 0, 7, 0, "Infinity", "NaN", -1.5, "-Infinity", 7],
    },
    "Integers": {
        f'limits.selectExpr("{formula} AS x")': [[L], [[value]]]
        for formula, value in [
            ("i + 1", 2**31),
            ("i * 2", 2**32 - 2),
            ("m - 1", -(2**31) - 1),
            ("-m", 2**31),
            ("abs(m)", 2**31),
            ("CAST(l AS INT)", 2**63 - 1),
        ]
    }
    | {"try_add": lambda table: table[1] == [[2**31, 2**31 + 0.5, None, None, 2**31, None, "Infinity"]]},
    "Partitions of frames": {
        "repartition(30)": [1] * 20 + [0] * 10,
        'sizes(twenty.repartition(4, "k"))': [7, 7, 6, 0],
        'repartition(3, "k")': [7, 7, 6],
        'sizes(twenty.repartition(4, "id"))': [5] * 4,
        "repartitionByRange(8": [7, 0, 7, 0, 0, 6, 0, 0],
        "id < 2": [1, 1, 0, 0],
        "repartition(4).groupBy": [1, 1, 1, 0],
        'repartition(4, "k").groupBy': [1, 1, 1, 0],
        "repartition(4).orderBy": [5] * 4,
        "1, 2).repartition(20)": [5] * 20,
        "1, 8).repartition(20)": [5] * 20,
        'id_parts(twenty.repartition(4, "id"))': lambda parts: sorted(sum(parts, [])) == list(range(20)),
        'floats.repartition(4, "d")': together([1, 6], [2, 4], [3, 9]),
        'maxPartitionBytes": "32"': [8, 7, 5],
    },
    "Folders by value": {
        'key ""': [["k="], [""]],
        'key "007"': [["k=007"], ["007"]],
        'key "__HIVE': [["k=%5F_HIVE_DEFAULT_PARTITION__"], ["__HIVE_DEFAULT_PARTITION__"]],
        "dirs(floats": ["d=-1.5", "d=-Infinity", "d=0.0", "d=Infinity", "d=NaN", "d=__HIVE_DEFAULT_PARTITION__"],
        "dirs(keys(None": ["k=", "k=__HIVE_DEFAULT_PARTITION__"],
        "read_back(keys": [[S, S], [["0", "007"], ["1", "7"]]],
        'files(left.filter("false"), "k")': {"_SUCCESS": "", "part-00000.csv": "k,l\n"},
    },
}

# Cases with any of these in their names have nothing to run in Faro.
NO_MEANING = {
    "Settings": ["spark.conf", "spark.sql.adaptive", "spark.sql.ansi"],
    "Calls that are not provided": [
        "vertical=True",
        "exceptAll",
        "current_date",
        ".sum()",
        'repartition("k")',
        'repartitionByRange("id")',
    ],
}
