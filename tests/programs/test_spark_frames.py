"""Compares DataFrames with results that were recorded from PySpark."""

import json
import re
from types import SimpleNamespace

from departures import RAISES
from frame_departures import DEPARTURES, NO_MEANING
from frames import Frame, Functions, read_csv, run_frames
from support import SOURCE, ProgramTest
from test_spark import close, order

RECORDED = json.loads((SOURCE / "tests/spark/dataframe.json").read_text())
TYPES = {"int": "long", "bigint": "long", "array<int>": "array<long>"}


def quoted(text):
    return "" if text is None else '"' + text.replace('"', '""') + '"'


def name_of(case):
    fields = [
        case[field] if field == "expr" else json.dumps(case[field])
        for field in ("expr", "csv", "options", "conf")
        if field in case
    ]
    return f"key {json.dumps(case['key'])}" if "key" in case else " ".join(fields)


def cases_called(text):
    names = [name_of(case) for case in RECORDED["cases"]]
    return [text] if text in names else [name for name in names if text in name]


LISTED = {cases_called(text)[0]: value for cases in DEPARTURES.values() for text, value in cases.items()}


def expected_of(case):
    """Names and types are compared apart from the rows, since those of computed columns differ throughout."""
    if "raises" in case:
        return RAISES
    if "schema" in case:
        types = [column.rsplit(":", 1)[1] for column in case["schema"]]
        return [[TYPES.get(kind, kind) for kind in types], case.get("rows", case.get("sorted"))]
    if "dirs" in case:
        return [case["dirs"], case["read_back"]]
    return case["value"] if "value" in case else case["text"].replace(": integer (", ": long (")


class SparkFramesTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.paths = (self.folder / f"file{number}" for number in range(10**6))

    def csv(self, text, **options):
        path = next(self.paths)
        path.write_bytes(text.encode())
        return read_csv(path, **options)

    def csv_files(self, *texts):
        folder = next(self.paths)
        folder.mkdir()
        for number, text in enumerate(texts):
            (folder / str(number)).write_text(text)
        return read_csv(folder)

    def keys(self, *keys):
        return self.csv(
            "id,k\n" + "".join(f"{number},{quoted(key)}\n" for number, key in enumerate(keys)),
            schema="id string, k string",
        )

    def written(self, frame, by, finish):
        """The frames to run, and what to make of the folder and of their results."""
        folder = next(self.paths)
        return [frame.then("write", folder, *by), read_csv(folder)], lambda *results: RAISES if results[0] else finish(
            folder, results[1]
        )

    def names(self, block_size):
        def dirs(folder, _):
            return sorted({str(file.parent.relative_to(folder)) for file in folder.rglob("part-*")})

        def files(folder, _):
            found = sorted(file for file in folder.rglob("*") if file.is_file() and file.name != "_schema")
            return {str(file.relative_to(folder)): file.read_text() for file in found}

        def create(rows, schema):
            return self.csv("id,s\n" + "".join(f"{number},{quoted(text)}\n" for number, text in rows), schema=schema)

        def save(frame):
            return self.folder

        def spark_range(begin, end=None, step=1, partitions=2):
            return Frame().then("range", *((0, begin) if end is None else (begin, end)), partitions)

        return {
            # These inputs were one partition in Spark.
            **{name: self.csv(text, blockSize=block_size) for name, text in RECORDED["inputs"].items()},
            "F": Functions(),
            "spark": SimpleNamespace(range=spark_range, createDataFrame=create),
            "csv": self.csv,
            "csv_files": self.csv_files,
            "keys": self.keys,
            "save": save,
            "ordered": lambda frame: frame,
            "sizes": lambda frame: frame.then("sizes"),
            "ids": lambda frame: (
                [frame.then("ids")],
                lambda parts: parts if isinstance(parts, dict) else sorted(sum(parts, [])),
            ),
            "id_parts": lambda frame: ([frame.then("ids")], lambda parts: [sorted(part) for part in parts]),
            "dirs": lambda frame, *by: self.written(frame, by, dirs),
            "files": lambda frame, *by: self.written(frame.coalesce(2), by, files),
            "list": lambda plan: (plan[0], lambda *results: list(plan[1](*results))),
            "read_back": lambda frame, *by: self.written(frame, by, lambda _, table: table),
            "key_case": lambda key: self.written(
                self.keys(key), ["k"], lambda folder, table: [dirs(folder, table), [row[1] for row in table["rows"]]]
            ),
        }

    def plan_for(self, case):
        if "csv" in case:
            plan = self.csv(case["csv"], **case.get("options", {}))
        else:
            names = self.names(int(case.get("conf", {}).get("spark.sql.files.maxPartitionBytes", 10**6)))
            text = re.sub(r"\.write\.csv\((.*)\)$", r".then('write', \1)", case.get("expr", "key_case(key)"))
            plan = eval(text.replace(".dtypes", ""), names | {"key": case.get("key")})
        return ([plan], lambda result: result) if isinstance(plan, Frame) else plan

    def check(self, case, faro):
        if isinstance(faro, dict) and "raises" in faro:
            faro = RAISES
        elif isinstance(faro, dict) and "schema" in faro:
            names, rows = [name for name, _ in faro["schema"]], faro["rows"]
            faro = [[kind for _, kind in faro["schema"]], sorted(rows, key=order) if "sorted" in case else rows]
            for ours, theirs in zip(names, case.get("schema", [])):
                if re.fullmatch(r"[a-z]+:.*", theirs) and name_of(case) not in LISTED:
                    self.assertEqual(ours.removesuffix("_right"), theirs.split(":")[0])
        spark = expected_of(case)
        if isinstance(spark, dict | list) and "-UUID" in str(spark):
            spark = json.loads(re.sub(r"-UUID[-.]c000", "", json.dumps(spark)))
        if "describe()" in name_of(case):  # a deviation's last digits depend on the order of the sums
            faro, spark = (re.sub(r"(\d\.\d{11})\d+", r"\1", text) for text in (faro, spark))
        if (departure := LISTED.get(name_of(case))) is not None:
            self.assertTrue(departure(faro) if callable(departure) else close(faro, departure), faro)
            return
        self.assertTrue(close(faro, spark), f"Faro gave {faro!r}, and Spark {spark!r}")

    def test_each_case_matches_or_is_a_listed_departure(self):
        for ranks in 1, 2:
            plans = []
            for case in RECORDED["cases"]:
                if not any(text in name_of(case) for texts in NO_MEANING.values() for text in texts):
                    with self.subTest(name_of(case)):
                        plans.append((case, *self.plan_for(case)))
            self.assertGreater(len(plans), 200)
            results = iter(run_frames(self, [frame for _, frames, _ in plans for frame in frames], ranks))
            for case, frames, finish in plans:
                ours = [next(results) for _ in frames]
                with self.subTest(name_of(case), ranks=ranks):
                    self.check(case, finish(*ours))

    def test_each_departure_is_a_recorded_case_and_is_in_the_manual(self):
        manual = (SOURCE / "docs/spark.md").read_text()
        for topic in DEPARTURES | NO_MEANING:
            self.assertIn(f"| {topic} |", manual)
            for text in DEPARTURES.get(topic, ()):
                self.assertEqual(len(cases_called(text)), 1, text)
