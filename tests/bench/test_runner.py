"""What scripts/bench makes of its figures, which are invented here: no workload runs."""

import contextlib
import io
import re
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "bench/runner"))

from comparison import rows_of  # noqa: E402
from growth import growths  # noqa: E402
from page import write_docs  # noqa: E402
from programs import WORKLOADS, versions  # noqa: E402
from results import Figure, Results, Stop  # noqa: E402

VERSIONS = versions()


def run_of(*figures, scale=1):
    return Results(3, scale, 15, dict(VERSIONS), list(figures))


def beside(workload, measure, **values):
    return [Figure(workload, measure, system.replace("_", "-"), [value] * 3) for system, value in values.items()]


def table_rows(file):
    lines = re.findall(r"(?m)^\|(.*)\|$", file.read_text(encoding="utf-8"))
    return [[cell.replace("*", "").strip() for cell in line.split("|")] for line in lines]


class Docs(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(contextlib.redirect_stderr(io.StringIO()))
        (self.root / "docs").mkdir()
        self.page = Path(shutil.copy(ROOT / "docs/performance.md", self.root / "docs"))
        self.readme = Path(shutil.copy(ROOT / "README.md", self.root))

    def assert_the_readme_has_the_pages_figures(self):
        headlines = [row[1:] for row in table_rows(self.readme) if re.fullmatch(r"[\d.,]+×", row[-1])]
        self.assertTrue(headlines)
        on_the_page = [(row[2], row[3:-1], row[-1].split(", ")[0]) for row in table_rows(self.page) if len(row) > 5]
        for ours, theirs, lead in headlines:
            peers = [peers for figure, peers, its_lead in on_the_page if (figure, its_lead) == (ours, lead)]
            self.assertIn(theirs.split(", ")[0], sum(peers, []), f"{ours} beside {theirs}")

    def test_the_readme_has_the_pages_figures(self):
        self.assert_the_readme_has_the_pages_figures()

    def test_a_run_replaces_every_figure(self):
        results = run_of(
            *beside("fill", "write_seconds", aunar=0.01, yrs=0.07),
            *beside("typing", "automerge-paper/save_seconds", aunar=0.002, yrs=0.004),
            Figure("typing", "automerge-paper/save_seconds", "loro", [0.001]),
            Figure("deleted-places", "text_per_run_bytes", "aunar", [41] * 3, at_most=40),
            *beside("large-file", "import/cpu_seconds", aunar=0.5),
        )
        results.stops = [Stop("fill", "", "automerge", "limit", "passed the limit")]
        results.stops += [Stop(workload, "", "aunar", "skipped", "was skipped") for workload in WORKLOADS]
        write_docs(results, self.root)

        rows = [row for row in table_rows(self.page) if any(re.fullmatch(r"[\d.,]+( \w+|×)", cell) for cell in row[1:])]
        expected = [
            ["automerge-paper", "save", "2 ms", "1 ms†, Loro", "0.5×"],
            ["fill", "write", "10 ms", "70 ms", "limit", "7×"],
            ["automerge-paper", "save", "2 ms", "4 ms", "1 ms†", "0.5×, loro wins"],
            ["deleted-places", "`text_per_run_bytes`", "41 B", "≤ 40 B, missed"],
            ["`import`, into an empty store", "500 ms", "", ""],
        ]
        self.assertEqual(rows, expected)
        self.assertIn("Of all 2 rows, [a peer wins 1]", self.readme.read_text(encoding="utf-8"))
        self.assertIn(">10 ms<", self.page.with_suffix(".svg").read_text(encoding="utf-8"))
        self.assert_the_readme_has_the_pages_figures()

    def test_part_of_a_run_writes_nothing(self):
        with self.assertRaisesRegex(SystemExit, "lacks .*churn"):
            write_docs(run_of(*beside("fill", "write_seconds", aunar=1, yrs=2)), self.root)
        self.assertEqual(self.page.read_bytes(), (ROOT / "docs/performance.md").read_bytes())


class Judging(unittest.TestCase):
    def test_a_lead_is_over_the_best_peer(self):
        results = run_of(
            *beside("fill", "write_seconds", aunar=1, yrs=4.9, loro=9),
            *beside("typing", "seph-blog1/write_seconds", aunar=1, loro=9, diamond_types=0.9),
            *beside("typing", "friendsforever/merge_seconds", aunar=1, yrs=3),
        )
        verdicts = [row.verdict() for row in rows_of(results)]
        self.assertEqual(verdicts, ["lead ≥ 5× MISSED", "lead ≥ 1× MISSED", "lead ≥ 3× met"])

    def test_a_later_run_replaces_a_system_in_a_workload(self):
        results = run_of(*beside("fill", "write_seconds", aunar=1, yrs=2), *beside("fill", "save_seconds", aunar=3))
        results.update(run_of(*beside("fill", "write_seconds", aunar=4)))
        self.assertEqual([(figure.system, figure.value) for figure in results.figures], [("yrs", 2), ("aunar", 4)])

        elsewhere = run_of()
        elsewhere.versions["machine"] = "another"
        self.assertRaises(ValueError, results.update, elsewhere)

    def test_what_grows_more_than_its_job_is_flagged(self):
        factors = {
            ("fill", "write_seconds"): (13, False),
            ("fill", "save_seconds"): (30, True),
            ("fill", "memory_per_key_bytes"): (2, True),
            ("overwrite", "write_seconds"): (10, False),
            ("overwrite", "saved_bytes"): (10, True),
            ("simulator", "histories_per_second"): (0.1, True),
        }
        small = run_of(*(Figure(*key, "aunar", [1]) for key in factors))
        large = run_of(*(Figure(*key, "aunar", [factor]) for key, (factor, _) in factors.items()), scale=10)
        flags = [growth.is_too_much for growth in growths(small, large)]
        self.assertEqual(flags, [flagged for _, flagged in factors.values()])
