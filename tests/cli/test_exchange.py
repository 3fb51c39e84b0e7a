"""Summaries, bundles, merge, sync between stores, and upkeep."""

import json
import os
import resource
import signal
import subprocess

from support import AUNAR, CliTest


class Exchange(CliTest):
    def setUp(self):
        super().setUp()
        self.init("a.db")
        self.init("b.db")

    def names(self, store):
        return [entry["name"] for entry in self.info(store)["documents"]]

    def test_bundles_merge_in_whatever_order_they_are_named(self):
        self.aunar("summary", "a.db", "-o", "since")
        for step in range(3):
            self.aunar("insert", "a.db", "/steps/-", step)
            self.aunar("bundle", "a.db", "--since", "since", "-o", f"{step}.bundle")
            self.aunar("summary", "a.db", "-o", "since")
        self.assertEqual(self.aunar("merge", "b.db", "2.bundle", "0.bundle", "1.bundle"), "1 document changed\n")
        self.assert_reads("b.db", {"steps": [0, 1, 2]})
        self.assertEqual(self.aunar("merge", "b.db", "1.bundle"), "nothing new\n")
        self.assertEqual(self.info("a.db")["digest"], self.info("b.db")["digest"])

    def test_they_travel_through_pipes(self):
        self.aunar("set", "a.db", "/x", "1")
        summary = self.attempt("summary", "b.db", "-o", "-").stdout
        self.aunar(
            "merge", "b.db", "-", stdin=self.attempt("bundle", "a.db", "--since", "-", "-o", "-", stdin=summary).stdout
        )
        self.assert_reads("b.db", {"x": 1})

    def test_merge_only_reads_another_store(self):
        self.aunar("set", "a.db", "/x", "1")
        self.aunar("set", "b.db", "/y", "2")
        before = (self.folder / "b.db").read_bytes()
        self.aunar("merge", "a.db", "b.db")
        self.assert_reads("a.db", {"x": 1, "y": 2})
        self.assertEqual((self.folder / "b.db").read_bytes(), before)

    def test_every_document_travels_unless_narrowed(self):
        everything = ["main", "team/a", "team/b"]
        for name in everything:
            self.aunar("set", "a.db", "/x", "1", "--doc", name)
        self.aunar("bundle", "a.db", "-o", "all.bundle")
        cases = [([], everything), (["--doc", "main"], ["main"]), (["--prefix", "team/"], everything[1:])]
        for index, (flags, expected) in enumerate(cases):
            self.aunar("bundle", "a.db", "-o", "some.bundle", *flags)
            ways = [
                ["sync", "a.db", *flags],
                ["merge", "a.db", *flags],
                ["merge", "all.bundle", *flags],
                ["merge", "some.bundle"],
            ]
            for way, (command, *rest) in enumerate(ways):
                store = self.init(f"{index}-{way}.db")
                self.aunar(command, store, *rest)
                self.assertEqual(self.names(store), expected, (command, rest))

    def test_a_name_or_prefix_that_chooses_nothing_is_warned_of(self):
        self.aunar("set", "a.db", "/x", "1")
        for command in ["bundle", "a.db", "-o", "out"], ["sync", "a.db", "b.db"], ["merge", "a.db", "b.db"]:
            for flags, notes in [
                (["--doc", "main"], ""),
                (["--doc", "main", "--doc", "mian"], "warning: a.db has no document 'mian'\n"),
                (["--prefix", "x/"], "warning: a.db has no document whose name starts with 'x/'\n"),
            ]:
                done = self.attempt(*command, *flags)
                self.assertEqual((done.returncode, done.stderr.decode()), (0, notes))

    def test_info_lists_a_peer_once_however_many_selections_it_has_synced(self):
        for flags in [], ["--doc", "main"], ["--prefix", "m"]:
            self.aunar("incr", "a.db", "/n")
            self.aunar("sync", "a.db", "b.db", *flags)
        self.assertEqual([peer["behind"] for peer in self.info("a.db")["peers"]], [0])

    def test_conflicts_in_many_documents_get_ten_hints_and_a_total(self):
        for number in range(12):
            for store in ("a.db", "b.db"):
                self.aunar("set", store, "/by", store, "--doc", f"d{number:02}")
        done = self.attempt("sync", "a.db", "b.db", "--json")
        self.assertEqual(json.loads(done.stdout)["conflicts"], 12)
        self.assertEqual(
            done.stderr.decode().splitlines()[9:],
            [
                "1 conflict is open: see `aunar conflicts a.db --doc d09`",
                "and so in 2 more documents: 12 conflicts in all",
            ],
        )

    def test_sync_counts_each_direction(self):
        self.aunar("set", "a.db", "/x", os.urandom(2000).hex(), "--string")
        first, again = (json.loads(self.aunar("sync", "a.db", "b.db", "--json")) for _ in range(2))
        self.assertGreater(first["sent_bytes"], 2000)
        self.assertLess(max(first["received_bytes"], again["sent_bytes"], again["received_bytes"]), 200)

    def test_inspect_tells_a_state_from_changes_and_from_a_summary(self):
        self.aunar("set", "a.db", "/x", "1")
        self.aunar("summary", "a.db", "-o", "summary")
        self.aunar("set", "a.db", "/y", "2")
        self.aunar("bundle", "a.db", "-o", "whole")
        self.aunar("bundle", "a.db", "--since", "summary", "-o", "changes")
        self.assertRegex(
            self.aunar("inspect", "summary"), r"a summary of 1 document.*\nmain\n  covers \d dots? of writer \w+\n"
        )
        self.assertRegex(
            self.aunar("inspect", "changes"), r"main: changes that follow others(.|\n)*  needs \d dots? of"
        )
        (whole,) = json.loads(self.aunar("inspect", "whole", "--json"))["documents"]
        self.assertEqual((whole["digest"], "base" in whole), (self.info("a.db")["digest"], False))

    def test_compact_leaves_nothing_of_what_was_removed(self):
        self.aunar("set", "a.db", "/kept", "1")
        self.aunar("set", "a.db", "/secret", "hunter2")
        self.assertIn(b"hunter2", (self.folder / "a.db").read_bytes())
        self.aunar("remove", "a.db", "/secret")
        self.aunar("compact", "a.db")
        self.assertNotIn(b"hunter2", (self.folder / "a.db").read_bytes())
        self.assertEqual(self.aunar("verify", "a.db"), "ok\n")
        self.assert_reads("a.db", {"kept": 1})


class OutputFiles(CliTest):
    def test_a_write_that_fails_leaves_the_old_file_and_no_other(self):
        def allow_only_small_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        command = [AUNAR, "bundle", self.init("a.db", os.urandom(4000).hex()), "-o", self.write("backup", "old")]
        before = self.files()
        done = subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, preexec_fn=allow_only_small_files
        )
        self.assertEqual((done.returncode, done.stderr), (1, "error: cannot write backup: File too large\n"))
        self.assertEqual(self.files(), before)

    def test_a_replaced_file_keeps_its_permissions_and_its_links(self):
        (self.folder / self.write("private", "old")).chmod(0o600)
        (self.folder / "link").symlink_to("private")
        self.aunar("bundle", self.init("a.db"), "-o", "link")
        self.assertIn("a bundle", self.aunar("inspect", "private"))
        self.assertEqual((self.folder / "private").stat().st_mode & 0o777, 0o600)

    def test_no_command_overwrites_a_store(self):
        self.init("a.db", {"x": 1})
        self.refused(1, "a.db is a store", "bundle", "a.db", "-o", "a.db")
        self.refused(1, "a.db.*exists", "init", "a.db")

    def test_a_missing_folder_is_named(self):
        self.refused(1, "cannot write absent/out: No such file", "summary", self.init("a.db"), "-o", "absent/out")
