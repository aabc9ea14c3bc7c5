"""The job report, as data and in a browser, and the progress on standard error."""

import gzip
import json
import os
import pty
import re
import shutil
import unittest
from html.parser import HTMLParser

from support import BUILD, SOURCE, ProgramTest

PROGRAM = "tests/reported"
LINES = (SOURCE / "tests/programs/reported.cpp").read_text().splitlines()


def line_marked(comment):
    return next(number for number, line in enumerate(LINES, 1) if line.endswith(f"// {comment}"))


class DataTest(ProgramTest):
    def report(self, job, size, ranks=2, env=None, **options):
        self.mpirun(ranks, PROGRAM, job, size, env={"FARO_REPORT": "job.json"} | (env or {}), **options)
        return json.loads((self.folder / "job.json").read_text())

    def test_the_figures_of_an_even_job_add_up(self):
        report = self.report("even", 100_000, ranks=3)
        self.assertEqual((report["ranks"], report["failure"], report["advice"]), (3, None, []))
        stages = report["stages"]
        (join,) = [stage for stage in stages if stage["kind"] == "shuffle" and stage["calls"][-1]["name"] == "join"]
        self.assertEqual((join["sizes"]["total"], join["bytes"], join["partitions"]), (100_000, 1_600_000, 6))
        self.assertAlmostEqual(join["bytesSent"] / join["bytes"], 2 / 3, delta=0.01)
        self.assertIn(join["number"], stages[-1]["parents"])
        traffic = [group["bytesSentToGroups"] for group in report["rankGroups"]]
        self.assertEqual(sum(map(sum, traffic)), sum(stage["bytesSent"] for stage in stages))
        self.assertEqual([traffic[rank][rank] for rank in range(3)], [0, 0, 0])
        for group in report["rankGroups"]:
            self.assertAlmostEqual(sum(map(sum, group["timeline"])) / sum(group["seconds"].values()), 1, delta=0.01)
            self.assertGreater(group["seconds"]["exchanging"], 0)

    def test_a_report_changes_no_result(self):
        plain = self.mpirun(3, PROGRAM, "even", 1000, env={"FARO_PROGRESS": "0"}).stdout
        self.assertEqual(self.mpirun(3, PROGRAM, "even", 1000, env={"FARO_REPORT": "job.html"}).stdout, plain)
        self.assertEqual(plain, "499500\n")

    def test_each_piece_of_advice_names_its_line(self):
        (self.folder / "in.txt").write_text("line\n" * 5000)
        advice = self.report("wasteful", 20_000)["advice"] + self.report("skewed", 20_000)["advice"]
        found = {piece["topic"]: piece["call"]["line"] for piece in advice}
        self.assertEqual((len(advice), found.pop("skew")), (5, line_marked("skewed")))
        self.assertEqual(found.pop("repeated shuffle"), line_marked("repeated shuffle"))
        self.assertEqual(found.pop("repeated read"), line_marked("repeated read"))
        self.assertEqual(found, {topic: line_marked(topic) for topic in ("few partitions", "idle ranks")})

    def advice_on(self, job, size=100_000):
        return [f"{piece['finding']} {piece['remedy']}" for piece in self.report(job, size)["advice"]]

    def test_advice_on_a_hot_key_names_it_and_suits_the_call(self):
        for job, key, remedy in (
            ("skewed", "0", "use reduceByKey"),
            ("hot_join", '"home"', "join(faro::skewed(other))"),
            ("hot_frame", '"home"', "Add a part to the key"),
        ):
            (advice,) = self.advice_on(job)
            self.assertIn(remedy, advice)
            self.assertAlmostEqual(int(re.search(rf"The key {key} has about (\d+)%", advice)[1]), 70, delta=8)
            self.assertEqual(("reduceByKey" in advice, "skewed" in advice), (job == "skewed", job == "hot_join"))

    def test_calls_that_deal_with_hot_keys_get_no_advice(self):
        self.assertEqual(self.advice_on("hot_but_fine"), [])

    def test_neither_keys_nor_compression_are_blamed_for_uneven_cuts(self):
        local, custom = sorted(self.advice_on("uneven_cuts"), key=lambda advice: "partitioner" in advice)
        self.assertIn("Make the partitioner", custom)
        self.assertIn("repartition(2)", local)
        self.assertNotRegex(custom + local, "compress|The key|reduceByKey")

    def test_a_compressed_file_is_not_told_to_have_more_partitions(self):
        (self.folder / "in.gz").write_bytes(gzip.compress(b"line\n" * 5000))
        (advice,) = self.advice_on("compressed")
        self.assertIn("one compressed file", advice)
        self.assertNotIn("Ask for", advice)

    def test_a_stage_has_one_number_in_the_plan_the_progress_and_the_report(self):
        result = self.mpirun(2, PROGRAM, "explained", 600, env={"FARO_REPORT": "job.json"})
        self.assertEqual(re.findall(r"Stage (\d+)", result.stdout), ["3", "4"])
        self.assertEqual(set(re.findall(r"stage (\d+) \(count", result.stderr)), {"4"})
        stages = json.loads((self.folder / "job.json").read_text())["stages"]
        calls = {stage["number"]: [call["name"] for call in stage["calls"]] for stage in stages}
        self.assertEqual((calls[3], calls[4], len(calls)), (["map", "partitionBy"], ["map", "count"], len(stages)))

    def test_the_memory_that_is_advised_avoids_the_spilling(self):
        report = self.report("spilling", 12_000_000, env={"FARO_MEMORY": "64M"})
        self.assertGreater(report["rankGroups"][0]["seconds"]["spilling"], 0)
        budget = re.search(r"FARO_MEMORY=(\d+)M", report["advice"][0]["remedy"])[1]
        self.assertLess(int(budget), 230)
        self.assertEqual(self.report("spilling", 12_000_000, env={"FARO_MEMORY": f"{budget}M"})["advice"], [])

    def test_a_failed_job_shows_where(self):
        report = self.report("failed", 1000, succeeds=False)
        (stage,) = [stage for stage in report["stages"] if stage["failed"]]
        self.assertEqual([call["name"] for call in stage["calls"]], ["map", "reduceByKey"])
        self.assertIn(r'\x1b[2J\xff "record" (in map at', report["failure"])
        self.assertIn("bad setup", self.report("failed_alone", 1000, succeeds=False)["failure"])

    def test_a_report_that_cannot_be_written_is_refused_at_the_start(self):
        (self.folder / "file").touch()
        for name, message in ("file/job.html", "cannot create file/job.html"), ("file", "must end in .html or .json"):
            result = self.mpirun(2, PROGRAM, "even", 10, env={"FARO_REPORT": name}, succeeds=False)
            self.assertEqual((result.stdout, result.stderr.count(message)), ("", 1), result.stderr)

    def test_the_command_takes_a_flag(self):
        residents = SOURCE / "apps/examples/residents.csv"
        self.call(BUILD / "bin/faro", "groupby", residents, "--by=city", "--report=job.json")
        stages = json.loads((self.folder / "job.json").read_text())["stages"]
        self.assertEqual([stage["sizes"]["total"] for stage in stages if stage["kind"] == "source"], [6])


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.text += data


@unittest.skipUnless(shutil.which("chromium"), "these need chromium on the PATH")
class BrowserTest(ProgramTest):
    def page(self, job, size, ranks=2, **options):
        """The page as the browser holds it, once it has loaded."""
        self.mpirun(ranks, PROGRAM, job, size, env={"FARO_REPORT": "job.html"}, **options)
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
        flags += ["--disable-component-update", "--disable-sync", f"--user-data-dir={self.folder / 'profile'}"]
        flags += ["--no-sandbox"] if os.geteuid() == 0 else []
        page = Page(self.call("chromium", *flags, "--dump-dom", (self.folder / "job.html").as_uri()).stdout)
        self.assertFalse(page.tags & {"script", "img", "link", "iframe"})
        self.assertTrue(all(value.startswith("#") for name, value in page.attributes if name in ("href", "src")))
        return page

    def test_a_skewed_job_says_so_above_its_charts(self):
        page = self.page("skewed", 100_000)
        self.assertRegex(
            page.text, rf"(?s)Skew: groupByKey reported.cpp:{line_marked('skewed')}.*Timeline.*Stages.*Traffic"
        )
        self.assertIn(("class", "stage advised skewed"), page.attributes)
        self.assertFalse([value for name, value in page.attributes if name == "d" and re.search("nan|inf", value)])

    def test_error_text_and_file_names_stay_text(self):
        self.assertIn("bad <script>alert(1)</script>", self.page("failed", 1000, succeeds=False).text)
        (self.folder / '"><img src=x>.txt').write_text("line\n")
        self.assertIn("><img src=x>.txt", self.page("wasteful", 10).text)

    def test_many_partitions_and_rounds_make_a_small_page(self):
        self.assertRegex(self.page("huge", 1000).text, r"(?s)100000 partitions.*999 runs")
        self.assertLess((self.folder / "job.html").stat().st_size, 60_000)


class ProgressTest(ProgramTest):
    def test_a_log_gets_a_plain_line_and_only_for_long_work(self):
        jobs = [
            self.start("mpirun", "-n", 2, BUILD / PROGRAM, "slow", size, env=env)
            for size, env in ((600, {}), (2, {}), (600, {"FARO_PROGRESS": "0"}))
        ]
        shown, *quiet = [job.communicate(timeout=60)[1] for job in jobs]
        line = r"faro: stage 1 \(foreach at reported.cpp:\d+\): \d+%, \d+ records/s, [\d.]+ m?s left\n"
        self.assertRegex(shown, f"^({line})+$")
        self.assertEqual(quiet, ["", ""])

    def test_a_terminal_gets_a_bar_that_is_wiped_at_the_end(self):
        for launcher, size in ([], 300), (["mpirun", "-n", 2], 600):
            screen, terminal = pty.openpty()
            job = self.start(*launcher, BUILD / PROGRAM, "slow", size, env={"TERM": "xterm"}, stderr=terminal)
            self.assertEqual(job.communicate(timeout=60)[0], "done\n")
            os.close(terminal)
            shown = os.read(screen, 1 << 16).decode()
            os.close(screen)
            self.assertRegex(shown, r"^\r\[#+ *\] \d+%, .* left  stage 1: foreach")
            self.assertTrue(shown.endswith("\r\x1b[K") and "\n" not in shown, repr(shown))

    def test_error_text_cannot_steer_the_terminal(self):
        self.assertIn(r"</script> \x1b[2J", self.mpirun(2, PROGRAM, "failed", 10, succeeds=False).stderr)
