"""Each bad input gets one message with the cause and the position, its exit code, and an unchanged store."""

import ctypes
import sqlite3
from contextlib import closing

from support import CliTest


class BadInput(CliTest):
    def setUp(self):
        super().setUp()
        self.init("a.db", {"name": "Ana", "list": [1], "n": {"$counter": 2**63 - 1}, "t": {"$text": "a😀"}}, "--typed")


class BadJson(BadInput):
    def test_the_cause_and_the_place_are_named(self):
        for text, message in [
            ('{"a": 1,\r\n "ñ": tru}', "line 2, column 10: this is not JSON"),
            ("{'a': 1}", "line 1, column 2: .*double quotes"),
            ('{"a": [1, 2', "line 1, column 12: the text ends too soon"),
            ('{"a": 1\n "b": 2}', "line 2, column .*expected '}'"),
            ('{"a": 1,\n}', "line 1, column 8: .*trailing comma"),
            ("[1, 2, ]", "line 1, column 6: .*trailing comma"),
            ('{\n  // why\n  "a": 1}', "line 2, column 3: .*comments"),
            ("[1 /* why */]", "line 1, column 4: .*comments"),
            ('{"a": 1}\0junk', "line 1, column 9: a NUL byte"),
            ('{"a": 1} {"b": 2}', "line 1, column 10: .*expected end of input"),
            (" \n", "line 1, column 1: it is empty"),
            ("[NaN]", "line 1, column 2: JSON has no NaN"),
            ("[-Infinity]", "line 1, column 3: JSON has no Infinity"),
            ("```json\n{}\n```", "line 1, column 1: .*Markdown fence"),
            ("[0, 18446744073709551616]", "line 1, column 5: the integer 18446744073709551616 does not fit"),
            ("-9223372036854775809", "line 1, column 1: the integer .* does not fit"),
            ("[1e999]", "line 1, column 2: the number 1e999 is too large"),
            ('["\\ud800"]', "line 1, column .*surrogate"),
            ('{"a": 1}'.encode("utf-16"), "line 1, column 1: .*UTF-16"),
            ('{"a": 1}'.encode("utf-16-be"), "line 1, column 1: .*UTF-16"),
            ('["año"]'.encode("latin-1"), "line 1, column .*not UTF-8"),
            ("[" * 257 + "]" * 257, "line 1, column 257: .*limit of 256"),
            ("[" * 5_000_000, "line 1, column 257: .*limit of 256"),
        ]:
            with self.subTest(text[:40]):
                self.write("bad.json", text)
                self.refused(1, f"bad.json: {message}", "import", "a.db", "bad.json")
                self.refused(1, f"bad.json: {message}", "init", "new.db", "--from", "bad.json")

    def test_a_broken_value_is_not_taken_for_a_string(self):
        for value in ['{"a":', "[1,", '"open', "18446744073709551616", "1e999"]:
            self.refused(1, r"VALUE: line 1, column \d+: .*--string", "set", "a.db", "/x", value)

    def test_nesting_is_taken_up_to_the_limit_and_no_further(self):
        deepest = "[" * 256 + "]" * 256
        self.aunar("init", "deep.db", "--from", self.write("deep.json", deepest))
        self.assertEqual(self.aunar("get", "deep.db"), deepest + "\n")
        self.refused(1, "256", "import", "a.db", "deep.json", "--at", "/below")
        self.refused(1, "256", "set", "a.db", "/k" * 257, "1")

    def test_an_input_past_the_size_limit(self):
        self.aunar("import", "a.db", self.write("fits.json", '"12345678"'), "--max-input", "10")
        self.refused(1, "limit of 9 bytes.*--max-input", "import", "a.db", "fits.json", "--max-input", "9")
        self.refused(1, "standard input .*limit", "import", "a.db", "-", "--max-input", "9", stdin='"12345678"')

    def test_a_file_that_cannot_be_read(self):
        self.refused(1, "cannot read absent.json: No such file", "import", "a.db", "absent.json")
        self.refused(1, r"cannot read \.: Is a directory", "patch", "a.db", ".")

    def test_bad_typed_json(self):
        self.refused(1, r"\$counter", "set", "a.db", "/x", '{"$counter":"many"}', "--typed")
        self.refused(1, r"\$bytes", "set", "a.db", "/x", '{"$bytes":"*"}', "--typed")
        self.refused(1, r"\$bytes", "set", "a.db", "/x", '{"$bytes":"AAé"}', "--typed")


class BadEdits(BadInput):
    def test_a_bad_pointer(self):
        self.refused(1, "name", "get", "a.db", "name")
        self.refused(1, "/a~2", "set", "a.db", "/a~2", "1")
        self.refused(1, "name", "watch", "a.db", "name")
        self.refused(1, "/list/01", "insert", "a.db", "/list/01", "1")

    def test_nothing_at_the_path(self):
        for command, path, *rest in [["get", "/no"], ["get", "/list/1"], ["remove", "/no"], ["move", "/list/1", 0]]:
            self.refused(3, path, command, "a.db", path, *rest)

    def test_an_edit_of_the_wrong_kind(self):
        for command, path, *rest in [
            ["incr", "/name"],
            ["reset", "/name"],
            ["add", "/name", "x"],
            ["discard", "/name", "x"],
            ["insert", "/name/0", "x"],
            ["set", "/name/first", "x"],
            ["splice", "/name", 0, 0, "x"],
        ]:
            with self.subTest(command):
                self.refused(1, "/name", command, "a.db", path, *rest)

    def test_a_position_past_the_end(self):
        self.refused(1, "/list", "insert", "a.db", "/list/2", "x")
        self.refused(1, "/list", "move", "a.db", "/list/0", 1)
        self.refused(1, "/t", "splice", "a.db", "/t", 3, 0, "x")
        self.refused(1, "/t", "splice", "a.db", "/t", 1, 2**64 - 1, "")

    def test_a_position_inside_a_code_point(self):
        for unit in ["utf8", "utf16"]:
            self.refused(1, "inside", "splice", "a.db", "/t", 2, 0, "x", "--unit", unit)

    def test_text_that_is_not_utf8(self):
        self.refused(1, "UTF-8", "splice", "a.db", "/t", 0, 0, b"\xff")
        self.refused(1, "UTF-8", "set", "a.db", "/x", b"a\xf1o")
        self.refused(1, "UTF-8", "set", "a.db", b"/a\xf1o", "1")
        self.refused(1, "UTF-8", "add", "a.db", "/s", b"a\xf1o")
        self.refused(1, "UTF-8", "set", "a.db", "/x", "1", "--doc", b"a\xf1o")

    def test_a_counter_that_would_overflow(self):
        self.refused(1, "/n", "incr", "a.db", "/n")

    def test_a_failed_patch_operation_undoes_those_before_it(self):
        first = '{"op":"add","path":"/x","value":1}\n\n'
        for code, message, second in [
            (1, "operation 2.*/name", '{"op":"test","path":"/name","value":"Bea"}'),
            (3, "operation 2.*/no", '{"op":"remove","path":"/no"}'),
            (1, "operation 2.*frob", '{"op":"frob","path":"/x"}'),
            (1, "operation 2.*value", '{"op":"incr","path":"/m","value":1.5}'),
            (1, "operation 2.*at", '{"op":"splice","path":"/t","at":-1,"delete":0,"text":""}'),
            (1, "operation 2", "7"),
            (1, "line 3, column 7", '{"op":}'),
        ]:
            with self.subTest(second):
                self.refused(code, f"ops: {message}", "patch", "a.db", self.write("ops", first + second))


class BadFiles(BadInput):
    def bundle(self):
        self.aunar("set", self.init("b.db"), "/x", "1")
        self.aunar("bundle", "b.db", "-o", "good")
        return (self.folder / "good").read_bytes()

    def test_a_cut_or_altered_bundle_spoils_the_whole_merge(self):
        good = self.bundle()
        cut = [good[:size] for size in range(len(good))]
        altered = [good[:at] + bytes([good[at] ^ 1 << at % 8]) + good[at + 1 :] for at in range(len(good))]
        for bad in cut + altered:
            self.refused(1, "bad: ", "merge", "a.db", "good", self.write("bad", bad))
        self.refused(1, "bad: .*(cut|altered|damaged)", "inspect", self.write("bad", good[:-1]))

    def test_a_bundle_of_a_newer_format(self):
        good = self.bundle()
        newer = bytes([good[0] + 1]) + good[1:-4]
        checksum = ctypes.CDLL("libxxhash.so.0").XXH32(newer, ctypes.c_size_t(len(newer)), 0)
        self.write("newer", newer + checksum.to_bytes(4, "big", signed=True))
        self.refused(1, "newer: .*format version 2.*upgrade", "merge", "a.db", "newer")

    def test_a_bundle_whose_base_is_missing(self):
        self.bundle()
        self.aunar("summary", "b.db", "-o", "summary")
        self.aunar("set", "b.db", "/x", "2")
        self.aunar("bundle", "b.db", "--since", "summary", "-o", "later")
        self.refused(1, "later: .*main", "merge", "a.db", "later")

    def test_one_kind_of_file_in_place_of_another(self):
        self.bundle()
        self.aunar("summary", "b.db", "-o", "summary")
        self.refused(1, "summary: .*summary.*bundle", "merge", "a.db", "summary")
        self.refused(1, "good: .*bundle.*summary", "bundle", "a.db", "--since", "good", "-o", "out")
        self.refused(1, "data.json: .*import", "merge", "a.db", self.write("data.json", {"x": 1}))
        self.refused(1, "a.db is a store", "inspect", "a.db")

    def test_only_init_makes_a_store(self):
        for words in [["get", "no.db"], ["set", "no.db", "/x", "1"], ["sync", "no.db", "a.db"], ["verify", "no.db"]]:
            self.refused(1, "no store at no.db; `aunar init no.db`", *words)
        self.refused(1, "no store or folder no.db; `aunar init no.db`", "sync", "a.db", "no.db")

    def test_a_file_that_is_no_store(self):
        with closing(sqlite3.connect(self.folder / "other.db")) as other:
            other.execute("create table mine(x)")
        for file in [self.write("notes.json", {"a": "b" * 200}), self.write("empty", ""), "other.db"]:
            for words in [["get", file], ["set", file, "/x", "1"], ["sync", "a.db", file], ["compact", file]]:
                with self.subTest(words):
                    self.refused(1, f"{file}.* not .*store", *words)

    def test_a_store_of_a_newer_format(self):
        with closing(sqlite3.connect(self.folder / "a.db")) as store:
            store.execute("pragma user_version = 99")
        self.refused(1, "a.db.*(newer|later)", "set", "a.db", "/x", "1")

    def test_a_damaged_store_gives_no_wrong_data(self):
        self.aunar("set", "a.db", "/name", "Zebedee")
        self.write("a.db", (self.folder / "a.db").read_bytes().replace(b"Zebedee", b"Zebedae"))
        self.refused(1, "a.db.*damaged", "verify", "a.db")
        self.refused(1, "a.db.*damaged", "get", "a.db", "/name")
