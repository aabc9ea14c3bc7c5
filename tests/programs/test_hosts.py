"""Jobs on three hosts that talk over TCP. It runs under scripts/with-hosts."""

from pathlib import Path

import numpy as np
from support import BUILD, ProgramTest, kill_all, wait_until


class HostsTest(ProgramTest):
    def bytes_to_last_host(self):
        line = next(line for line in Path("/proc/net/dev").read_text().splitlines() if "link3:" in line)
        return int(line.split(":")[1].split()[8])

    def test_the_ranks_are_on_three_hosts(self):
        self.assertEqual(self.mpirun(6, "tests/scenarios", "layout").stdout.split()[:2], ["6", "3"])

    def test_a_job_gives_the_answer_of_one_host(self):
        before = self.bytes_to_last_host()
        spread = self.mpirun(6, "tests/restartable", 5, 0).stdout
        self.assertGreater(self.bytes_to_last_host() - before, 200_000)
        alone = self.call(BUILD / "tests/restartable", 5, 0).stdout
        np.testing.assert_allclose(np.loadtxt(spread.splitlines()), np.loadtxt(alone.splitlines()), rtol=1e-9)

    def test_every_kind_of_shuffle_matches_a_serial_loop(self):
        tests = ["tests/library_tests", "--gtest_brief=1", "--gtest_filter=Pipelines.*:Partitioning.*:Spilling.*"]
        output = self.call("mpirun", "-n", 3, "--map-by", "node", BUILD / tests[0], *tests[1:]).stdout
        self.assertRegex(output, r"PASSED.*\D[1-9]\d tests")

    def test_failures_and_tiny_budgets_go_by_uneven_nodes(self):
        tests = [BUILD / "tests/library_tests", "--gtest_brief=1", "--gtest_filter=Failures.*:Spilling.*:HotKeys.*"]
        hosts = "10.77.0.1:2,10.77.0.2:1,10.77.0.3:2"
        env = {"FARO_ROUTE": "nodes", "FARO_MEMORY": "32K"}
        output = self.call("mpirun", "-H", hosts, "-x", "FARO_ROUTE", "-x", "FARO_MEMORY", *tests, env=env).stdout
        self.assertRegex(output, r"PASSED.*\D[1-9]\d tests")

    def test_a_broadcast_enters_a_host_once(self):
        for scenario in "broadcast_records", "broadcast_value":
            before = self.bytes_to_last_host()
            self.assertEqual(self.mpirun(6, "tests/scenarios", scenario).stdout, "500000\n")
            # It is 8 MB, of which the host's own two ranks may have a third.
            self.assertLess(self.bytes_to_last_host() - before, 9_500_000)

    def test_losing_a_host_ends_the_job(self):
        job = self.start("mpirun", "-n", 6, BUILD / "tests/restartable", 1_000_000, 0)
        before = self.bytes_to_last_host()
        wait_until(lambda: self.bytes_to_last_host() > before + 500_000)
        kill_all(map(int, self.call("ip", "netns", "pids", "h3").stdout.split()))
        job.communicate(timeout=60)
        self.assertNotEqual(job.returncode, 0)
        wait_until(lambda: not any(self.call("ip", "netns", "pids", host).stdout for host in ("h1", "h2")), pause=0.1)
