"""`aunar track` among editors that save at any moment, and under kills."""

import json
import os
import random
import signal
import threading
import time

from test_track import TrackTest

SAVES = 3000 if os.environ.get("AUNAR_SOAK") else 300


class Live(TrackTest):
    def valid_value(self, device):
        try:
            return self.value(device)
        except (ValueError, FileNotFoundError):
            return None

    def edit_quickly(self, device):
        """Reads, changes and saves, as a script or an editor that reloads does."""
        dice = random.Random(device)
        for number in range(SAVES):
            value = self.value(device)
            value["log"].append(f"{device}{number}")
            value["keys"][f"{device}{number}"] = number
            value[device] += 1
            time.sleep(dice.choice([0, 0, 0.002, 0.06]))
            if dice.random() < 0.5:
                self.write(f"{device}.json", json.dumps(value, indent=2))
            else:
                os.replace(self.folder / self.write(f"{device}.tmp", value), self.folder / f"{device}.json")

    def test_two_editors_through_a_folder_lose_nothing_and_come_to_rest(self):
        self.pair({"log": [], "keys": {}, "a": 0, "b": 0})
        (self.folder / "shared").mkdir()
        trackers = [self.start("track", f"{device}.db", f"{device}.json", "--watch") for device in "ab"]
        for device in "ab":
            self.start("sync", f"{device}.db", "shared", "--watch")
        editors = [threading.Thread(target=self.edit_quickly, args=[device]) for device in "ab"]
        for editor in editors:
            editor.start()
        for editor in editors:
            editor.join()

        names = sorted(f"{device}{number}" for device in "ab" for number in range(SAVES))
        self.eventually(lambda: self.value("a") == self.value("b") and len(self.value("a")["keys"]) == len(names))
        value = self.value("a")
        self.assertEqual((sorted(value["log"]), sorted(value["keys"])), (names, names))
        self.assertEqual((value["a"], value["b"], self.conflicts("a.db")), (SAVES, SAVES, []))

        def state():
            summaries = [self.attempt("summary", f"{device}.db", "-o", "-").stdout for device in "ab"]
            return summaries, [(self.folder / f"{device}.json").stat().st_mtime_ns for device in "ab"]

        def is_at_rest():
            before = state()
            time.sleep(2)
            return state() == before

        self.eventually(is_at_rest)
        for tracker in trackers:
            tracker.send_signal(signal.SIGINT)
            self.assertEqual(tracker.wait(), 0)

    def test_watching_waits_out_an_invalid_file_and_makes_a_missing_one(self):
        self.pair({"a": 1, "b": 1})
        tracker = self.start("track", "a.db", "a.json", "--watch")
        self.assertIn("tracking a.json", tracker.err.next())
        self.write("a.json", '{"a": 2, "b"')
        self.aunar("set", "a.db", "/b", 2)
        self.assertIn("a.json: line 1, column 13", tracker.err.next())
        self.assertEqual(self.text("a"), '{"a": 2, "b"')
        self.write("a.json", '{"a": 2, "b": 1}')
        self.eventually(lambda: self.value("a") == {"a": 2, "b": 2})
        (self.folder / "a.json").unlink()
        self.eventually(lambda: self.valid_value("a") == {"a": 2, "b": 2})

    def test_a_save_through_a_descriptor_from_before_the_write_is_found(self):
        self.pair({"a": 1, "b": 1})
        self.aunar("set", "a.db", "/b", 2)
        with open(self.folder / "a.json", "r+") as editor:
            tracker = self.start("track", "a.db", "a.json")
            self.eventually(lambda: self.value("a")["b"] == 2)
            tracker.kill()
            tracker.wait()
            editor.write('{"a": 5, "b": 1}')
        self.track("a")
        self.assertEqual(self.value("a"), {"a": 5, "b": 2})

    def test_a_kill_at_any_moment_loses_and_doubles_nothing(self):
        self.init("a.db", {"n": {"$counter": 0}, "log": []}, "--typed")
        self.track("a")
        dice, rounds = random.Random(1), SAVES // 5
        for number in range(rounds):
            self.aunar("insert", "a.db", "/log/0", f"store{number}")
            value = self.value("a")
            self.write("a.json", {"log": [*value["log"], f"file{number}"], "n": value["n"] + 1})
            tracker = self.start("track", "a.db", "a.json")
            time.sleep(dice.random() ** 2 * 0.09)
            tracker.kill()
            tracker.wait()
        self.track("a")
        log = [f"store{number}" for number in reversed(range(rounds))] + [f"file{number}" for number in range(rounds)]
        self.assertEqual((sorted(self.value("a")["log"]), self.value("a")["n"]), (sorted(log), rounds))
        self.assert_reads("a.db", self.value("a"))
