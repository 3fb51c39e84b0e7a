"""Release 1.0 knows neither deletions nor evictions, and spoils neither."""

from release import NEW, OLD, MixedTest
from traces import Secret


class Deletion(MixedTest):
    def setUp(self):
        super().setUp()
        self.late = Secret(1)
        self.by(NEW, "init", "new.db", "--from", "-", stdin='{"n":1}')
        self.by(NEW, "init", "far.db")
        self.by(OLD, "init", "old.db")

    def edit_late(self, path):
        self.by(OLD, "set", "old.db", path, self.late.json, "--typed")

    def assert_gone(self):
        """Each store has one state, which either release reads as nothing."""
        with self.release(OLD):
            self.assert_reads("old.db", {})
            digests = {self.info(store)["digest"] for store in ["old.db", "new.db", "far.db"]}
        self.assertEqual(digests, {self.info("far.db")["digest"]})
        self.assertEqual(len({self.attempt("summary", store, "-o", "-").stdout for store in ["old.db", "far.db"]}), 1)
        for store in ["new.db", "far.db"]:
            self.refused(3, "deleted", "get", store)
            self.by(OLD, "verify", store)
        self.assertLessEqual(self.late.found_in(self.folder), {"old.db", "server.db"})

    def relay(self, target):
        def sync_all():
            for program, store in 2 * [(NEW, "new.db"), (OLD, "old.db"), (NEW, "far.db")]:
                self.by(program, "sync", store, target)

        sync_all()
        self.by(NEW, "delete", "new.db", "--doc", "main")
        self.edit_late("/before")
        sync_all()
        self.assert_gone()
        self.edit_late("/after")
        sync_all()
        self.assert_gone()

    def test_through_a_server_of_1_0(self):
        with self.release(OLD):
            server = self.serve()
        self.relay(server.url)
        self.assertEqual(self.by(OLD, "get", "server.db"), "{}\n")

    def test_through_todays_server(self):
        self.relay(self.serve().url)
        self.assertEqual(self.late.found_in(self.folder), {"old.db"})

    def test_through_a_folder(self):
        (self.folder / "shared").mkdir()
        self.relay("shared")

    def test_a_store_that_1_0_has_edited_since_is_cleared_by_the_next_sync(self):
        self.by(NEW, "delete", "new.db", "--doc", "main")
        self.by(OLD, "sync", "old.db", "new.db")
        self.edit_late("/after")
        self.refused(3, "deleted", "get", "old.db")
        self.aunar("verify", "old.db")
        for store in ["new.db", "far.db"]:
            self.aunar("sync", "old.db", store, "--verify")
        self.assert_gone()
        self.assertEqual(self.late.found_in(self.folder), set())

    def test_a_deletion_that_1_0_has_edited_since_is_not_evicted(self):
        self.by(NEW, "delete", "new.db", "--doc", "main")
        self.by(OLD, "set", "new.db", "/after", 1)
        self.assertEqual(self.aunar("evict", "new.db", "--doc", "main", "--force"), "0 documents evicted\n")
        self.refused(3, "deleted", "get", "new.db")


class Eviction(MixedTest):
    def test_a_server_of_1_0_sends_it_again_and_1_0_stays_out_of_the_file(self):
        with self.release(OLD):
            server = self.serve()
        self.init("new.db", {"n": 1})
        for _ in range(2):
            self.sync("new.db", server.url)
        self.aunar("evict", "new.db", "--doc", "main")
        with self.release(OLD):
            self.refused(1, "store format 2", "set", "new.db", "/m", 2)
        self.aunar("set", "new.db", "/m", 2)
        self.sync("new.db", server.url, "--verify")
        self.assert_reads("new.db", {"m": 2, "n": 1})
