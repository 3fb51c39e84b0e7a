import json

from support import CliTest

EDIT = {"kind": "edit", "replica": 0}


class Simulator(CliTest):
    def listed(self, broken):
        return [
            entry["name"] for entry in json.loads(self.aunar("sim", "--list", "--json")) if entry["broken"] == broken
        ]

    def test_it_lists_sound_and_broken_types(self):
        self.assertGreaterEqual(len(self.listed(False)), 13)
        self.assertEqual(len(self.listed(True)), 15)
        self.assertRegex(self.aunar("sim", "--list"), r"(?s)or-set .*Broken.*lww-no-tie-break")

    def test_sound_types_pass_and_write_nothing(self):
        for name in self.listed(False):
            self.assertIn("passed 20 runs", self.aunar("sim", name, "--runs", 20, "-o", "h.json", "--report", "r.html"))
        self.assertEqual(self.files(), {})

    def test_each_broken_type_leaves_a_short_history_that_fails_again(self):
        for name in self.listed(True):
            with self.subTest(name):
                found = self.attempt("sim", name, "--seed", 123456, "-o", "h.json", "--report", "r.html")
                self.assertEqual(found.returncode, 1)
                self.assertRegex(found.stdout.decode(), r"(?s)breaks a law.*Seed 1234\d\d")
                self.assertLessEqual(len(json.loads((self.folder / "h.json").read_text())["events"]), 8)
                self.assertIn("<svg", (self.folder / "r.html").read_text(encoding="utf-8"))
                again = self.attempt("sim", name, "--replay", "h.json")
                self.assertEqual(again.returncode, 1)
                self.assertEqual(again.stdout.splitlines()[0], found.stdout.splitlines()[0])

    def test_a_history_can_be_piped_and_played_on_the_repaired_type(self):
        history = self.attempt("sim", "lww-no-tie-break", "-o", "-").stdout
        self.assertEqual(self.attempt("sim", "--replay", "-", stdin=history).returncode, 1)
        self.assertIn("passed", self.aunar("sim", "lww-register", "--replay", "-", stdin=history))

    def test_the_shape_of_histories_can_be_set(self):
        for harmless in (["--additions", 100], ["--edits", 0], ["--events", 1]):
            self.aunar("sim", "set-really-deletes", "--runs", 50, *harmless)
        self.aunar("sim", "counter-single-max", "--runs", 50, "--replicas", 1)

    def test_a_history_as_an_editor_saves_it_plays_alike(self):
        history = self.attempt("sim", "mv-not-associative", "-o", "-").stdout
        saved = b"\xef\xbb\xbf" + history.replace(b"\n", b"\r\n\r\n")
        plain, edited = (self.attempt("sim", "--replay", "-", stdin=text) for text in (history, saved))
        self.assertEqual((edited.returncode, edited.stdout), (1, plain.stdout))

    def test_a_malformed_history_is_refused_with_its_cause(self):
        for content, cause in [
            ("", "line 1"),
            ('{"events": [\n{"kind"', "line 2"),
            ("[" * 200_000 + "]" * 200_000, "line 1, column 257"),
            ("[]", "must be an object"),
            ('{"events": [],}', "no trailing comma"),
            ('{"events": []}'.encode("utf-16"), "UTF-16"),
            ({}, 'no "events"'),
            ({"events": [EDIT, {"kind": "explode"}]}, '"kind" in event 2 must be one of edit'),
            ({"events": [{**EDIT, "replica": -1}]}, '"replica" in event 1 must be a whole number'),
            ({"events": [{**EDIT, "choices": [2**64]}]}, "64 bits"),
            ({"events": [{**EDIT, "choices": [-1]}]}, '"choices" in event 1'),
            ({"events": [{**EDIT, "ads": False}]}, 'unknown field "ads"'),
            ({"events": [], "replicas": 10**9}, "1 to 64 replicas"),
            ({"events": [EDIT] * 10_001}, "at most 10000 events"),
        ]:
            with self.subTest(cause):
                self.refused(
                    1, "h.json: .*" + cause, "sim", "or-set", "--replay", self.write("h.json", content), "-o", "o"
                )

    def test_wrong_usage_says_what_to_try(self):
        self.refused(2, "unknown type 'nope'.*--list", "sim", "nope", "-o", "h.json")
        self.refused(2, "name the TYPE", "sim")
        self.refused(2, "--runs must be at least 1", "sim", "max", "--runs", 0)
        self.refused(2, "--edits must be at most 100", "sim", "max", "--edits", 101)
        self.refused(2, "--replay", "sim", "max", "--replay", "h.json", "--seed", 1)
