"""How whole jobs start and end: statuses, messages, and what they leave behind."""

import os
import subprocess
import unittest

from support import BUILD, ProgramTest

MIB = 1 << 20
SCENARIOS = "tests/scenarios"
CAN_MOUNT = subprocess.run(["unshare", "-m", "true"], capture_output=True, check=False).returncode == 0


class JobTest(ProgramTest):
    def error_of(self, scenario, **options):
        """The job must fail, and say why exactly once."""
        stderr = self.mpirun(3, SCENARIOS, scenario, succeeds=False, **options).stderr
        messages = [line for line in stderr.splitlines() if "faro: error:" in line]
        self.assertEqual(len(messages), 1, stderr)
        return messages[0]

    def test_a_failure_on_every_rank_is_printed_once(self):
        self.assertRegex(self.error_of("throw_in_map"), r"bad record \(in map at .*scenarios.cpp:\d+, partition")

    def test_an_exception_outside_any_action_ends_the_job(self):
        for scenario in "throw_between_actions", "throw_while_others_wait":
            self.assertIn("bad setup (on rank 2)", self.error_of(scenario))

    def test_an_exception_out_of_a_program_s_own_context_ends_the_job(self):
        self.assertIn("an exception ended the Context on rank 2", self.error_of("throw_out_of_own_context"))

    def test_ranks_that_skip_an_action_are_named(self):
        for scenario, rank in ("action_on_root", 1), ("return_early", 2):
            self.assertRegex(self.error_of(scenario), rf"0 reached count at .*, but rank {rank} reached the end of")

    def test_an_idle_rank_gives_mpi_two_different_buffers(self):
        self.assertEqual(self.mpirun(3, SCENARIOS, "idle_ranks").stdout, "45\n")

    def test_an_error_on_the_context_s_communicator_is_as_fatal_as_on_the_caller_s(self):
        self.assertRegex(self.call(BUILD / SCENARIOS, "bad_mpi_call", succeeds=False).stderr, "(?i)invalid root")

    def test_bad_settings_are_named(self):
        self.assertIn('FARO_MEMORY is "lots"', self.error_of("budget", env={"FARO_MEMORY": "lots"}))
        self.assertIn("give FARO_MEMORY a unit", self.error_of("budget", env={"FARO_MEMORY": "512"}))
        self.assertIn('FARO_PARALLELISM is "-2"', self.error_of("budget", env={"FARO_PARALLELISM": "-2"}))

    def test_a_program_runs_without_mpirun_and_may_finalize_before_its_context_ends(self):
        self.assertEqual(self.call(BUILD / SCENARIOS, "finalize_early").stdout, "45\n")
        self.assertEqual(self.mpirun(3, SCENARIOS, "finalize_early").stdout, "45\n")

    def test_the_budget_follows_the_tightest_limit(self):
        def budget(*wrapper, **env):
            return int(self.call("mpirun", "-n", 2, *wrapper, BUILD / SCENARIOS, "budget", env=env).stdout) / MIB

        self.assertEqual(budget(FARO_MEMORY="1.5G"), 1536)
        self.assertLess(budget(), os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE") / MIB / 2)
        self.assertTrue(200 < budget(SLURM_MEM_PER_NODE="1000") < 400)
        self.assertTrue(200 < budget(SLURM_MEM_PER_CPU="250", SLURM_CPUS_ON_NODE="4") < 400)
        self.assertTrue(200 < budget("prlimit", f"--data={500 * MIB}") < 400)

    def test_a_killed_rank_ends_the_job_and_leaves_no_spill_file(self):
        env = {"FARO_MEMORY": "1M", "FARO_SCRATCH": str(self.folder)}
        self.mpirun(3, SCENARIOS, "killed_spilling", env=env, succeeds=False)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_kill_while_saving_leaves_earlier_output_intact(self):
        def outputs():
            return {file: file.read_bytes() for file in [*(self.folder / "out").iterdir(), self.folder / "out.h5"]}

        self.mpirun(3, SCENARIOS, "save")
        before = outputs()
        for scenario in "killed_saving_text", "killed_saving_hdf5":
            self.mpirun(3, SCENARIOS, scenario, succeeds=False)
        self.assertEqual(outputs(), before)


@unittest.skipUnless(CAN_MOUNT, "these mount a small tmpfs, which needs root")
class SmallDiskTest(ProgramTest):
    def on_tmpfs(self, script, **options):
        (self.folder / "small").mkdir(exist_ok=True)
        prologue = 'mount -t tmpfs -o size=2m none small; job() { mpirun -n 2 "$0" "$1"; }; '
        return self.call("unshare", "-m", "bash", "-ec", prologue + script, BUILD / SCENARIOS, **options)

    def test_a_tmpdir_in_memory_gives_way_to_a_real_disk(self):
        result = self.on_tmpfs('TMPDIR="$PWD/small" FARO_MEMORY=1M "$0" spill')
        self.assertEqual(result.stdout, "499999500000\n")

    def test_an_overlay_is_in_memory_if_its_upper_layer_is(self):
        for layers, warns in ("small", True), ("disk", False):
            mount = f"mount -t overlay -o lowerdir=low,upperdir={layers}/up,workdir={layers}/work none top"
            script = f"mkdir -p low top {layers}/up {layers}/work; {mount} || exit 0; FARO_SCRATCH=top job small_spill"
            result = self.on_tmpfs(script, env={"FARO_MEMORY": "64K"})
            if not result.stdout:
                self.skipTest(f"no overlay can be mounted here: {result.stderr}")
            self.assertEqual("top is in memory" in result.stderr, warns, result.stderr)

    def test_a_full_scratch_disk_is_an_error(self):
        result = self.on_tmpfs("FARO_SCRATCH=small FARO_MEMORY=1M job spill", succeeds=False)
        self.assertRegex(result.stderr, "cannot write a spill file in small .*No space left on device")

    def test_a_full_disk_leaves_an_hdf5_file_intact(self):
        result = self.on_tmpfs("cd small; job save; cp out.h5 ..; ! job save_large; cmp out.h5 ../out.h5; ls -A")
        self.assertEqual(result.stdout.split(), ["out", "out.h5"])
        self.assertRegex(result.stderr, "faro: error: .*No space left on device")
        self.assertNotIn("Segmentation", result.stderr)
