"""`delete` and `evict`, through stores, bundles, a server and a folder."""

import json
import time

from serving import ServerTest
from traces import Secret


class ErasingTest(ServerTest):
    def put(self, store, path, secret, document="page"):
        self.aunar("import", store, "-", "--at", path, "--typed", "--doc", document, stdin=secret.json)

    def notes(self, *words):
        done = self.attempt(*words)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stderr.decode()


class Delete(ErasingTest):
    def spread_and_delete(self, exchange, size=2000):
        """Two stores share a page beside another. One deletes it while the other edits it."""
        shared, late, kept = Secret(1, size), Secret(2), Secret(3)
        for store in ["a.db", "b.db"]:
            self.aunar("history", self.init(store), "--keep", "forever")
        self.put("a.db", "/v", shared)
        self.put("a.db", "/v", kept, "kept")
        for store in ["a.db", "b.db"]:
            exchange(store)
        self.aunar("checkpoint", "b.db", "before", "--doc", "page")
        self.assertLessEqual({"a.db", "b.db"}, shared.found_in(self.folder))
        self.put("b.db", "/late", late)
        had = self.get("b.db", "--doc", "page")
        self.aunar("delete", "a.db", "--doc", "page")
        self.assertNotIn("a.db", shared.found_in(self.folder))

        notes = "".join(exchange(store) for store in ["a.db", "b.db", "a.db"]).splitlines()
        self.assertEqual(
            notes[0], "warning: 'page' was deleted elsewhere, and with it edits that were made in b.db. It had:"
        )
        self.assertEqual([json.loads(line) for line in notes[1:]], [had])
        self.assertEqual(shared.found_in(self.folder) | late.found_in(self.folder), set())
        self.assertEqual(len({self.info(store, "--doc", "page")["digest"] for store in ["a.db", "b.db"]}), 1)
        for store in ["a.db", "b.db"]:
            self.assertEqual(self.get(store, "/v/text", "--doc", "kept"), kept.word * 50)
            self.aunar("verify", store)

    def test_between_stores(self):
        self.init("hub.db")
        self.spread_and_delete(lambda store: self.notes("sync", store, "hub.db", "--verify"))

    def test_by_bundles(self):
        def exchange(store):
            other = "b.db" if store == "a.db" else "a.db"
            self.aunar("bundle", store, "--since", other, "-o", "changes.bundle")
            return self.notes("merge", other, "changes.bundle")

        self.spread_and_delete(exchange)

    def test_through_a_server(self, size=2000):
        self.aunar("history", self.init("server.db"), "--keep", "forever")
        server = self.serve()
        self.spread_and_delete(lambda store: self.notes("sync", store, server.url, "--verify"), size)

    def test_of_a_large_document_through_a_server(self):
        self.test_through_a_server(300_000)

    def test_through_a_folder_with_its_grace_wait(self):
        (self.folder / "shared").mkdir()
        self.spread_and_delete(lambda store: self.notes("sync", store, "shared"))
        self.aunar("sync", self.init("new.db"), "shared")
        self.assertEqual(self.get("new.db", "/v/text", "--doc", "kept"), Secret(3).word * 50)

    def test_a_watcher_is_shown_what_it_had_and_a_servers_log_is_not(self):
        server = self.serve()
        for store in ["server.db", self.init("watcher.db"), self.init("deleter.db")]:
            self.aunar("set", store, f"/{store}", "private")
        watcher = self.start("sync", "watcher.db", server.url, "--watch")
        self.converge("watcher.db", "server.db")
        self.aunar("delete", "deleter.db", "--doc", "main")
        self.sync("deleter.db", server.url)
        self.converge("watcher.db", "server.db", "deleter.db")
        self.assertIn('It had:\n{"server.db":"private","watcher.db":"private"}\n', self.stop(watcher))
        log = self.stop(server)
        self.assertIn("'main' was deleted elsewhere", log)
        self.assertNotIn("private", log)

    def test_reads_and_edits_say_so(self):
        self.aunar("delete", self.init("a.db", {"t": "x"}), "--doc", "main")
        for words in ["get", "get /t", "blame", "log", "set /n 1", "incr /n", "checkpoint label"]:
            self.refused(3, "has been deleted for good", words.split()[0], "a.db", *words.split()[1:])
        self.refused(3, "has been deleted for good", "import", "a.db", "-", stdin='{"n":1}')
        self.refused(3, 'no document "other"', "delete", "a.db", "--doc", "other")
        self.refused(2, "--doc", "delete", "a.db")

    def test_a_tracked_file_is_left_alone_and_the_store_forgets_it(self):
        secret = Secret(1)
        self.aunar("track", self.init("a.db"), self.write("page.json", {"text": secret.word}))
        self.aunar("delete", "a.db", "--doc", "main")
        self.assertEqual(secret.found_in(self.folder), {"page.json"})
        self.refused(3, "page.json was left as it is.*deleted for good", "track", "a.db", "page.json")

    def test_pages_that_a_kill_has_left_past_the_end_of_the_file_are_cleared(self):
        secret = Secret(1, 8192)
        self.init("a.db", {"n": 1})
        self.write("a.db", (self.folder / "a.db").read_bytes() + secret.raw)
        size = (self.folder / "a.db").stat().st_size
        self.aunar("delete", "a.db", "--doc", "main")
        self.assertEqual((self.folder / "a.db").stat().st_size, size, "SQLite itself has cut them off")
        self.assertEqual(secret.found_in(self.folder), set())
        self.aunar("verify", "a.db")

    def test_a_kill_leaves_it_whole_or_deleted(self):
        secret = Secret(1, 200_000)
        self.put(self.init("a.db"), "/v", secret)
        whole, digest = (self.folder / "a.db").read_bytes(), self.info("a.db", "--doc", "page")["digest"]
        for pause in range(0, 60, 4):
            self.write("a.db", whole)
            process = self.start("delete", "a.db", "--doc", "page")
            time.sleep(pause / 1000)
            process.kill()
            process.wait()
            self.aunar("set", "a.db", "/n", 1)
            self.aunar("verify", "a.db")
            if self.info("a.db", "--doc", "page")["digest"] != digest:
                self.refused(3, "deleted", "get", "a.db", "--doc", "page")
                self.assertEqual(secret.found_in(self.folder), set())


class Evict(ErasingTest):
    def test_it_names_unsent_changes_and_the_remedy(self):
        self.init("a.db", {"n": 1})
        self.refused(4, r'"main": sync first, or force .*--force', "evict", "a.db", "--prefix", "")
        self.refused(2, "--doc or --prefix", "evict", "a.db")
        self.assertEqual(self.aunar("evict", "a.db", "--doc", "main", "--force"), "1 document evicted\n")

    def test_force_throws_away_a_change_that_the_server_refuses(self):
        self.init("server.db", {"n": 1})
        server = self.serve("server.db", "--tokens", self.write("tokens", "reader-token-0123456789 read\n"))
        self.env["AUNAR_TOKEN"] = "reader-token-0123456789"
        self.sync(self.init("a.db"), server.url)
        self.aunar("set", "a.db", "/n", 2)
        self.aunar("set", "a.db", "/n", 2, "--doc", "own")
        self.fails("read-only", "sync", "a.db", server.url)
        self.aunar("evict", "a.db", "--prefix", "", "--force")
        self.sync("a.db", server.url)
        self.assert_reads("a.db", {"n": 1})

    def comes_back_on_a_running_link(self, target):
        self.init("a.db")
        self.start("sync", "a.db", target, "--watch")
        for count in range(1, 4):
            self.aunar("incr", "a.db", "/n")
            self.eventually(lambda: self.attempt("evict", "a.db", "--doc", "main").returncode == 0)
            self.eventually(lambda count=count: self.get("a.db") == {"n": count})

    def test_it_comes_back_from_a_server_on_a_running_link(self):
        self.comes_back_on_a_running_link(self.serve().url)

    def test_it_comes_back_from_a_folder_on_a_running_link(self):
        (self.folder / "shared").mkdir()
        self.comes_back_on_a_running_link("shared")

    def test_it_comes_back_from_a_store_on_a_running_link(self):
        self.comes_back_on_a_running_link(self.init("b.db"))

    def test_a_tracked_file_waits_for_its_document(self):
        self.aunar("track", self.init("a.db"), self.write("page.json", {"list": [1]}))
        self.aunar("sync", "a.db", self.init("b.db"))
        self.aunar("evict", "a.db", "--doc", "main")
        self.write("page.json", {"list": [1, 2]})
        self.refused(3, "page.json was left as it is.*evicted", "track", "a.db", "page.json")
        self.aunar("sync", "a.db", "b.db")
        self.aunar("track", "a.db", "page.json")
        self.assert_reads("a.db", {"list": [1, 2]})
