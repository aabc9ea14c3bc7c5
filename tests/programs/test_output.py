"""Output under other jobs, kills and signals, and who may read it afterwards."""

import os
import signal
import time
import unittest

import h5py
from support import BUILD, ProgramTest, wait_until

FARO = BUILD / "bin/faro"
SCENARIOS = BUILD / "tests/scenarios"
ROWS = "id,name\n1,Ann\n2,Bo\n"


class OutputTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("in.csv", ROWS)

    def write(self, name, text=""):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def names(self, pattern="*"):
        return sorted(str(path.relative_to(self.folder)) for path in self.folder.glob(pattern))

    def convert(self, output, *options, **expectations):
        return self.call(FARO, "convert", "in.csv", "-o", output, *options, **expectations)


class JobArrayTest(OutputTest):
    def statuses_of_jobs_that_write(self, outputs, *options):
        jobs = [self.start(FARO, "convert", "in.csv", "-o", output, *options) for output in outputs]
        self.errors = "".join(job.communicate(timeout=120)[1] for job in jobs)
        return sorted(job.returncode for job in jobs)

    def test_jobs_that_add_to_one_file_all_succeed(self):
        for attempt, options in enumerate([[], ["--compress"]] * 2):
            statuses = self.statuses_of_jobs_that_write([f"r{attempt}.h5:/run/{n}" for n in range(8)], *options)
            self.assertEqual(statuses, [0] * 8, self.errors)
            with h5py.File(self.folder / f"r{attempt}.h5") as file:
                self.assertEqual([list(run["name"].asstr()) for run in file["run"].values()], [["Ann", "Bo"]] * 8)
        self.assertEqual(self.call(FARO, "convert", "r0.h5:/run/7").stdout, ROWS)
        self.assertEqual(self.names(".*"), [])

    def test_of_jobs_that_make_the_same_output_only_one_succeeds(self):
        for attempt in range(3):
            for output in f"{attempt}.h5:/run", f"{attempt}.csv", f"folder{attempt}":
                self.assertEqual(self.statuses_of_jobs_that_write([output] * 4), [0, 1, 1, 1], self.errors)

    def test_a_job_keeps_what_another_added_while_it_was_writing(self):
        slow = self.start("mpirun", "-n", 2, SCENARIOS, "save_hdf5_when_told")
        wait_until(lambda: self.names("writing"))
        self.convert("out.h5:/table")
        self.write("go")
        self.assertEqual(slow.wait(60), 0, slow.communicate())
        with h5py.File(self.folder / "out.h5") as file:
            self.assertEqual((list(file["x"]), list(file["table/id"])), ([0, 1, 2], [1, 2]))

    def test_a_job_waits_for_a_lock_on_another_node_until_its_holder_falls_silent(self):
        holder = ".out.h5.faro-lock/0123456789abcdef-1-0"
        self.write(holder)
        job = self.start(FARO, "convert", "in.csv", "-o", "out.h5")
        time.sleep(3)
        (self.folder / holder).touch()
        touched = time.monotonic()
        self.assertEqual(job.wait(120), 0, job.communicate())
        self.assertGreater(time.monotonic() - touched, 29)
        self.assertEqual(self.names(), ["in.csv", "out.h5"])


class FolderTest(OutputTest):
    def test_a_kill_at_any_moment_of_an_overwrite_leaves_the_user_s_files(self):
        self.convert("out")
        for number in range(3000):
            self.write(f"out/plots/{number}.png")
        (self.folder / "out/plots/latest").symlink_to("0.png")
        for delay in 0, 0.002, 0.005, 0.01, 0.02, 0.04:
            before = (self.folder / "out").stat().st_ino
            job = self.start(FARO, "convert", "in.csv", "-o", "out", "--overwrite")
            wait_until(lambda: (self.folder / "out").stat().st_ino != before or job.poll() is not None, pause=0)
            time.sleep(delay)
            job.kill()
            self.assertEqual(job.communicate()[1], "")
            self.assertEqual(len(self.names("out/plots/*")), 3001)
            self.assertEqual(self.call(FARO, "convert", "out").stdout, ROWS)

    def test_a_folder_that_a_kill_left_aside_comes_back(self):
        self.write(".out.faro-old/notes.txt", "mine")
        self.convert("out", "--overwrite")
        self.assertEqual((self.folder / "out/notes.txt").read_text(), "mine")

    def test_other_writers_parts_are_replaced(self):
        spark = "part-00000-3f2a9c1e-5b7d-4e11-9a0c-1d2e3f4a5b6c-c000"
        old = [f"{spark}.csv", f".{spark}.csv.crc", "._SUCCESS.crc", f"k=1/{spark}.snappy.parquet", "k=2/data_0.csv"]
        for name in [*old, "data_0.csv.gz", "data_1.csv.gz", "part-r-00003", "README.md", "_old/jan.csv"]:
            self.write(f"out/{name}", "id,name\n9,Old\n")
        self.convert("out", "--overwrite")
        kept = ["README.md", "_SUCCESS", "_old", "_schema", "part-00000.csv", "part-00001.csv"]
        self.assertEqual(sorted(os.listdir(self.folder / "out")), kept)

    def test_other_data_in_the_folder_is_a_reason_to_refuse(self):
        for number, name in enumerate(
            ["jan.csv", "k=1/feb.TSV.gz", "extra/x.parquet", "part-notes", "data_2023.csv", "data_01.csv"]
        ):
            self.write(f"out{number}/{name}")
            self.assertIn(f"{name} would stay", self.convert(f"out{number}", "--overwrite", succeeds=False).stderr)
            self.assertEqual(self.names(f"out{number}/_*") + self.names(".*"), [])


class AccessTest(OutputTest):
    @unittest.skipUnless(os.getuid() == 0, "giving files away needs root")
    def test_what_is_replaced_keeps_its_group_mode_and_acl(self):
        def access(*paths):
            return [self.call("getfacl", "-n", path).stdout.split("\n", 1)[1] for path in paths]

        outputs = [["out.csv"], ["out.h5"], ["out", "--folders", "name"]]
        for output in outputs:
            self.convert(*output)
        paths = ["out.csv", "out.h5", "out", *self.names("out/**/*")]
        self.call("chown", "7:4242", *paths)
        self.call("chmod", "o-rwx", *paths)
        self.call("setfacl", "-m", "u:99:rX", *paths[1:])
        self.call("setfacl", "-d", "-m", "u:55:rwx", ".")
        paths = [*paths[:3], "out/_schema", "out/name=Ann", "out/name=Ann/part-00000.csv"]
        before = access(*paths)
        self.write("in.csv", ROWS + "3,Cy\n")
        for output in outputs:
            self.convert(*output, "--overwrite")
        self.assertEqual(access(*paths), before)
        self.assertEqual(access(*self.names("out/name=Cy"), *self.names("out/name=Cy/*")), before[-2:])

    def test_a_symbolic_link_is_followed_also_before_its_target_exists(self):
        for name in "out.csv", "out.h5", "out":
            (self.folder / name).symlink_to(f"scratch/{name}")
            for _ in range(2):
                self.convert(name, "--overwrite")
                self.assertTrue((self.folder / name).is_symlink())
                self.assertEqual(self.call(FARO, "convert", f"scratch/{name}").stdout, ROWS)


class EndingTest(OutputTest):
    def test_a_signal_leaves_nothing_staged(self):
        grace = {"OMPI_MCA_odls_base_sigkill_timeout": "1"}
        for scenario in "save_text_when_told", "save_hdf5_when_told":
            for launcher in [], ["mpirun", "-n", 3]:
                for number in signal.SIGINT, signal.SIGTERM:
                    with self.subTest(scenario=scenario, launcher=launcher, signal=number):
                        job = self.start("env", "--default-signal", *launcher, SCENARIOS, scenario, env=grace)
                        wait_until(lambda: self.names("writing"))
                        self.assertEqual(len(self.names(".out*")), 1)
                        job.send_signal(number)
                        job.communicate(timeout=60)
                        self.assertNotEqual(job.returncode, 0)
                        (self.folder / "writing").unlink()
                        self.assertEqual(self.names(), ["in.csv"])

    def test_a_limit_on_the_size_of_files_gives_a_message(self):
        self.write("in.csv", "n\n" + "1234567\n" * 1_500_000)
        for output in "out.csv", "out.h5", "out":
            result = self.call("prlimit", "--fsize=5000000", FARO, "convert", "in.csv", "-o", output, succeeds=False)
            self.assertRegex(result.stderr, "faro: error: .*File too large")
        with open(self.folder / "printed", "w") as printed:
            job = self.start("prlimit", "--fsize=5000000", FARO, "convert", "in.csv", stdout=printed)
        self.assertIn("File too large", job.communicate()[1])
        self.assertEqual(self.names(), ["in.csv", "printed"])

    def save_in_folders(self, fault, **expectations):
        env = {"LD_PRELOAD": str(BUILD / "tests/libfaulty_sync.so"), "SYNC_FAULT": fault}
        query = "SELECT id AS k, id AS v FROM range(300)"
        return self.call(FARO, "sql", query, "-o", "out/", "--folders", "k", "--overwrite", env=env, **expectations)

    def test_files_are_synced_in_turn_if_they_cannot_be_side_by_side(self):
        self.save_in_folders("refused")
        synced = (self.folder / "synced.log").read_text().splitlines()
        written = self.names("out/k=*") + self.names("out/k=*/*")
        self.assertEqual(len(written), 600)
        # They are synced before the folder gets its name.
        self.assertLessEqual(
            {name[name.index("k=") :] for name in written}, {path[path.find("k=") :] for path in synced}
        )

    def test_a_failed_sync_keeps_the_old_output(self):
        self.convert("out/")
        before = self.names("**/*")
        self.assertIn("Input/output error", self.save_in_folders("failed", succeeds=False).stderr)
        self.assertEqual([name for name in self.names("**/*") if name != "synced.log"], before)

    def test_hdf5_opens_where_the_file_system_has_no_locks(self):
        layout = h5py.VirtualLayout((2,), "i8")
        layout[:] = h5py.VirtualSource("part.h5", "id", (2,))
        self.convert("part.h5")
        with h5py.File(self.folder / "whole.h5", "w") as file:
            file.create_virtual_dataset("id", layout)
            file["name"] = h5py.ExternalLink("part.h5", "name")
        for error in "524", "37":  # Cray's DVS, and NFS without its lock daemon
            env = {"LD_PRELOAD": str(BUILD / "tests/libno_locks.so"), "LOCK_ERROR": error}
            self.convert("whole.h5:/more", "--overwrite", env=env)
            self.assertEqual(self.call(FARO, "convert", "whole.h5", env=env).stdout, ROWS)
        with h5py.File(self.folder / "whole.h5", "a"):
            self.assertIn("open for writing", self.call(FARO, "convert", "whole.h5", succeeds=False).stderr)
