"""Jobs that are killed, warned or run twice at once give the result of one that was left alone."""

import random
import shutil
import signal
import time

import numpy as np
from support import BUILD, ProgramTest, kill_all, ranks_of, wait_until

PROGRAM = "tests/restartable"
ENV = {"FARO_PARALLELISM": "5", "FARO_CHECKPOINT_DIR": "kept", "FARO_RESUME": "1"}


class RestartTest(ProgramTest):
    def assert_undisturbed(self, output, rounds):
        if not hasattr(self, "expected"):
            self.expected = np.loadtxt(self.mpirun(2, PROGRAM, rounds, 0).stdout.splitlines())
        np.testing.assert_allclose(np.loadtxt(output.splitlines()), self.expected, rtol=1e-9)

    def stored(self, pattern):
        try:
            return list(self.folder.glob(f"kept/{pattern}"))
        except FileNotFoundError:  # the job has just removed a folder
            return []

    def test_fifty_kills_at_random_moments(self):
        generator = random.Random(1)
        kills = torn = 0
        while kills < 50:
            count, aims_at_a_write, delay = generator.randint(1, 4), generator.random() < 0.4, generator.uniform(0, 0.3)
            earlier = set(self.stored("*/.partial-*"))
            with open(self.folder / "output", "w") as output:
                job = self.start("mpirun", "-n", count, BUILD / PROGRAM, 8, 0, env=ENV, stdout=output)
            wait_until(lambda: job.poll() is not None or len(ranks_of(job.pid, PROGRAM)) == count)
            ranks = ranks_of(job.pid, PROGRAM)
            if aims_at_a_write:
                wait_until(lambda: job.poll() is not None or set(self.stored("*/.partial-*")) - earlier, pause=0)
            else:
                time.sleep(delay)
            kill_all(ranks)
            errors = job.communicate(timeout=60)[1]
            self.assertNotIn("faro: error", errors)
            self.assertNotIn("computed again", errors)
            if job.returncode == 0:
                self.assert_undisturbed((self.folder / "output").read_text(), 8)
                self.assertEqual(self.stored("*/.partial-*"), [])
                shutil.rmtree(self.folder / "kept")
            else:
                kills += 1
                torn += bool(set(self.stored("*/.partial-*")) - earlier)
        self.assert_undisturbed(self.mpirun(3, PROGRAM, 8, 0, env=ENV).stdout, 8)
        self.assertGreater(torn, 0, "no kill came during a write")
        self.assertEqual(len(self.stored("*/*/manifest")), 3)

    def test_a_warning_ends_the_job_with_the_status_for_a_requeue(self):
        job = self.start("mpirun", "-n", 2, BUILD / PROGRAM, 20, 50, env=ENV)
        wait_until(lambda: self.stored("ranks-*/[0-9]*"))
        job.send_signal(signal.SIGUSR1)
        self.assertIn("faro: stopped by a warning signal after round", job.communicate(timeout=60)[1])
        self.assertEqual(job.returncode, 75)
        result = self.mpirun(3, PROGRAM, 20, 50, env=ENV)
        self.assertIn('"ranks" is restored after round', result.stderr)
        self.assert_undisturbed(result.stdout, 20)

    def test_jobs_that_share_a_folder_leave_each_other_alone(self):
        pauses = 0, 0, 0, 1
        settings = [ENV | {"FARO_RESUME": resume} for resume in ("1", "1", "", "")]
        starts = zip(pauses, settings)
        for job in [self.start("mpirun", "-n", 2, BUILD / PROGRAM, 15, pause, env=env) for pause, env in starts]:
            output, errors = job.communicate(timeout=120)
            self.assertEqual(job.returncode, 0, errors)
            self.assertNotIn("damaged", errors)
            self.assert_undisturbed(output, 15)
        for pause in pauses:
            self.assertEqual(self.mpirun(1, PROGRAM, 15, pause, env=ENV).stderr.count("is restored"), 3)

    def test_the_program_its_arguments_and_its_parallelism_count(self):
        self.mpirun(2, PROGRAM, 2, 0, env=ENV)
        self.assertIn("the program's arguments have changed", self.mpirun(2, PROGRAM, 3, 0, env=ENV).stderr)
        other = ENV | {"FARO_PARALLELISM": "3"}
        self.assertIn("FARO_PARALLELISM has changed", self.mpirun(2, PROGRAM, 2, 0, env=other).stderr)
        copy = shutil.copy(BUILD / PROGRAM, self.folder / "copy")
        self.assertNotIn("computed again", self.call(copy, 2, 0, env=ENV).stderr)
        with open(copy, "ab") as file:
            file.write(b"x")
        self.assertIn("the program has changed", self.call(copy, 2, 0, env=ENV).stderr)
