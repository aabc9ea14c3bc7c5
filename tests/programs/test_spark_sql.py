"""Compares SQL's functions and clauses with answers that were recorded from Spark."""

import json
import re

from frames import Frame, run_frames
from sql_cases import cases, query_of
from support import SOURCE, ProgramTest
from test_spark import close, order

RECORDED = json.loads((SOURCE / "tests/spark/sql.json").read_text())["answers"]

# Each topic is a row of docs/spark.md, with Faro's answer to each case.
DEPARTURES = {
    "Numbers with a point": {"0.1 + 0.2 = 0.3": [[False]]},
    "Integers": {"shiftleft(1, 40)": [[2**40]]},
    "Text beside other types": {
        "if(true, 9, 'none')": [["9"]],
        "SELECT 9 UNION ALL SELECT '007'": [["9"], ["007"]],
        "date '2024-01-05' = '2024-01-05 10:00:00'": [[False]],
    },
    "Unknown escapes": {r"'\d'": [["\\d"]]},
    "Regular expressions": {"regexp_extract('abc', '(?<=a)(b)', 1)": "raises", r"'a\n' RLIKE 'a$'": [[False]]},
    "Wrong units and formats": {
        "date_trunc('fortnight', timestamp '2024-03-03 23:00:00')": "raises",
        "date_format(date '2024-03-03', '%d.%m')": "raises",
    },
    "Intervals": {
        "CAST(INTERVAL 5 MINUTES AS long)": [[300]],
        "CAST(INTERVAL 90 SECONDS AS string)": [["0 00:01:30"]],
        "INTERVAL 1 HOUR / INTERVAL 1 MINUTE": [[60.0]],
    },
    "The difference of two dates": {"date '2024-03-01' - date '2024-02-01'": [[29]]},
    "`corr` of a constant": {"SELECT corr(x, 1) FROM t": [[None]]},
}
LISTED = {case: answer for answers in DEPARTURES.values() for case, answer in answers.items()}


class SparkSqlTest(ProgramTest):
    def test_each_case_matches_or_is_a_listed_departure(self):
        self.assertEqual(cases(), list(RECORDED))
        for ranks in 1, 3:
            results = run_frames(self, [Frame().then("sql", query_of(case)) for case in RECORDED], ranks)
            for (case, spark), result in zip(RECORDED.items(), results):
                with self.subTest(case, ranks=ranks):
                    rows = result.get("rows", "raises")
                    expected = spark if case not in LISTED else LISTED[case]
                    if "raises" not in (rows, expected) and not re.search(r"ORDER BY [^()]*$", case):
                        rows, expected = sorted(rows, key=order), sorted(expected, key=order)
                    self.assertTrue(close(rows, expected), f"Faro gave {result.get('raises', rows)}, not {expected}")

    def test_each_departure_is_one_and_is_in_the_manual(self):
        for case, answer in LISTED.items():
            self.assertNotEqual(answer, RECORDED[case], case)
        for topic in DEPARTURES:
            self.assertIn(f"| {topic} |", (SOURCE / "docs/spark.md").read_text())
