"""`aunar track`, one look at a time."""

import json
import os
import resource
import subprocess

from support import AUNAR, CliTest

TSCONFIG = """\ufeff// Ours.\r
{\r
\t"target": "es2022", // for Node\r
\t"名前": "caf\\u00e9",\r
\t"ratio": 1.50,\r
\t"paths": ["b", "a"],\r
\t/* "strict": true, */\r
\t"exports": {\r
\t\t"import": 1,\r
\t\t"default": 2,\r
\t},\r
}"""


class TrackTest(CliTest):
    def text(self, device):
        return (self.folder / f"{device}.json").read_bytes().decode()

    def value(self, device):
        return json.loads(self.text(device))

    def track(self, device, content=None, code=0):
        """Saves the file, if there is `content`, and returns what a look then says."""
        if content is not None:
            self.write(f"{device}.json", content)
        done = self.attempt("track", f"{device}.db", f"{device}.json")
        self.assertEqual(done.returncode, code, done.stderr.decode())
        self.assertEqual(list(self.folder.glob(".aunar*")), [])
        return done.stderr.decode()

    def sync(self):
        self.aunar("sync", "a.db", "b.db")

    def pair(self, content):
        self.init("a.db")
        self.init("b.db")
        self.track("a", content)
        self.sync()
        self.track("b")

    def diverge(self, start, ours, theirs, code=4):
        self.pair(start)
        self.track("a", ours)
        self.track("b", theirs)
        self.sync()
        return self.track("a", code=code), self.track("b", code=code)

    def assert_settled_as(self, value):
        self.sync()
        for device in "ab":
            self.track(device)
            self.assertEqual(self.value(device), value)
            self.assert_reads(f"{device}.db", value)


class Form(TrackTest):
    def test_only_the_bytes_of_a_change_are_written(self):
        self.pair(TSCONFIG)
        self.assertEqual(self.text("a"), TSCONFIG)
        self.aunar("set", "a.db", "/target", "esnext")
        self.aunar("insert", "a.db", "/paths/1", "c")
        self.aunar("set", "a.db", "/exports/node", '{"x": 1}')
        self.track("a")
        expected = TSCONFIG.replace("es2022", "esnext").replace('"b", ', '"b", "c", ')
        expected = expected.replace("2,\r\n\t}", '2,\r\n\t\t"node": {\r\n\t\t\t"x": 1\r\n\t\t},\r\n\t}')
        self.assertEqual(self.text("a"), expected)

    def test_a_new_device_gets_the_order_and_the_indentation_and_get_still_sorts(self):
        value = {"z": [{"y": 1, "b": 2}, {"b": 1, "y": 2}], "a": {"import": 1, "default": 2}}
        self.pair(json.dumps(value, indent=4) + "\n")
        self.assertEqual(self.text("b"), self.text("a"))
        self.assertEqual(list(self.get("b.db")), ["a", "z"])

    def test_a_reordering_reaches_a_device_that_added_a_key(self):
        self.diverge(
            {"import": 1, "default": 2}, {"default": 2, "import": 1}, {"import": 1, "node": 3, "default": 2}, 0
        )
        for device in "ab":
            self.assertEqual(list(self.value(device)), ["default", "import", "node"])

    def test_sorted_keys_in_the_usual_layout_cost_nothing(self):
        value = {"a": [{"b": 1, "c": 2}], "d": 3}
        self.pair(json.dumps(value, indent=2))
        self.init("c.db", value)
        self.assertEqual(*(self.attempt("bundle", store, "-o", "-").stdout for store in ["a.db", "c.db"]))

    def test_files_as_people_save_them(self):
        self.init("a.db")
        for number, text in enumerate(
            ['{"a":1,"n":0}', '{"a": 0, "a": 1, "n": 0}\n\n', '{\r"n" : 0\r}', '{"n":0,"s":"%s"}' % ("é" * 99999)]
        ):
            self.write("f.json", text)
            self.aunar("track", "a.db", "f.json", "--doc", number)
            self.aunar("set", "a.db", "/n", 7, "--doc", number)
            self.aunar("track", "a.db", "f.json", "--doc", number)
            self.assertEqual((self.folder / "f.json").read_bytes().decode(), "7".join(text.rsplit("0", 1)))

    def test_kinds_are_kept(self):
        self.init("a.db", {"n": {"$counter": 1}, "t": {"$text": "one two"}, "b": {"$bytes": "AAE="}}, "--typed")
        self.track("a")
        self.aunar("incr", "a.db", "/n", 10)
        self.track("a", {**self.value("a"), "n": 3, "t": "one three"})
        self.assertEqual(self.value("a"), {"b": "AAE=", "n": 13, "t": "one three"})
        expected = {"b": {"$bytes": "AAE="}, "n": {"$counter": 13}, "t": {"$text": "one three"}}
        self.assert_reads("a.db", expected, "--typed")

    def test_permissions_and_links_are_kept(self):
        self.init("a.db", {"n": 1})
        (self.folder / "a.json").symlink_to("real.json")
        self.track("a")
        (self.folder / "real.json").chmod(0o640)
        self.aunar("set", "a.db", "/n", 2)
        self.track("a")
        self.assertTrue((self.folder / "a.json").is_symlink())
        self.assertEqual((self.value("real"), (self.folder / "real.json").stat().st_mode & 0o777), ({"n": 2}, 0o640))


class Conflicts(TrackTest):
    def test_each_file_keeps_its_value_until_one_changes_it(self):
        said = self.diverge({"c": 0, "x": 0}, {"c": "red", "x": 0}, {"c": "blue", "x": 0})
        self.assertIn("conflict: /c has 2 values", said[0])
        self.assertEqual((self.value("a")["c"], self.value("b")["c"]), ("red", "blue"))
        self.track("a", {"c": "red", "x": 1}, code=4)
        self.track("a", {"c": "blue", "x": 1})
        self.assert_settled_as({"c": "blue", "x": 1})

    def test_a_conflict_is_followed_through_a_list_and_goes_with_its_record(self):
        def rows(*pairs):
            return [{"id": id, "v": value} for id, value in pairs]

        self.diverge(rows((1, 0), (2, 0)), rows((1, "a"), (2, "a")), rows((1, "b"), (2, "b")))
        self.track("a", rows((3, 0), (2, "a"), (1, "a")), code=4)
        self.assertEqual([conflict["path"] for conflict in self.conflicts("a.db")], ["/1/v", "/2/v"])
        self.track("a", rows((3, 0), (2, "c")))
        self.assert_settled_as(rows((3, 0), (2, "c")))

    def test_a_record_that_a_peer_removed_stays_whole_in_the_file_that_edited_it(self):
        for wrap in [lambda record: {"k": 0, **record}, lambda record: [0, *record.values()]]:
            for settled in [{"r": {"id": 1, "n": 3}}, {}]:
                self.setUp()
                edited = wrap({"r": {"id": 1, "n": 2}})
                said = self.diverge(wrap({"r": {"id": 1, "n": 1}}), edited, wrap({}))
                self.assertIn("was removed while someone wrote inside it", said[0])
                self.assertEqual((self.value("a"), self.value("b")), (edited, wrap({})))
                self.track("a", wrap(settled))
                self.assert_settled_as(wrap(settled))

    def test_one_insertion_made_twice_lands_once(self):
        self.diverge(["a"], ["a", "b"], ["a", "b"], code=0)
        self.assert_settled_as(["a", "b"])

    def test_two_new_records_with_one_identity_each_stay_in_their_own_file(self):
        self.diverge([{"id": 1}], [{"id": 1}, {"id": 2, "by": "a"}], [{"id": 1}, {"id": 2, "by": "b"}])
        self.assertEqual([self.value(device)[1:] for device in "ab"], [[{"id": 2, "by": by}] for by in "ab"])
        self.track("b", [{"id": 1}, {"id": 2, "by": "both"}])
        self.assert_settled_as([{"id": 1}, {"id": 2, "by": "both"}])

    def test_on_first_use_both_the_file_and_the_document_are_kept(self):
        self.init("a.db", {"same": [1], "doc": 1, "differs": 1})
        self.assertIn("/differs", self.track("a", {"same": [1], "file": 2, "differs": 2}, code=4))
        self.assertEqual(self.value("a"), {"same": [1], "file": 2, "differs": 2, "doc": 1})
        self.assert_reads("a.db", {"same": [1], "file": 2, "differs": {"$conflict": [1, 2]}, "doc": 1})

    def test_two_devices_that_start_from_one_file_share_its_lists(self):
        for device in "ab":
            self.init(f"{device}.db")
            self.track(device, ["x"])
        self.track("a", ["a", "x"])
        self.track("b", ["x", "b"])
        self.assert_settled_as(["a", "x", "b"])


class Safety(TrackTest):
    def test_a_save_from_an_editor_that_had_not_seen_a_change_does_not_undo_it(self):
        self.pair({"a": 0, "b": 0})
        self.aunar("set", "a.db", "/b", 1)
        self.track("a")
        self.assertIn("were put back", self.track("a", {"a": 1, "b": 0}))
        self.assertEqual(self.value("a"), {"a": 1, "b": 1})
        self.assertIn("were taken back", self.track("a", {"a": 1, "b": 0}))
        self.assert_settled_as({"a": 1, "b": 0})

    def test_nor_does_one_that_only_adds_a_comment(self):
        self.pair('{"a": 0}')
        self.aunar("set", "a.db", "/a", 1)
        self.track("a")
        self.assertIn("were put back", self.track("a", '{"a": 0} // why'))
        self.assertEqual(self.text("a"), '{"a": 1} // why')

    def test_equal_elements_that_are_two_edits_both_stay(self):
        self.diverge(
            {"args": ["run"], "names": ["a", "b", "c"]},
            {"args": ["run", "-e", "A=1"], "names": ["open", "b", "c"]},
            {"args": ["run", "-e", "B=2"], "names": ["a", "b", "open"]},
        )
        self.assertEqual(json.loads(self.aunar("get", "a.db", "/args")).count("-e"), 2)
        self.assertEqual(json.loads(self.aunar("get", "a.db", "/names")), ["open", "b", "open"])

    def test_it_goes_on_in_a_folder_that_was_renamed(self):
        (self.folder / "old").mkdir()
        self.init("old/a.db")
        self.track("old/a", {"a": 0, "b": 0})
        (self.folder / "old").rename(self.folder / "new")
        self.track("new/a", {"a": 1})
        self.assert_reads("new/a.db", {"a": 1})

    def test_a_bad_file_removes_nothing_and_is_not_overwritten(self):
        self.pair({"a": 1, "b": 1})
        self.aunar("set", "a.db", "/b", 2)
        for content, cause in [
            ('{"a": 1,\n"b', "line 2, column 3: the text ends too soon"),
            ("", "line 1, column 1: it is empty"),
            ("<<<<<<< ours\n", "line 1, column 1: this conflict marker"),
            (b"\x7fELF\0", "line 1, column 5: a NUL byte"),
        ]:
            self.write("a.json", content)
            self.refused(1, "a.json: " + cause, "track", "a.db", "a.json")
        self.refused(1, r"cannot read \.: Is a directory", "track", "a.db", ".")
        self.refused(1, "cannot write no/a.json: No such file", "track", "a.db", "no/a.json")
        self.refused(1, "it is not a regular file", "track", "a.db", os.devnull)
        (self.folder / "a.json").unlink()
        self.track("a")
        self.assertEqual(self.value("a"), {"a": 1, "b": 2})

    def test_a_file_that_cannot_be_written_leaves_the_store_as_it_was(self):
        self.pair({"a": 1, "b": 1})
        self.aunar("set", "a.db", "/b", 2)
        self.write("a.json", {"a": 2, "b": 1})
        (self.folder / "a.json").chmod(0o444)
        self.refused(1, "cannot write a.json: Permission denied", "track", "a.db", "a.json")
        (self.folder / "a.json").chmod(0o644)

        text = self.text("a") + " " * 500_000
        self.write("a.json", text)
        done = subprocess.run(
            ["sh", "-c", 'trap "" XFSZ; exec "$@"', "sh", AUNAR, "track", "a.db", "a.json"],
            cwd=self.folder,
            capture_output=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)),
        )
        self.assertEqual((done.returncode, done.stderr.count(b"\n"), self.text("a")), (1, 1, text), done.stderr)
        self.assert_reads("a.db", {"a": 1, "b": 2})
        self.track("a")
        self.assertEqual(self.value("a"), {"a": 2, "b": 2})
