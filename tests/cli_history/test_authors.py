"""`--author`, `blame`, the sides of conflicts, and the whole of a removed record."""

import json
import re
from datetime import UTC, datetime, timedelta

from support import CliTest

NASTY = "a\x1b[2J\x07\x9b\r\nb\u202e"
MINUTE = r"\d{4}-\d\d-\d\d \d\d:\d\d UTC"


class Authors(CliTest):
    def setUp(self):
        super().setUp()
        self.env.pop("AUNAR_AUTHOR", None)

    def blame(self, *words):
        return json.loads(self.aunar("blame", *words, "--json"))

    def test_every_command_that_edits_carries_the_name(self):
        self.init("a.db", {"old": 1, "list": [1, 2]})
        self.write("in.json", 5)
        self.write("patch.json", [{"op": "add", "path": "/patch", "value": 1}])
        for words in [
            "set /set 1",
            "incr /incr",
            "add /add 1",
            "insert /list/- 3",
            "splice /splice 0 0 hi",
            "import in.json --at /import",
            "patch patch.json",
        ]:
            command, *rest = words.split()
            self.aunar(command, "a.db", *rest, "--author", command)
        self.aunar("track", "a.db", "tracked.json")
        self.write("tracked.json", {**self.get("a.db"), "track": 1})
        self.aunar("track", "a.db", "tracked.json", "--author", "track")
        expected = {f"/{name}": name for name in ["set", "incr", "splice", "import", "patch", "track"]}
        expected |= {"/add/0": "add", "/old": None, "/list/0": None, "/list/1": None, "/list/2": "insert"}
        self.assertEqual({each["path"]: each["author"] for each in self.blame("a.db")}, expected)

    def test_the_flag_wins_over_the_environment(self):
        self.env["AUNAR_AUTHOR"] = "Ana"
        self.aunar("splice", self.init("a.db"), "/t", 0, 0, "añb")
        self.aunar("splice", "a.db", "/t", 2, 0, "ßß", "--author", "Ben")
        self.aunar("splice", "a.db", "/t", 5, 0, "!", "--author", "")
        ranges = self.blame("a.db", "/t")
        self.assertEqual(
            [(each["author"], each["from"], each["to"]) for each in ranges],
            [("Ana", 0, 2), ("Ben", 2, 4), ("Ana", 4, 5), (None, 5, 6)],
        )
        self.assertLess(abs(datetime.now(UTC) - datetime.fromisoformat(ranges[0]["time"])), timedelta(minutes=10))
        self.assertIsNone(ranges[3]["time"])

    def test_a_bad_name_is_refused(self):
        self.init("a.db")
        self.refused(1, "author.*UTF-8", "set", "a.db", "/x", 1, "--author", b"\xff")
        self.refused(1, "limit is 256", "init", "b.db", "--author", "a" * 257)
        self.refused(3, "/nothing", "blame", "a.db", "/nothing")

    def diverge(self, first, second):
        self.aunar("set", self.init("a.db"), "", '{"color":"red","task":{"title":"Paint"}}')
        self.write("b.db", (self.folder / "a.db").read_bytes())
        self.aunar("set", "a.db", "/color", "blue", "--author", first)
        self.aunar("set", "a.db", "/task/done", "true", "--author", first)
        self.aunar("set", "b.db", "/color", "green", "--author", second)
        self.aunar("remove", "b.db", "/task", "--author", second)
        self.aunar("sync", "a.db", "b.db")

    def test_a_conflict_names_its_sides_and_which_are_this_stores(self):
        self.diverge("Ana", "")
        for store, own in [("a.db", [0]), ("b.db", [1])]:
            (color,) = self.conflicts(store, "/color")
            self.assertEqual(color["values"], ["blue", "green"])
            self.assertEqual([side["author"] for side in color["sides"]], ["Ana", None])
            self.assertEqual(color["own"], own)
        self.assertRegex(
            self.aunar("conflicts", "a.db", "/color"),
            rf'\A/color has 2 values\n  0: "blue"   Ana  {MINUTE}  \(this store\)\n  1: "green"\n\Z',
        )

    def test_with_no_author_a_conflict_has_only_the_members_of_1_0(self):
        self.diverge("", "")
        self.assertEqual({tuple(each) for each in self.conflicts("b.db")}, {("kind", "path", "values")})

    def test_a_removed_record_comes_back_whole_from_the_store_that_kept_it(self):
        self.diverge("Ana", "Ben")
        whole = {"title": "Paint", "done": True}
        self.assertEqual(self.conflicts("a.db", "/task")[0]["was"], whole)
        self.assertIn('  was: {"done":true,"title":"Paint"}\n', self.aunar("conflicts", "a.db"))
        self.refused(3, "/task", "resolve", "b.db", "/task", "--restore", "--whole")
        self.refused(2, "--whole goes with --restore", "resolve", "a.db", "/task", "--drop", "--whole")
        self.aunar("resolve", "a.db", "/task", "--restore", "--whole")
        self.aunar("sync", "a.db", "b.db")
        self.assert_reads("b.db", whole, "/task")

    def test_columns_line_up_in_any_script(self):
        self.init("a.db")
        for key, name in {"a": "山田太郎", "b": "Zoe\u0308", "c": "Benjamin"}.items():
            self.aunar("set", "a.db", f"/{key}", 1, "--author", name)
        lines = re.sub(MINUTE, "T", self.aunar("blame", "a.db")).splitlines()
        self.assertEqual(lines, ["山田太郎  T  /a  1", "Zoe\u0308       T  /b  1", "Benjamin  T  /c  1"])

    def test_names_labels_and_values_cannot_steer_a_terminal(self):
        self.diverge(NASTY, "Ben")
        self.aunar("history", "a.db", "--keep", "1d", "--prefix", NASTY)
        self.aunar("history", "a.db", "--keep", "1d")
        self.aunar("checkpoint", "a.db", NASTY)
        self.aunar("splice", "a.db", f"/{NASTY}", 0, 0, NASTY, "--author", NASTY)
        self.aunar("checkpoint", "a.db", "later")
        self.aunar("splice", "a.db", f"/{NASTY}", 1, 2, NASTY)
        self.aunar("mark", "a.db", f"/{NASTY}", 0, 9, NASTY)
        for words in [["conflicts"], ["blame"], ["log"], ["history"], ["diff", NASTY], ["diff", "later"]]:
            with self.subTest(words):
                shown = self.on_terminal(words[0], "a.db", *words[1:])
                self.assertIn("a\\u001b[2J\\u0007\\u009b", shown)
                self.assertRegex(shown, "\x1b\\[[0-9;]+m")
                self.assertNotRegex(re.sub("\x1b\\[[0-9;]+m|\r\x1b\\[K", "", shown), "[\0-\t\v-\x1f\x7f-\x9f\u202e]")
        self.assertEqual(self.blame("a.db", "/color")[0]["author"], NASTY)
