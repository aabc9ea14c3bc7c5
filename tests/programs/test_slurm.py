"""Submits the batch scripts in slurm/. It runs under scripts/with-slurm."""

import functools
import json
import re
import time

import numpy as np
from support import BUILD, SOURCE, ProgramTest, wait_until

MIB = 1 << 20
SCENARIOS = BUILD / "tests/scenarios"


class SlurmTest(ProgramTest):
    def batch(self, *arguments, **options):
        self.call("sbatch", "--wait", "--output=log", *arguments, **options)
        return (self.folder / "log").read_text()

    def field(self, job, name):
        return re.search(rf"\b{name}=(\S+)", self.call("scontrol", "show", "job", job).stdout)[1]

    def test_one_node_runs_under_mpirun_with_the_allocation_s_memory(self):
        ranks, hosts, budget = self.batch(SOURCE / "slurm/one-node.sbatch", SCENARIOS, "layout").split()
        self.assertEqual((ranks, hosts), ("4", "1"))
        self.assertTrue(500 < int(budget) / MIB < 700, budget)

    def test_many_nodes_run_under_srun_and_leave_a_report(self):
        script = SOURCE / "slurm/many-nodes.sbatch"
        ranks, hosts, budget = self.batch("--mem-per-cpu=200M", script, SCENARIOS, "layout").split()
        self.assertEqual((ranks, hosts), ("8", "2"))
        self.assertTrue(70 < int(budget) / MIB < 130, budget)
        self.assertEqual(len(list(self.folder.glob("faro-*.html"))), 1)

    def test_mpirun_spans_nodes_and_spills_into_the_job_s_folder(self):
        submit = ["-N2", "-n4", "--wrap", f"mpirun '{SCENARIOS}' spill"]
        env = {"FARO_MEMORY": "1M", "FARO_REPORT": "job.json", "SLURM_TMPDIR": str(self.folder / "local")}
        self.assertIn(
            f"cannot create a spill file in {self.folder}/local", self.batch(*submit, env=env, succeeds=False)
        )
        (self.folder / "local").mkdir()
        self.assertEqual(self.batch(*submit, env=env), "499999500000\n")
        self.assertEqual(json.loads((self.folder / "job.json").read_text())["ranks"], 4)

    def test_a_context_on_part_of_the_ranks_takes_only_their_share_of_the_node(self):
        run = ["srun", "--mpi=pmix", "-N2", "-n7", "--mem=1000M", SCENARIOS, "budget_alone"]
        together, alone = self.call(*run).stdout.split()
        self.assertEqual(alone, together)
        self.assertTrue(100 < int(alone) / MIB < 150, alone)

    def test_a_limit_from_the_login_node_is_not_the_job_s(self):
        run = f"srun --mpi=pmix -N1 -n4 '{SCENARIOS}' budget"
        script = f"{run}; ulimit -m 400000; {run}; srun bash -c 'ulimit -m'"
        slurm = [SOURCE / "scripts/with-slurm", "--no-memory"]
        free, limited, passed_on = self.call(*slurm, "bash", "-c", script, env={"FARO_IN_NAMESPACE": ""}).stdout.split()
        self.assertEqual((limited, passed_on), (free, "400000"))

    def test_the_requeue_survives_ranks_that_end_at_different_times(self):
        submit = ["sbatch", "--parsable", "--output=log", SOURCE / "slurm/requeue.sbatch"]
        job = self.call(*submit, SCENARIOS, "slow_last_rank_stops").stdout.strip()
        self.addCleanup(self.call, "scancel", job)
        wait_until(lambda: self.field(job, "Restarts") != "0" or self.field(job, "JobState") == "FAILED", pause=0.2)
        self.assertNotEqual(self.field(job, "Restarts"), "0", (self.folder / "log").read_text())

    def test_plain_srun_is_told_the_right_command(self):
        errors = self.call("srun", "-n2", SCENARIOS, "layout", succeeds=False).stderr
        self.assertEqual(errors.count(f"Start it with: srun --mpi=pmix {SCENARIOS}"), 1, errors)

    def test_a_bare_program_in_an_allocation_is_told_the_right_command(self):
        log = self.batch("-n4", "--wrap", f"'{SCENARIOS}' layout; mpirun -n 1 '{SCENARIOS}' layout")
        self.assertEqual(log.count("one rank, although the allocation has 4 tasks. Start it with: srun --mpi=pmix"), 1)

    def test_a_warned_job_requeues_itself_and_finishes(self):
        program = [BUILD / "tests/restartable", 12, 100]
        submit = ["sbatch", "--parsable", "--output=log", "--error=errors", SOURCE / "slurm/requeue.sbatch"]
        job = self.call(*submit, *program).stdout.strip()

        field = functools.partial(self.field, job)

        wait_until(lambda: list(self.folder.glob("checkpoints/ranks-*/[0-9]*")))
        self.call("scancel", "--signal=USR1", job)
        wait_until(lambda: field("JobState") == "PENDING", pause=0.2)
        time.sleep(1.5)  # Slurm refuses to launch a job in the second in which it revoked its last credential
        self.call("scontrol", "update", f"JobId={job}", "StartTime=now")
        wait_until(lambda: field("JobState") in ("COMPLETED", "FAILED"), pause=0.2)

        errors = (self.folder / "errors").read_text()
        self.assertEqual((field("JobState"), field("Restarts")), ("COMPLETED", "1"), errors)
        self.assertRegex(
            errors, r'(?s)stopped by a warning signal after round (\d+).*"ranks" is restored after round \1'
        )
        expected = np.loadtxt(self.call(program[0], 12, 0).stdout.splitlines())
        np.testing.assert_allclose(np.loadtxt(self.folder / "log"), expected, rtol=1e-9)
