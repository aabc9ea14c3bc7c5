"""Records Spark's answers to sql_cases.txt in sql.json. Run it with a Python that has PySpark."""

import json
import os
import sys
import time
from pathlib import Path

from pyspark.sql import SparkSession

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "programs"))
from sql_cases import as_faro_gives, cases, query_of  # noqa: E402

os.environ["TZ"] = "UTC"
time.tzset()
spark = SparkSession.builder.master("local[1]").config("spark.sql.shuffle.partitions", 1).getOrCreate()
spark.sparkContext.setLogLevel("OFF")
lines = []
for case in cases():
    try:
        answer = as_faro_gives(spark.sql(query_of(case)).collect())
    except Exception:
        answer = "raises"
    lines.append(f"{json.dumps(case, ensure_ascii=False)}: {json.dumps(answer, ensure_ascii=False)}")
(HERE / "sql.json").write_text(f'{{"spark": "{spark.version}", "answers": {{\n' + ",\n".join(lines) + "\n}}\n")
