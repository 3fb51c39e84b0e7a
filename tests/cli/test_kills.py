"""`kill -9` at random moments of each command that writes."""

import json
import os
import random
import signal
import sys
import time
from collections import Counter

from serving import ServerTest

KILLS = 1002 if "AUNAR_SOAK" in os.environ else 30


def record(stamp):
    noise = random.Random(stamp)
    return {f"row{n}": [stamp, noise.randbytes(40).hex()] for n in range(noise.randrange(1, 300))}


class Kills(ServerTest):
    """a.db is the store whose commands are killed. Each change replaces a record in which every row has one stamp."""

    def setUp(self):
        super().setUp()
        self.random = random.Random(1)
        self.stamp = self.increments = 0
        self.held = {"own": 0, "theirs": 0}
        self.kills, self.mid_commit = Counter(), 0
        for store in "a.db", "b.db", "witness.db":
            self.init(store, {"own": record(0), "theirs": record(0)})
        self.aunar("set", "b.db", "/theirs", 0, "--doc", "second")
        self.aunar("sync", "a.db", "b.db")

    def next_record(self):
        self.stamp += 1
        return json.dumps(record(self.stamp))

    def stamps(self, store):
        document = self.get(store)
        stamps = {key: document[key]["row0"][0] for key in self.held}
        for key, stamp in stamps.items():
            self.assertEqual(document[key], record(stamp), "a transaction is half there")
        return stamps

    def change_peer(self):
        self.aunar("set", "b.db", "/theirs", self.next_record())
        self.aunar("set", "b.db", "/theirs", self.stamp, "--doc", "second")

    def launch(self, command):
        """The process to kill, the one whose exit code acknowledges the change, and the record that it changes."""
        if command == "set":
            words, key = ["/own", self.next_record()], "own"
        elif command == "import":
            words, key = [self.write("record.json", self.next_record()), "--at", "/own"], "own"
        elif command == "compact":
            words, key = [], None
        else:
            self.change_peer()
            words, key = ["b.db"], "theirs"
        if command == "serve":
            server = self.serve("a.db")
            return server, self.start("sync", "b.db", server.url), key
        process = self.start(command, "a.db", *words)
        return process, process, key

    def play(self, command, delay):
        """Kills the command after `delay`, if there is one, and checks the stores. Returns how long it ran."""
        victim, client, key = self.launch(command)
        start = time.monotonic()
        client.wait() if delay is None else time.sleep(delay)
        took, working = time.monotonic() - start, client.poll() is None
        victim.kill()
        acknowledged = client.wait() == 0
        if victim.wait() == -signal.SIGKILL and working:
            self.kills[command] += 1
            self.mid_commit += any(self.folder.glob("*-journal"))
        else:
            self.assertTrue(acknowledged, client.err.rest())

        for store in "a.db", "b.db":
            self.aunar("verify", store)
        after = self.held | ({key: self.stamp} if key else {})
        now = self.stamps("a.db")
        self.assertIn(now, [after] if acknowledged else [self.held, after], command)
        if command == "merge" and now != self.held:
            self.assert_reads("a.db", now["theirs"], "/theirs", "--doc", "second")
        self.held = now

        # A dot that is used again is one that the witness has, so it would miss this increment or refuse it.
        self.aunar("incr", "a.db", "/count")
        self.increments += 1
        self.aunar("merge", "witness.db", "a.db")
        return took

    def test_nothing_acknowledged_is_lost_nothing_is_half_there_and_no_dot_is_used_twice(self):
        commands = ["set", "import", "merge", "compact", "sync", "serve"]
        usual = {command: self.play(command, None) for command in commands}
        for goal in range(1, KILLS // len(commands) + 1):
            for command in commands:
                while self.kills[command] < goal:
                    # A run that ends first narrows the range, and a kill widens it, so kills reach to the very end.
                    self.play(command, self.random.uniform(0, usual[command]))
                    usual[command] *= 1.02 if self.kills[command] == goal else 0.9
        self.assert_reads("witness.db", self.increments, "/count")
        self.assertEqual(self.info("witness.db")["digest"], self.info("a.db")["digest"])
        self.aunar("sync", "a.db", "b.db", "--verify")
        print(f"{self.kills.total()} kills, of which {self.mid_commit} left a journal", file=sys.stderr)
