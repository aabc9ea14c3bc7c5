"""The faro command, alone and under mpirun."""

import os
import re
import shutil

import h5py
from support import BUILD, SOURCE, ProgramTest

FARO = BUILD / "bin/faro"
PEOPLE = "name,city,age,income\nAnn,Lima,34,10.5\nBob,Oslo,,20.0\nCy,Lima,30,7.0\nDee,,34,1.0\n"


class CommandTest(ProgramTest):
    def setUp(self):
        super().setUp()
        (self.folder / "people.csv").write_text(PEOPLE)

    def faro(self, *arguments):
        """Its output must be the same alone and on several ranks."""
        alone = self.call(FARO, *arguments).stdout
        if "-o" not in arguments:
            self.assertEqual(self.mpirun(3, FARO, *arguments).stdout.replace("\r\n", "\n"), alone)
        return alone

    def error(self, *arguments):
        result = self.call(FARO, *arguments, succeeds=False)
        self.assertEqual((result.stdout, result.stderr.count("\n")), ("", 1), result.stderr)
        self.assertNotIn(".cpp", result.stderr)
        return result.stderr

    def test_show(self):
        table = "+----+---+\n|name|old|\n+----+---+\n| Ann| 35|\n+----+---+\nonly showing top 1 row\n"
        self.assertEqual(
            self.faro("show", "people.csv", "--where", "age > 30", "--select", "name,age + 1 as old", "-n", 1), table
        )

    def test_the_manual_s_questions_about_a_cluster(self):
        shutil.copy(SOURCE / "apps/examples/jobs.csv", self.folder)
        waits, users, gaps = re.findall(r'^faro sql "(.*)"$', (SOURCE / "docs/sql.md").read_text(), re.M)
        self.assertEqual(
            self.faro("sql", waits), "week,wait\n2024-01-29 00:00:00,0 00:10:00\n2024-02-05 00:00:00,0 00:30:00\n"
        )
        january = "2024-01-01,di,80.0\n2024-01-01,bo,64.0\n2024-01-01,ada,32.0\n"
        february = "2024-02-01,cy,96.0\n2024-02-01,ada,64.0\n2024-02-01,bo,\n"
        self.assertEqual(self.faro("sql", users), "month,User,cpu_hours\n" + january + february)
        self.assertEqual(
            self.faro("sql", gaps).splitlines()[4:],
            ["104,di,", "105,ada,3 00:00:00", "106,bo,7 01:00:00", "107,cy,6 23:00:00", "108,ada,6 08:00:00"],
        )

    def test_sql_takes_a_file_and_the_shared_options(self):
        (self.folder / "q.sql").write_bytes(
            "\ufeff-- Ages\r\nSELECT max(age) || '!' AS a\r\nFROM 'people.csv';".encode()
        )
        self.assertEqual(self.faro("sql", "-f", "q.sql", "--types", "age:double"), "a\n34.0!\n")
        self.assertIn('line 1, column 8: there is no column "agee"', self.error("sql", "SELECT agee FROM 'people.csv'"))
        self.assertIn("--types names", self.error("sql", "-f", "q.sql", "--types", "height:double"))
        self.assertIn("QUERY", self.error("sql"))
        self.assertEqual(self.faro("sql", "--", "-- A comment comes first\nSELECT 1 + 1 AS n"), "n\n2\n")

    def test_standard_input_and_pipes_are_read_and_leave_nothing_behind(self):
        (scratch := self.folder / "scratch").mkdir()
        os.mkfifo(self.folder / "pipe")
        twice = "sql \"SELECT count(*) FROM '-' a JOIN '-' b USING (city)\""
        for launcher in "", "mpirun -n 3":
            for command, output in [
                (f"cat people.csv | {launcher} {FARO} {twice}", "count\n5\n"),
                (f"{launcher} {FARO} groupby - --agg sum:age < people.csv", "sum_age\n98\n"),
                (f"cat people.csv > pipe & {launcher} {FARO} groupby pipe", "count\n4\n"),
                (f"echo a b a | {launcher} {FARO} wordcount /dev/stdin", "word,count\na,2\nb,1\n"),
            ]:
                result = self.call("bash", "-c", command, env={"FARO_SCRATCH": str(scratch)})
                self.assertEqual(result.stdout.replace("\r\n", "\n"), output, command)
        self.assertEqual(self.call("bash", "-c", f"{FARO} groupby <(cat people.csv)").stdout, "count\n4\n")
        self.assertEqual(list(scratch.iterdir()), [])

    def test_groupby(self):
        output = self.faro("groupby", "people.csv", "--by", "city", "--agg", "count,mean:age,max:income")
        self.assertEqual(output, "city,count,mean_age,max_income\n,1,34.0,1.0\nLima,2,32.0,10.5\nOslo,1,,20.0\n")
        self.assertEqual(
            self.faro("groupby", "people.csv", "--agg", "sum:age,count_distinct:city"),
            "sum_age,count_distinct_city\n98,2\n",
        )

    def test_join(self):
        (self.folder / "cities.csv").write_text("town;name\nLima;Peru\n")
        output = self.faro(
            "join", "people.csv", "cities.csv", "--on", "city=town", "--how", "left", "--select", "name,name_right"
        )
        self.assertEqual(output, "name,name_right\nAnn,Peru\nBob,\nCy,Peru\nDee,\n")

    def test_each_side_of_a_join_takes_the_types_of_its_own_columns(self):
        (self.folder / "codes.csv").write_text("code\n030\n30\n")
        join = ["join", "people.csv", "codes.csv", "--on", "age=code", "--select", "name"]
        self.assertEqual(self.faro(*join, "--types", "age:string"), "name\nCy\n")
        self.assertIn('"aeg", which is no column', self.error(*join, "--types", "aeg:string"))

    def test_groups_come_in_the_order_that_is_asked_for(self):
        output = self.faro("groupby", "people.csv", "--by", "age:desc", "--agg", "var_pop:age")
        self.assertEqual(output, "age,var_pop_age\n34,0.0\n30,0.0\n,\\N\n")

    def test_a_comma_in_quotes_does_not_end_a_formula(self):
        output = self.faro("convert", "people.csv", "--where", "age = 30", "--select", "name || ', ' || city as who")
        self.assertEqual(output, 'who\n"Cy, Lima"\n')

    def test_sort(self):
        self.assertEqual(
            self.faro("sort", "people.csv", "--by", "age:desc,name", "--select", "name"), "name\nAnn\nDee\nCy\nBob\n"
        )

    def test_partition_and_inspect(self):
        for options in [], ["--by", "city"], ["--range", "income:desc"]:
            self.faro("partition", "people.csv", "-n", 3, *options, "-o", "parts", "--overwrite")
            self.assertEqual(len(list(self.folder.glob("parts/part-*.csv"))), 3)
            self.assertEqual(self.faro("sort", "parts", "--by", "name"), PEOPLE)
        report = self.faro("inspect", "people.csv", "--block-size", "40")
        self.assertIn(" |-- age: long (nullable = true)\n", report)
        self.assertTrue(report.endswith("rows: 4\npartitions: 2\npartition sizes: 3 1\n"), report)

    def test_convert_to_hdf5_and_back(self):
        self.mpirun(2, FARO, "convert", "people.csv", "-o", "out.h5:/town/people", "--memory", "1M")
        with h5py.File(self.folder / "out.h5") as file:
            self.assertEqual(list(file["town/people/income"]), [10.5, 20, 7, 1])
        self.assertIn("  /town/people/income  float64  4\n", self.faro("inspect", "out.h5"))
        self.assertEqual(self.faro("convert", "out.h5:/town/people"), PEOPLE)

    def test_wordcount(self):
        (self.folder / "text").write_text("to be or\nnot to be to\n")
        self.assertEqual(self.faro("wordcount", "text", "-n", 3), "word,count\nto,3\nbe,2\nnot,1\n")

    def test_explain_runs_nothing(self):
        plan = self.call(FARO, "sort", "people.csv", "--by", "age", "--explain", "-o", "out.csv").stdout
        self.assertRegex(
            plan, r"(?s)^Stage 2: 2 partitions\n  readCsv: from.*orderBy: shuffle into 2 partitions by range"
        )
        self.assertFalse((self.folder / "out.csv").exists())

    def test_help_has_examples(self):
        self.assertIn("faro groupby people.csv --by city", self.faro("--help"))
        self.assertIn("--how", self.faro("join", "--help"))

    def test_an_error_is_one_message_in_the_commands_own_terms(self):
        self.assertIn(
            'no column "ctiy"; the nearest names are: "city"', self.error("groupby", "people.csv", "--by", "ctiy")
        )
        self.assertIn('no column "2025"', self.error("groupby", "people.csv", "--agg", "sum:2025"))
        self.assertIn("backticks", self.error("show", "people.csv", "--where", "2024 > 3"))
        self.assertIn("absent.csv: No such file", self.error("show", "absent.csv"))
        self.assertIn("--by is required", self.error("sort", "people.csv"))
        self.assertIn("pass --overwrite", self.error("convert", "people.csv", "-o", "people.csv"))
        for name in "out.json", "out.mat":
            self.assertIn("must be a .csv", self.error("convert", "people.csv", "-o", name))
        self.assertIn("with no group", self.error("convert", "people.csv", "-o", "out.nc:/table", "--dims", "name"))
        self.assertIn("--folders needs", self.error("convert", "people.csv", "-o", "-", "--folders", "city"))
        self.assertIn("not an aggregate", self.error("groupby", "people.csv", "--agg", "sqrt:age"))
        (self.folder / "dates.csv").write_text("day\n01/02/2024\n")
        self.assertIn("--date-order", self.error("show", "dates.csv"))
        self.assertEqual(self.faro("convert", "dates.csv", "--date-order", "day-first"), "day\n2024-02-01\n")
