"""Release 1.0 relays authors and edits beside them, and keeps out of a file that has history."""

import json

from release import NEW, OLD, MixedTest


class AuthorsAndHistory(MixedTest):
    def setUp(self):
        super().setUp()
        self.by(NEW, "init", "new.db")
        self.by(NEW, "set", "new.db", "/task", '{"title":"Paint","by":"noon"}', "--author", "Ana")
        self.by(NEW, "splice", "new.db", "/note", 0, 0, "red kite", "--author", "Ben")

    def authors(self, store):
        return [(each["path"], each["author"]) for each in json.loads(self.by(NEW, "blame", store, "--json"))]

    def relay_through(self, target):
        self.by(NEW, "sync", "new.db", target)
        self.by(OLD, "init", "old.db")
        self.by(OLD, "sync", "old.db", target)
        self.assertEqual(self.by(OLD, "get", "old.db"), self.by(NEW, "get", "new.db"))
        self.by(OLD, "compact", "old.db")
        self.by(OLD, "bundle", "old.db", "-o", "old.bundle")
        self.by(NEW, "init", "far.db")
        self.by(NEW, "merge", "far.db", "old.bundle")
        self.assertEqual(self.by(NEW, "blame", "far.db", "--json"), self.by(NEW, "blame", "new.db", "--json"))
        self.assertEqual(self.authors("far.db"), [("/note", "Ben"), ("/task/by", "Ana"), ("/task/title", "Ana")])

    def test_authors_pass_through_a_server_and_a_store_of_1_0(self):
        with self.release(OLD):
            server = self.serve()
        self.relay_through(server.url)
        self.fails("", "log", "new.db", "--from", server.url)

    def test_authors_pass_through_a_folder_from_a_store_with_history(self):
        self.by(NEW, "history", "new.db", "--keep", "forever")
        (self.folder / "shared").mkdir()
        self.relay_through("shared")

    def test_edits_by_1_0_in_the_same_file_are_sound_and_have_no_author(self):
        self.by(OLD, "set", "new.db", "/task/by", "night")
        self.by(OLD, "splice", "new.db", "/note", 3, 0, "der")
        self.by(NEW, "set", "new.db", "/done", "true", "--author", "Ana")
        for program in [OLD, NEW]:
            with self.release(program):
                self.aunar("verify", "new.db")
                self.assertEqual(self.conflicts("new.db"), [])
                self.assert_reads(
                    "new.db", {"done": True, "note": "redder kite", "task": {"title": "Paint", "by": "night"}}
                )
        text = [("/note", "Ben"), ("/note", None), ("/note", "Ben")]
        self.assertEqual(self.authors("new.db"), [("/done", "Ana"), *text, ("/task/by", None), ("/task/title", "Ana")])
        self.by(OLD, "set", "new.db", "", '{"all":"new"}')
        self.assertEqual(self.authors("new.db"), [("/all", None)])

    def test_1_0_shares_a_file_that_keeps_a_removed_record(self):
        self.by(OLD, "init", "old.db")
        self.by(OLD, "merge", "old.db", "new.db")
        self.by(OLD, "remove", "old.db", "/task")
        self.by(NEW, "set", "new.db", "/task/done", "true")
        self.by(NEW, "merge", "new.db", "old.db")
        self.by(OLD, "set", "new.db", "/other", 1)
        self.by(OLD, "verify", "new.db")
        self.by(NEW, "resolve", "new.db", "/task", "--restore", "--whole")
        self.assertEqual(
            json.loads(self.by(OLD, "get", "new.db", "/task")), {"title": "Paint", "by": "noon", "done": True}
        )

    def test_1_0_refuses_a_file_only_while_it_has_a_policy_or_a_checkpoint(self):
        self.by(NEW, "history", "new.db", "--keep", "off", "--prefix", "tmp/")
        for start, end in [("history --keep 90d", "history --keep off"), ("checkpoint v1", "checkpoint v1 --remove")]:
            self.by(NEW, start.split()[0], "new.db", *start.split()[1:])
            with self.release(OLD):
                self.refused(1, "has store format 2, which is newer .* upgrade Aunar", "incr", "new.db", "/n")
            self.by(NEW, end.split()[0], "new.db", *end.split()[1:])
            self.by(OLD, "incr", "new.db", "/n")
            self.by(OLD, "verify", "new.db")
        self.assert_reads("new.db", 2, "/n")
