"""Many runs, and several processes at once."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor

from support import CliTest


class Writers(CliTest):
    def test_a_thousand_runs_add_one_writer(self):
        self.init("a.db")
        for _ in range(1000):
            self.aunar("incr", "a.db", "/runs")
        self.assert_reads("a.db", {"runs": 1000})
        self.assertEqual(self.info("a.db")["writers"], 1)

    def test_processes_that_write_at_once_lose_nothing(self):
        def work(worker):
            for step in range(10):
                operations = [
                    {"op": "incr", "path": "/n", "value": 1},
                    {"op": "add", "path": "/log/-", "value": [worker, step]},
                ]
                self.aunar("patch", "a.db", "-", stdin=json.dumps(operations))
                seen = self.get("a.db")
                self.assertEqual(seen["n"], len(seen["log"]))

        self.init("a.db", {"log": []})
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(work, range(8)))
        self.assertEqual(
            sorted(self.get("a.db", "/log")), [[worker, step] for worker in range(8) for step in range(10)]
        )
        self.assert_reads("a.db", 80, "/n")
        self.aunar("verify", "a.db")

    def test_stores_that_sync_each_other_at_once_do_not_deadlock(self):
        def work(store, other):
            for _ in range(10):
                self.aunar("incr", store, "/n")
                self.aunar("sync", store, other)

        stores = [self.init("a.db"), self.init("b.db")]
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(work, stores, reversed(stores)))
        self.assertEqual([self.get(store, "/n") for store in stores], [20, 20])


class Watch(CliTest):
    def watch(self, *words):
        process = self.start("watch", *words)
        self.assertIn("watching", process.err.next())
        return process

    def stop(self, process):
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(60), 0)
        return process.out.rest()

    def test_its_lines_patch_a_mirror_into_the_document(self):
        self.init("mirror.db")
        watcher = self.watch(self.init("a.db"))
        self.aunar("set", self.init("b.db"), "/color", "blue")
        for command, *rest in [
            ["set", "/color", "red"],
            ["set", "/todo", '["a",{"b":1},"c"]'],
            ["insert", "/todo/1", "x"],
            ["move", "/todo/0", 3],
            ["set", "/todo/1/b", "2"],
            ["set", "/todo/0", "y"],
            ["remove", "/todo/2"],
            ["splice", "/a~1note", 0, 0, "a😀\nb"],
            ["splice", "/a~1note", 2, 1, "ñ"],
            ["incr", "/n", 5],
            ["incr", "/n", -1],
            ["add", "/tags", "z"],
            ["add", "/tags", "a"],
            ["discard", "/tags", "z"],
            ["set", "/blob", '{"$bytes":"AP8="}', "--typed"],
            ["merge", "b.db"],
            ["resolve", "/color", "--keep", 0],
            ["set", "", "[1]"],
        ]:
            self.aunar(command, "a.db", *rest)
            lines = ""
            while not lines or self.attempt("patch", "mirror.db", "-", stdin=lines + self.equality_check()).returncode:
                lines += watcher.out.next() or self.fail(f"{command}: {watcher.err.rest()}")
        self.assertEqual(self.stop(watcher), "")
        self.assertEqual(watcher.err.rest(), "conflict at /color\nconflict settled at /color\n")

    def equality_check(self):
        return json.dumps({"op": "test", "path": "", "value": self.get("a.db")})

    def test_a_path_and_a_document_narrow_it(self):
        watcher = self.watch(self.init("a.db", {"in": {}}, "--doc", "d"), "/in", "--doc", "d")
        self.aunar("set", "a.db", "/in/x", "1")
        self.aunar("set", "a.db", "/out", "2", "--doc", "d")
        self.aunar("set", "a.db", "/in/x", "3", "--doc", "d")
        self.assertEqual(self.stop(watcher), '{"op":"add","path":"/in/x","value":3}\n')

    def test_sync_keeps_two_stores_together_until_stopped(self):
        syncer = self.start("sync", self.init("a.db"), self.init("b.db"), "--watch")
        self.assertIn("sent", syncer.out.next())
        self.aunar("set", "a.db", "/x", "1")
        self.eventually(lambda: self.get("b.db") == {"x": 1})
        self.aunar("remove", "b.db", "/x")
        self.eventually(lambda: self.get("a.db") == {})
        self.stop(syncer)
