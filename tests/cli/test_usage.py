"""Help, arguments, and how output looks in a pipe and on a terminal."""

import json
import re
import subprocess

from support import AUNAR, ROOT, CliTest

NASTY = "a\x1b[2J\x07\x7f\x9b\rb"


class Usage(CliTest):
    def commands(self):
        names = re.findall(r"^  (\w+) ", self.aunar("--help"), re.MULTILINE)
        self.assertGreaterEqual(len(names), 23)
        return names

    def test_every_command_has_help_with_an_example(self):
        for name in self.commands():
            page = self.aunar(name, "--help")
            self.assertRegex(page, rf"Usage: aunar {name} (.|\n)*Examples?:\n  .*aunar {name} ")
            self.assertEqual(self.aunar("help", name), page)

    def test_the_manual_names_every_command(self):
        manual = (ROOT / "docs/command-line.md").read_text(encoding="utf-8")
        self.assertEqual([name for name in self.commands() if f"`{name} " not in manual], [])

    def test_version(self):
        self.assertRegex(self.aunar("--version"), r"\Aaunar \d+\.\d+\.\d+\n\Z")

    def test_wrong_usage_exits_with_2(self):
        self.init("a.db")
        self.assertEqual(self.attempt().returncode, 2)
        for message, words in {
            "no command 'frob'": ["frob"],
            "VALUE is required": ["set", "a.db", "/x"],
            "-o is required": ["bundle", "a.db"],
            "unknown option --frob": ["get", "a.db", "--frob"],
            "unknown option -x.*put -- before": ["set", "a.db", "/x", "-x"],
            "unexpected argument 'words'": ["set", "a.db", "/x", "two", "words"],
            "one of mark, pick, fail, not 'first'": ["get", "a.db", "--on-conflict", "first"],
            "N must be a whole number, not '1.5'": ["incr", "a.db", "/n", "1.5"],
            "N does not fit in 64 bits": ["incr", "a.db", "/n", "9223372036854775808"],
            "TO must be a whole number, 0 or more": ["move", "a.db", "/l/0", "-1"],
            "say how to settle it": ["resolve", "a.db", "/x"],
            "--keep and --drop cannot go together": ["resolve", "a.db", "/x", "--keep", "0", "--drop"],
            "the same file": ["sync", "a.db", "./a.db"],
            "cannot both be standard input": ["import", "a.db", "-", "--base", "-"],
        }.items():
            with self.subTest(words):
                self.refused(2, message, *words)

    def test_a_value_is_json_if_it_parses_and_else_a_string(self):
        self.init("a.db")
        json_texts = ["-5", "-0.5", "1e3", "true", "null", "[1,2]", "[]", "{}", '"7"', "18446744073709551615"]
        strings = ["", "-", "++", "get", "01234", "1,2", "- milk", "True", "it's", "1e999abc", "9" * 30 + "x", "a=b"]
        for index, text in enumerate(json_texts + strings):
            self.aunar("set", "a.db", f"/{index:02}", text)
        self.assertEqual(repr(list(self.get("a.db").values())), repr([*map(json.loads, json_texts), *strings]))

    def test_a_value_can_be_forced_to_be_a_string_or_follow_two_dashes(self):
        self.init("a.db")
        self.aunar("set", "a.db", "/a", "[1", "--string")
        self.aunar("set", "--string", "a.db", "/b", "1.10")
        self.aunar("set", "a.db", "/c", "--", "--help")
        self.assert_reads("a.db", {"a": "[1", "b": "1.10", "c": "--help"})


class Output(CliTest):
    def test_a_pipe_gets_one_plain_line(self):
        self.init("a.db", {"b": [1, {}], "a": "ñ"})
        self.assertEqual(self.aunar("get", "a.db"), '{"a":"ñ","b":[1,{}]}\n')

    def test_a_terminal_gets_indentation_and_colour(self):
        self.init("a.db", {"b": [1, {}], "a": "ñ"})
        indented = '{\n  "a": "ñ",\n  "b": [\n    1,\n    {}\n  ]\n}\n'
        coloured = self.on_terminal("get", "a.db")
        self.assertIn('\x1b[32m"ñ"\x1b[0m', coloured)
        self.assertTrue(re.sub("\x1b\\[[0-9;]*m", "", coloured).endswith(indented))
        self.assertTrue(self.on_terminal("get", "a.db", NO_COLOR="1").endswith(indented))
        self.assertEqual(self.on_terminal("get", "a.db", TERM="dumb"), indented)

    def test_progress_shows_only_on_a_terminal(self):
        self.init("a.db")
        for terminal in [True, False]:
            subprocess.run(["mkfifo", f"slow{terminal}"], cwd=self.folder, check=True)
            with subprocess.Popen(["sh", "-c", f"(sleep 2; echo 1) > slow{terminal}"], cwd=self.folder):
                if terminal:
                    self.assertRegex(
                        self.on_terminal("import", "a.db", "slowTrue"), r"Reading slowTrue\.\.\. \d+ s\r\x1b\[K"
                    )
                else:
                    self.assertEqual(self.attempt("import", "a.db", "slowFalse").stderr, b"")

    def test_control_characters_never_reach_a_terminal_raw(self):
        for store in ["a.db", "b.db"]:
            self.aunar("set", self.init(store), f"/{NASTY}", store + NASTY, "--doc", NASTY)
        self.aunar("bundle", "b.db", "-o", "b.bundle")
        for words in [
            ["merge", "a.db", "b.bundle"],
            ["get", "a.db", "--doc", NASTY],
            ["get", "a.db", f"/{NASTY}"],
            ["conflicts", "a.db", "--doc", NASTY],
            ["conflicts", "a.db", "--doc", NASTY, "--json"],
            ["info", "a.db"],
            ["inspect", "b.bundle"],
            ["import", "a.db", NASTY],
            [NASTY],
        ]:
            with self.subTest(words):
                shown = self.on_terminal(*words, TERM="dumb")
                self.assertIn("a\\u001b[2J\\u0007\\u007f\\u009b", shown)
                self.assertNotRegex(shown, "[\x00-\x09\x0b-\x1f\x7f-\x9f]")

    def test_escaped_output_reads_back_and_raw_is_bare(self):
        self.init("a.db", {"s": NASTY, "n": [1]})
        self.assert_reads("a.db", NASTY, "/s")
        self.assertEqual(self.aunar("get", "a.db", "/s", "--raw"), NASTY + "\n")
        self.assertEqual(self.aunar("get", "a.db", "/n", "--raw"), "[1]\n")

    def test_a_bundle_is_not_sent_to_a_terminal(self):
        self.assertIn("not for a terminal", self.on_terminal("bundle", self.init("a.db"), "-o", "-"))

    def test_a_result_that_cannot_be_written_is_a_failure(self):
        with open("/dev/full", "w") as full:
            command = [AUNAR, "get", self.init("a.db")]
            done = subprocess.run(command, cwd=self.folder, stdout=full, stderr=subprocess.PIPE, text=True)
        self.assertEqual(done.returncode, 1)
        self.assertIn("No space left", done.stderr)
