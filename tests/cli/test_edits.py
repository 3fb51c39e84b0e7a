"""Editing one store: typed JSON, import, patch, and settling conflicts."""

import json

from support import CliTest

TYPED = {
    "$$key": 1,
    "blob": {"$bytes": "AP8="},
    "body": {"$text": "hello"},
    "seen": {"$latest": "now"},
    "spot": {"$whole": {"x": 1}},
    "tags": {"$set": ["a", "b"]},
    "visits": {"$counter": 3},
}
PLAIN = {"$key": 1, "blob": "AP8=", "body": "hello", "seen": "now", "spot": {"x": 1}, "tags": ["a", "b"], "visits": 3}


class Edits(CliTest):
    def test_documents_are_apart(self):
        self.init("a.db", {"x": 1}, "--doc", "first")
        self.aunar("set", "a.db", "/y", "2", "--doc", "第二/../doc")
        self.assert_reads("a.db", {})
        self.assert_reads("a.db", {"x": 1}, "--doc", "first")
        self.assert_reads("a.db", {"y": 2}, "--doc", "第二/../doc")
        self.assertEqual([entry["name"] for entry in self.info("a.db")["documents"]], ["first", "第二/../doc"])

    def test_typed_json_keeps_every_kind(self):
        self.init("init.db", TYPED, "--typed")
        self.aunar("set", self.init("set.db"), "", json.dumps(TYPED), "--typed")
        self.aunar("import", self.init("import.db"), self.write("typed.json", TYPED), "--typed")
        for store in ["init.db", "set.db", "import.db"]:
            self.assert_reads(store, TYPED, "--typed")
            self.assert_reads(store, PLAIN)
        self.aunar("insert", "set.db", "/list/-", '{"$counter":1}', "--typed")
        self.aunar("incr", "set.db", "/list/0", "-5")
        self.assert_reads("set.db", [-4], "/list")

    def test_without_typed_every_key_is_the_users(self):
        own = {"a": {"$counter": 3}, "b": {"$conflict": [1, 2]}}
        self.aunar("import", self.init("a.db"), self.write("own.json", own))
        self.assert_reads("a.db", own)
        self.assertEqual(self.conflicts("a.db"), [])

    def test_a_mark_that_is_taken_as_data_is_warned_of_once(self):
        for store, color in ("a.db", "red"), ("b.db", "blue"):
            self.aunar("set", self.init(store, {"list": [{}]}), "/list/0/a~1b", color)
        self.aunar("sync", "a.db", "b.db")
        marked = self.write("marked.json", self.aunar("get", "a.db"))
        self.aunar("resolve", "b.db", "/list/0/a~1b", "--keep", 0)
        for words, warned in [
            (["import", "a.db", marked], False),
            (["import", "b.db", marked], True),
            (["import", "b.db", marked], False),
            (["init", "c.db", "--from", marked], True),
        ]:
            notes = self.attempt(*words).stderr.decode()
            self.assertRegex(notes, "conflict. at /list/0/a~1b was written as an ordinary key" if warned else "^$")

    def test_latest_values_do_not_conflict(self):
        self.aunar("set", self.init("a.db"), "/seen", "second", "--latest")
        self.aunar("set", self.init("b.db"), "/seen", "last", "--latest")
        self.aunar("sync", "a.db", "b.db")
        self.assert_reads("a.db", {"seen": "last"})

    def test_splice_counts_in_the_unit_asked_for(self):
        self.aunar("splice", self.init("a.db"), "/t", 0, 0, "😀b")
        self.aunar("splice", "a.db", "/t", 2, 0, "[1", "--unit", "utf16")
        self.aunar("splice", "a.db", "/t", 4, 1, "5", "--unit", "utf8")
        self.assert_reads("a.db", "😀51b", "/t")


class Import(CliTest):
    def test_importing_what_get_printed_changes_nothing(self):
        for store in ["a.db", "b.db"]:
            self.aunar("set", self.init(store, TYPED, "--typed"), "/who", json.dumps([store]))
        self.aunar("sync", "a.db", "b.db")
        before = self.info("a.db")
        self.assertEqual(before["conflicts"], 1)
        for flags in [[], ["--typed"]]:
            self.aunar("import", "a.db", "-", *flags, stdin=self.aunar("get", "a.db", *flags))
            self.assertEqual(self.info("a.db")["digest"], before["digest"], flags)

    def test_it_keeps_kinds_so_that_a_peers_edits_still_merge(self):
        self.init("a.db", TYPED, "--typed")
        self.init("b.db", TYPED, "--typed")
        edited = PLAIN | {"body": "hello world", "tags": ["b", "c"], "visits": 5}
        self.aunar("import", "a.db", self.write("edited.json", edited))
        self.aunar("splice", "b.db", "/body", 0, 1, "H")
        self.aunar("add", "b.db", "/tags", "d")
        self.aunar("incr", "b.db", "/visits")
        self.aunar("sync", "a.db", "b.db")
        self.assert_reads("a.db", PLAIN | {"body": "Hello world", "tags": ["b", "c", "d"], "visits": 6})

    def test_a_key_says_which_record_is_which(self):
        self.init("a.db", [{"code": 7, "name": "a"}, {"code": 8, "name": "b"}])
        self.aunar("merge", self.init("b.db"), "a.db")
        self.aunar("import", "a.db", "-", "--key", "code", stdin='[{"code":7,"name":"b"},{"code":8,"name":"a"}]')
        self.aunar("set", "b.db", "/0/seen", "true")
        self.aunar("sync", "a.db", "b.db")
        self.assert_reads("a.db", {"code": 7, "name": "b", "seen": True}, "/0")

    def test_a_removal_that_is_not_carried_out_is_reported(self):
        self.init("a.db", {"task": {"done": True}})
        done = self.attempt("import", "a.db", "-", "--base", self.write("old.json", {"task": {}}), stdin="{}")
        self.assertEqual(done.returncode, 0)
        self.assertRegex(done.stderr.decode(), "warning: /task was removed on one side and changed on the other")

    def test_get_fails_on_request_at_any_kind_of_conflict(self):
        for store in ["a.db", "b.db"]:
            self.init(store, {"old": {"port": 1}, "files": ["dist"]})
            self.aunar("import", store, "-", "--at", "/files", stdin='["dist","LICENSE"]')
        self.aunar("remove", "a.db", "/old")
        self.aunar("set", "b.db", "/old/port", 2)
        self.aunar("sync", "a.db", "b.db")
        self.refused(4, "/old was removed while", "get", "a.db", "/old", "--on-conflict", "fail")
        self.refused(4, "/files has 2 overlapping edits", "get", "a.db", "--on-conflict", "fail")
        self.aunar("resolve", "a.db", "/files", "--keep", 0)
        self.assert_reads("a.db", ["dist", "LICENSE"], "/files", "--on-conflict", "fail")
        self.refused(4, "/old was removed while", "get", "a.db", "--on-conflict", "fail")

    def test_a_peers_edit_stays_with_its_record(self):
        ana, bea = {"name": "Ana", "city": "Lugo", "age": 30}, {"name": "Bea", "city": "Vigo", "age": 40}
        self.init("a.db", [ana, bea])
        self.init("b.db", [ana, bea])
        self.aunar("import", "a.db", self.write("edited.json", [{"name": "Zoe"}, bea | {"age": 41}]))
        self.aunar("set", "b.db", "/1/seen", "true")
        self.aunar("sync", "a.db", "b.db")
        self.assert_reads("a.db", [{"name": "Zoe"}, bea | {"age": 41, "seen": True}])

    def test_with_a_base_others_edits_stay(self):
        base = {"mine": 1, "theirs": 1, "dropped": 1}
        self.init("a.db", {"part": base, "rest": 0})
        self.aunar("set", "a.db", "/part/theirs", "2")
        self.aunar("set", "a.db", "/part/new", "2")
        edited = self.write("edited.json", {"mine": 3, "theirs": 1})
        self.aunar("import", "a.db", edited, "--at", "/part", "--base", self.write("base.json", base))
        self.assert_reads("a.db", {"part": {"mine": 3, "new": 2, "theirs": 2}, "rest": 0})

    def test_files_as_people_save_them_read_as_the_clean_one(self):
        value = {"clé": ["日本語", 1.5], "مفتاح": None}
        clean = json.dumps(value, indent=1, ensure_ascii=False)
        digest = self.info(self.init("clean.db", value))["digest"]
        for index, text in enumerate(["\ufeff" + clean, clean.replace("\n", "\r\n"), f"\n\n{clean}\n\t\n"]):
            self.aunar("init", f"{index} ñ.db", "--from", self.write("données 日本.json", text))
            self.assertEqual(self.info(f"{index} ñ.db")["digest"], digest)

    def test_of_a_repeated_key_the_last_counts_with_a_warning(self):
        done = self.attempt("import", self.init("a.db"), self.write("twice.json", '{"a":{"x":1},\n"a":{"y":2}}'))
        self.assertRegex(
            done.stderr.decode(), r'\Awarning: twice.json: line 2, column 3: the key "a" is repeated.*\n\Z'
        )
        self.assert_reads("a.db", {"a": {"y": 2}})
        flood = self.attempt("import", "a.db", "-", stdin="{" + '"a":1,' * 100_000 + '"a":2}')
        self.assertEqual((flood.returncode, len(flood.stderr.splitlines())), (0, 11))


class Patch(CliTest):
    def test_operations_come_as_an_array_or_as_lines(self):
        operations = [
            {"op": "add", "path": "/a", "value": [1]},
            {"op": "incr", "path": "/n", "value": -2},
            {"op": "splice", "path": "/t", "at": 0, "delete": 0, "text": "hi"},
        ]
        lines = [json.dumps(operation) for operation in operations]
        array = json.dumps(operations, indent=2)
        texts = [json.dumps(operations), array, "\ufeff" + array, "\n".join(lines), "\r".join(lines)]
        for index, text in enumerate([*texts, "\ufeff\r\n" + "\r\n \r\n".join(lines) + "\r\n"]):
            with self.subTest(text):
                self.aunar("patch", self.init(f"{index}.db"), "-", stdin=text)
                self.assert_reads(f"{index}.db", {"a": [1], "n": -2, "t": "hi"})

    def test_one_operation_may_span_lines_and_none_gets_a_warning(self):
        self.aunar("patch", self.init("a.db"), "-", stdin=json.dumps({"op": "add", "path": "/a", "value": 1}, indent=2))
        empty = self.attempt("patch", "a.db", "-")
        self.assertEqual((empty.returncode, empty.stderr), (0, b"warning: standard input holds no operations\n"))
        self.assert_reads("a.db", {"a": 1})


class Conflicts(CliTest):
    def setUp(self):
        super().setUp()
        for store, high in [("a.db", 7), ("b.db", 12)]:
            self.aunar("set", self.init(store, {"task": {"done": False, "title": "Paint"}}), "/high", high)
        self.aunar("remove", "a.db", "/task")
        self.aunar("set", "b.db", "/task/done", "true")
        self.aunar("sync", "a.db", "b.db")

    def test_they_are_listed_in_words_and_by_path(self):
        self.assertEqual(
            self.aunar("conflicts", "a.db"),
            "/high has 2 values\n  0: 7\n  1: 12\n"
            '/task was removed while someone wrote inside it\n  remains: {"done":true}\n',
        )
        self.assertEqual(self.conflicts("a.db", "/high"), [{"path": "/high", "kind": "values", "values": [7, 12]}])

    def test_get_merge_and_sync_say_that_they_are_open(self):
        for words in [["get", "a.db"], ["merge", "a.db", "b.db"], ["sync", "a.db", "b.db"]]:
            self.assertEqual(self.attempt(*words).stderr, b"2 conflicts are open: see `aunar conflicts a.db`\n")
        self.assertEqual(json.loads(self.aunar("sync", "a.db", "b.db", "--json"))["conflicts"], 2)
        self.refused(4, "/high", "get", "a.db", "--on-conflict", "fail")
        self.refused(3, "/task.*1 conflict is open", "get", "a.db", "/task")

    def test_each_way_of_settling(self):
        marked = {"$conflict": [7, 12]}
        for words, expected in [
            (["/high", "--keep", "0"], {"high": 7}),
            (["/high", "--keep", "1"], {"high": 12}),
            (["/high", "--with", "min"], {"high": 7}),
            (["/high", "--with", "max"], {"high": 12}),
            (["/high", "--with", "sum"], {"high": 19}),
            (["/task", "--restore"], {"high": marked, "task": {"done": True}}),
            (["/task", "--drop"], {"high": marked}),
        ]:
            with self.subTest(words):
                self.aunar("resolve", self.write("copy.db", (self.folder / "a.db").read_bytes()), *words)
                self.assert_reads("copy.db", expected)
                self.assertEqual(len(self.conflicts("copy.db")), 1)

    def test_a_way_that_does_not_fit_is_refused(self):
        self.refused(1, "/high", "resolve", "a.db", "/high", "--keep", "2")
        self.refused(3, "/high", "resolve", "a.db", "/high", "--restore")
        self.refused(3, "/calm", "resolve", "a.db", "/calm", "--with", "max")
