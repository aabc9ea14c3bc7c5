"""Queries that are damaged at random give a result or an error, and the same on any number of ranks."""

import os
import random
import re

from frames import Frame, run_frames
from sql_cases import TABLES, cases
from support import ProgramTest

QUERIES = int(os.environ.get("FARO_TEST_SEEDS") or 3000)
TOKEN = re.compile(r"'(?:[^'\\]|\\.)*'|[\w.]+|[<>=|:!]+|\S")
ODD = [
    "'",
    '"',
    "`",
    "/*",
    "--",
    "\\",
    "\x00",
    "é",
    ";",
    "9223372036854775807",
    "-9223372036854775808",
    "1e308",
    "''",
    "NULL",
]


def kind_of(token):
    return "text" if token[0] == "'" else "number" if token[0].isdigit() else (token.isupper(), token.isalpha())


def damaged(draw, queries, tokens):
    words = list(draw.choice(queries))
    for _ in range(draw.choice([1, 1, 2, 4])):
        at, other = draw.randrange(len(words)), draw.choice(queries)
        start = draw.randrange(len(other))
        # Most changes keep a token's kind, so that they get past the parser.
        alike = [[draw.choice(tokens[kind_of(words[at])])]] * 6
        words[at : at + 1] = draw.choice([*alike, [draw.choice(ODD)], other[start : start + 5], [words[at]] * 2, [" "]])
    text = " ".join(words)
    return TABLES + text if text.lstrip("( ").startswith("SELECT") else f"{TABLES} SELECT {text} FROM t"


class SqlFuzzTest(ProgramTest):
    def test_damaged_queries(self):
        queries = [TOKEN.findall(case) for case in cases() if "range(" not in case]
        tokens = {}
        for token in [*sum(queries, []), *ODD, " "]:
            tokens.setdefault(kind_of(token), []).append(token)
        draw = random.Random(QUERIES)
        texts = [damaged(draw, queries, tokens) for _ in range(QUERIES)]
        frames = [Frame().then("sql", text) for text in texts]
        alone, together = run_frames(self, frames, 1), run_frames(self, frames, 2)
        self.assertGreater(sum("rows" in result for result in alone), QUERIES / 20)
        for text, one, two in zip(texts, alone, together):
            with self.subTest(text.removeprefix(TABLES)):
                self.assertEqual(one.get("schema"), two.get("schema"))
                self.assertNotRegex(one.get("raises", ""), r"std::|_Map_base|bad_|bad optional|::at|_M_")
