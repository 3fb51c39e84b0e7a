"""Real clients and servers, on real sockets, through crashes, restores and cut connections."""

import base64
import itertools
import random
import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

from serving import ServerTest
from wire import cutting_proxy


def noise(size, seed=1):
    return base64.b64encode(random.Random(seed).randbytes(size)).decode()


class LiveSync(ServerTest):
    def test_two_clients_meet_in_a_conflict_and_then_have_nothing_to_do(self):
        server = self.serve()
        for store, color in ("a.db", "red"), ("b.db", "blue"):
            self.aunar("set", self.init(store, {"bulk": noise(50_000)}), "/color", color)
            self.sync(store, server.url)
        self.assertEqual(self.sync("a.db", server.url)["conflicts"], 1)
        self.assert_reads("a.db", {"$conflict": ["blue", "red"]}, "/color")
        idle = self.sync("a.db", server.url)
        self.assertLess(idle["sent_bytes"] + idle["received_bytes"], 300)

    def test_no_acknowledged_edit_is_lost_when_the_server_is_killed(self):
        server = self.serve()
        stores = [self.init(f"client{n}.db") for n in range(3)]
        for store in stores:
            self.start("sync", store, server.url, "--watch")
        made, acknowledged, done = [], [], threading.Event()

        def edit(store):
            for turn in itertools.takewhile(lambda _: not done.is_set(), itertools.count()):
                self.aunar("set", store, f"/{store}{turn}", turn)
                made.append(f"{store}{turn}")
                if self.attempt("sync", store, server.url).returncode == 0:
                    acknowledged.append(f"{store}{turn}")

        with ThreadPoolExecutor(3) as pool:
            editors = [pool.submit(edit, store) for store in stores]
            try:
                for _ in range(3):
                    goal = len(acknowledged) + 9
                    self.eventually(lambda goal=goal: len(acknowledged) >= goal)
                    server.kill()
                    server.wait()
                    # Before any client could send it again.
                    self.assertLessEqual(set(acknowledged), set(self.get("server.db")))
                    server = self.serve(port=server.port)
            finally:
                done.set()
        for editor in editors:
            editor.result()
        self.converge("server.db", *stores)
        self.assertEqual(set(self.get(stores[0])), set(made))

    def test_a_restored_client_gets_back_its_own_writes(self):
        server = self.serve()
        self.aunar("set", self.init("a.db"), "/old", 1)
        self.sync("a.db", server.url)
        shutil.copy(self.folder / "a.db", self.folder / "backup")
        self.aunar("set", "a.db", "/lost", 2)
        self.aunar("remove", "a.db", "/old")
        self.sync("a.db", server.url)
        shutil.copy(self.folder / "backup", self.folder / "a.db")
        self.aunar("set", "a.db", "/after", 3)
        self.sync("a.db", server.url)
        for store in "a.db", "server.db":
            self.assert_reads(store, {"lost": 2, "after": 3})

    def test_a_restored_server_gets_back_its_own_writes_even_while_it_runs(self):
        for while_running in False, True:
            home, client = self.init(f"server{while_running}.db"), self.init(f"client{while_running}.db")
            server = self.serve(home)
            self.aunar("set", home, "/old", 1)
            shutil.copy(self.folder / home, self.folder / "backup")
            self.aunar("set", home, "/its_own", 2)
            self.aunar("set", client, "/the_clients", 3)
            self.sync(client, server.url)
            if while_running:
                self.start("sync", client, server.url, "--watch").out.next()
                with open(self.folder / home, "r+b") as file:
                    file.write((self.folder / "backup").read_bytes())
            else:
                self.stop(server)
                shutil.copy(self.folder / "backup", self.folder / home)
                self.sync(client, self.serve(home).url)
            self.converge(home, client)
            self.assert_reads(home, {"old": 1, "its_own": 2, "the_clients": 3})

    def test_a_client_that_was_away_for_longer_than_the_log_catches_up(self):
        server = self.serve(self.init("server.db", {"bulk": noise(100_000), "gone": 1}))
        self.sync(self.init("away.db"), server.url)
        self.aunar("set", "away.db", "/offline", "edit")
        self.aunar("remove", "server.db", "/gone")
        self.aunar("set", "server.db", "/news", 1)
        for store in "server.db", "away.db":
            self.aunar("compact", store)
        cost = self.sync("away.db", server.url)
        self.assertLess(cost["sent_bytes"] + cost["received_bytes"], 2000)
        for store in "server.db", "away.db":
            self.assert_reads(store, {"bulk": noise(100_000), "news": 1, "offline": "edit"})

    def test_a_large_state_gets_through_connections_that_are_all_cut_part_way(self):
        server = self.serve()
        state = {f"k{n}": noise(1_000_000, n) for n in range(8)}
        self.init("a.db", state)
        for store in "a.db", self.init("b.db"):
            with cutting_proxy(server.port, 5_000_000) as proxy:
                self.sync(store, proxy.url)
                self.assertGreaterEqual(proxy.cuts, 1)
        self.assertTrue(self.get("b.db") == state)

    def test_other_processes_edits_go_out_from_watched_and_served_stores_and_through_peers(self):
        hub = self.serve("hub.db")
        edge = self.serve("edge.db", "--peer", hub.url)
        watcher = self.start("sync", self.init("a.db"), edge.url, "--watch")
        self.aunar("set", "a.db", "/from", "client")
        self.aunar("set", "hub.db", "/and", "hub")
        self.converge("a.db", "edge.db", "hub.db")
        self.assert_reads("hub.db", {"from": "client", "and": "hub"})
        self.assertEqual(self.metric(edge, "peers_online"), 1)
        self.assertRegex(watcher.out.next(), "sent .*, received")
        for process in watcher, edge:
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(timeout=30), 0)

    def test_a_watcher_waits_for_its_server_and_moves_to_the_next_in_its_list(self):
        first, second = self.serve("first.db"), self.serve("second.db")
        watcher = self.start("sync", self.init("a.db", {"a": 1}), f"{first.url},{second.url}", "--watch")
        self.converge("a.db", "first.db")
        self.stop(first)
        self.converge("a.db", "second.db")
        self.assertIn("the server is stopping; trying again", self.stop(watcher))

    def test_an_idle_document_leaves_memory_while_its_client_stays(self):
        server = self.serve("server.db", "--idle", 2)
        self.start("sync", self.init("a.db", {"a": 1}), server.url, "--watch")
        for loaded in 1, 0:
            self.eventually(lambda loaded=loaded: self.metric(server, "documents_loaded") == loaded)
        self.aunar("set", "a.db", "/b", 2)
        self.converge("a.db", "server.db")

    def test_only_the_chosen_documents_move(self):
        server = self.serve()
        self.init("a.db")
        for name in "team/x", "team/y", "private":
            self.aunar("set", "a.db", "/n", 1, "--doc", name)
        self.sync("a.db", server.url, "--prefix", "team/")
        self.sync(self.init("b.db"), server.url, "--doc", "team/y")
        for store, names in ("server.db", ["team/x", "team/y"]), ("b.db", ["team/y"]):
            self.assertEqual([document["name"] for document in self.info(store)["documents"]], names)
