"""Runs each example, and checks it against an answer from elsewhere."""

import math
import random
import re

import h5py
import numpy as np
from support import SOURCE, ProgramTest


class ExampleTest(ProgramTest):
    def output(self, name, *arguments, ranks=3):
        return self.mpirun(ranks, f"apps/{name}", *arguments).stdout

    def test_the_tour_prints_what_the_tutorial_shows(self):
        shown = "".join(re.findall(r"```text\n(.*?)```", (SOURCE / "docs/tutorial.md").read_text(), re.DOTALL))
        for ranks in 1, 2, 3, 7:
            frames = self.output("frame_tour", SOURCE / "apps/examples/residents.csv", ranks=ranks)
            self.assertEqual(self.output("tour", ranks=ranks) + frames.replace("\n\n", "\n"), shown)

    def test_the_demo_counts_a_real_text_as_coreutils_does(self):
        self.call("bash", "-c", "zcat /usr/share/dictd/gcide.dict.dz > text")
        self.output("wordcount", "text", "counts")
        ours = "sort counts/part-*"
        theirs = "tr -s '[:space:]' '\\n' < text | grep -a . | sort | uniq -c | sed 's/^ *//' | sort"
        self.call("bash", "-c", f"cmp <({ours}) <({theirs}) && test -s counts/part-00000", env={"LC_ALL": "C"})

    def test_pagerank_matches_a_serial_loop(self):
        generator = random.Random(1)
        links = [(generator.randrange(5, 60), int(50 * generator.random() ** 2)) for _ in range(400)]
        (self.folder / "links").write_text("".join(f"{source} {target}\n" for source, target in links))
        sources = [source for source, _ in links]
        ranks = dict.fromkeys(range(60), 1.0)
        for _ in range(8):
            ranks = {
                page: 0.15 + 0.85 * sum(ranks[a] / sources.count(a) for a, b in links if b == page) for page in ranks
            }
        expected = sorted(((rank, page) for page, rank in ranks.items()), reverse=True)[:10]
        np.testing.assert_allclose(np.loadtxt(self.output("pagerank", "links", 8).splitlines()), expected, atol=1e-6)

    def test_kmeans_finds_the_means_of_separate_clusters(self):
        points = np.random.default_rng(1).normal(size=(1000, 3, 3)) + 30 * np.eye(3)
        with h5py.File(self.folder / "points.h5", "w") as file:
            file["points"] = points.reshape(-1, 3)
        centres = np.loadtxt(self.output("kmeans", "points.h5", "points", 3).splitlines())
        np.testing.assert_allclose(centres, points.mean(axis=0), atol=1e-6)

    def test_the_sweep_matches_the_exact_periods(self):
        rows = np.loadtxt(self.output("sweep").splitlines())
        self.assertEqual((len(rows), list(rows[:, 0])), (10, sorted(rows[:, 0])))
        for degrees, period in rows[:8]:
            a, b = 1.0, math.cos(math.radians(degrees / 2))
            for _ in range(20):
                a, b = (a + b) / 2, math.sqrt(a * b)
            self.assertAlmostEqual(period, 1 / a, delta=0.01)

    def test_terasort_validates_its_result(self):
        self.assertEqual(self.output("terasort", 300_000), "300000 records sorted and validated\n")

    def test_the_simulation_hands_particles_to_their_slabs(self):
        lines = self.output("simulation", ranks=4).splitlines()
        self.assertEqual(lines[0], "step 1: centre 0.125, at most 10000 particles on a rank")
        self.assertEqual(lines[3], "step 4: centre 0.500, at most 2500 particles on a rank")

    def test_the_density_grid_matches_numpy(self):
        snapshots = np.random.default_rng(1).normal(4, 3, size=(3, 5000, 3))
        for step, coordinates in enumerate(snapshots):
            with h5py.File(self.folder / f"snap{step}.h5", "w") as file:
                file.create_dataset("coordinates", data=coordinates).attrs.update(box=8.0, units="Mpc")
        self.output("density", "snap*.h5", 16, "grid.h5")
        counts, _ = np.histogramdd(snapshots.reshape(-1, 3) % 8, bins=16, range=[(0, 8)] * 3)
        with h5py.File(self.folder / "grid.h5") as file:
            np.testing.assert_allclose(file["density"], counts / 3 / 0.5**3)
            self.assertEqual(dict(file["density"].attrs), {"units": "Mpc^-3", "cell_size": 0.5})
