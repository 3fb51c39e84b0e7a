"""Many documents in Python: listing, finding, following, JSON Lines, evicting and deleting."""

import gzip
import io
import json
import queue
import signal
import threading
import weakref
from dataclasses import asdict

from assets import ASSETS, LINES, NAMES, StoreTest, put

# isort: split
import aunar
from languages import EXAMPLES, python


def found(*numbers):
    return [aunar.Found(NAMES[number], ASSETS[number]) for number in numbers]


class Finding(StoreTest):
    def test_a_listing_and_its_conflicts_are_the_command_line_s(self):
        store, other = self.filled(), self.open("b.db")
        put(other, "asset/2", "/cost", b"\xff")
        store.merge(other)
        self.assertEqual([asdict(listed) for listed in store.list()], json.loads(self.aunar("ls", "a.db", "--json")))
        self.assertEqual([listed.conflicts for listed in store.list(documents=iter(NAMES[1:3]))], [0, 1])
        self.assertEqual(store.conflicts(), {"asset/2": store.document("asset/2").conflicts()})
        self.assertIn({"$bytes": "/w=="}, store.conflicts(typed=True)["asset/2"][0].values)
        self.assertEqual((store.count_conflicts(), store.conflicts(prefix="asset/3")), ({"asset/2": 1}, {}))
        self.assertEqual([each.name for each in store.find({"/cost": b"\xff"})], ["asset/2"])

    def test_an_index_changes_no_answer(self):
        store = self.filled()
        for indexes in [{}, {"by": aunar.Index(["/region", "/cost"], "asset/")}]:
            for name, index in indexes.items():
                store.index(name, iter(index.paths), prefix=index.prefix)
            self.assertEqual(store.indexes(), indexes)
            self.assertEqual(store.find({"/region": "north"}, prefix="asset/"), found(0, 2, 4, 6))
            self.assertEqual(store.find({"/region": "north"}, sort="/cost", descending=True, limit=2), found(4, 2))
            self.assertEqual(store.find({}, documents=["asset/5"], limit=None), found(5))
        store.remove_index("by")
        self.assertRaises(aunar.NotFoundError, store.remove_index, "by")

    def test_a_visitor_gets_each_and_can_end_the_search(self):
        store, seen = self.filled(), []
        store.find({"/cost": 0}, seen.append)
        self.assertEqual(seen, found(0, 5))
        self.assertRaises(ZeroDivisionError, store.find, {}, lambda _: 1 / 0)

    def test_bad_input_is_named(self):
        store = self.filled()
        for call in (store.find, store.follow_query):
            self.assertRaisesRegex(aunar.InvalidInputError, r"\$near", call, {"/cost": {"$near": 1}})
            self.assertRaises(aunar.InvalidInputError, call, {}, sort="cost")
            self.assertRaisesRegex(aunar.InvalidInputError, "negative", call, {}, limit=-1)
            self.assertRaisesRegex(aunar.InvalidInputError, "whole number", call, {}, limit=1.5)
            self.assertRaisesRegex(TypeError, "order", call, {}, order="/cost")
        for call in (store.list, store.documents, store.evict, store.follow, store.bundle, store.unsent):
            self.assertRaisesRegex(aunar.InvalidInputError, "at least one", call, documents=[])
            self.assertRaisesRegex(aunar.InvalidInputError, "at least one", call, documents="asset/1")
            self.assertRaisesRegex(aunar.InvalidInputError, "prefix", call, prefix=1)
            self.assertRaisesRegex(TypeError, "prefx", call, prefx="asset/")
        self.assertRaisesRegex(aunar.InvalidInputError, "list of pointers", store.index, "by", "/cost")
        for call in (store.changes, store.follow):
            self.assertRaisesRegex(aunar.InvalidInputError, "not a cursor", call, since="yesterday")

    def test_the_example(self):
        self.assertEqual(
            python(EXAMPLES / "assets.py", cwd=self.folder).splitlines(),
            [
                "100 are overdue in the north",
                "entered: ['asset/4'] left: ['asset/0']",
                "asset/4 has a conflict at /due: ['2026-11-15', '2027-03-01']",
            ],
        )
        self.assertEqual(len(self.open("office.db").documents()), 50_000)


class Following(StoreTest):
    def test_a_program_resumes_from_a_cursor(self):
        with self.filled() as store:
            start = store.changes(prefix="asset/")
        self.assertEqual((start.documents, start.restarted), (NAMES, False))
        for name in ("asset/new", "note"):
            self.aunar("set", "a.db", "/cost", "1", "--doc", name)
        store = self.open()
        missed = store.changes(since=start.cursor, prefix="asset/")
        self.assertEqual(missed.documents, ["asset/new"])
        self.assertEqual(next(store.follow(since=start.cursor, prefix="asset/")), missed)
        self.assertTrue(self.filled("b.db").changes(since=start.cursor).restarted)

    def test_a_feed_starts_when_it_is_made_and_waits_for_other_processes(self):
        store = self.filled()
        feed = store.follow(prefix="asset/")
        put(store, "asset/1", "/cost", 1)
        put(store, "note", "/cost", 1)
        self.assertEqual((next(feed).documents, feed.get(0.03)), (["asset/1"], None))
        self.start("set", "a.db", "/cost", "1", "--doc", "asset/new")
        self.assertEqual(next(feed).documents, ["asset/new"])

    def test_a_live_query_tells_a_feed_and_a_listener_the_same(self):
        store, heard = self.filled(), []
        feed, listening = store.follow_query({"/cost": 0}), store.follow_query({"/cost": 0}, heard.append)
        first = next(feed)
        with store.batch():
            put(store, "asset/0", "/cost", 1)
            put(store, "asset/5", "/region", "west")
            put(store, "new", "/cost", 0)
        entered, changed = aunar.Found("new", {"cost": 0}), aunar.Found("asset/5", {**ASSETS[5], "region": "west"})
        expected = [aunar.QueryChange(found(0, 5), [], []), aunar.QueryChange([entered], [changed], ["asset/0"])]
        listening.close()
        put(store, "new", "/cost", 1)
        self.assertEqual(([first, next(feed)], heard), (expected, expected))

    def test_ctrl_c_ends_a_wait_and_closing_ends_the_feed(self):
        store = self.open()
        feed = store.follow()
        self.assert_ctrl_c_ends(lambda: next(feed))
        with store.batch():
            self.assertRaisesRegex(aunar.MisuseError, "batch", next, feed)
            put(store, "main", "/n", 1)
        self.assertEqual(next(feed).documents, ["main"])
        threading.Timer(0.1, store.close).start()
        self.assertEqual(list(feed), [])
        self.assertRaisesRegex(aunar.MisuseError, "closed", store.follow_query, {})

    def test_a_feed_that_is_let_go_ends_and_a_listener_stays(self):
        store, heard = self.open(), []
        feed = weakref.ref(store.follow())
        store.follow(heard.append)
        put(store, "main", "/n", 1)
        self.assertEqual((feed(), len(heard)), (None, 1))

    def test_a_program_may_exit_while_it_follows(self):
        program = """if True:
            import aunar, threading
            store = aunar.Store("a.db", executor=lambda task: None)
            store.follow_query({}, id)
            threading.Thread(target=list, args=[store.follow()], daemon=True).start()
            threading.Event().wait(0.1)
        """
        self.assertEqual(python("-c", program, cwd=self.folder), "")


class JsonLines(StoreTest):
    def test_paths_and_files_of_text_or_bytes_carry_the_same(self):
        store, path = self.filled(), self.folder / "out.jsonl"
        put(store, "long", "/text", "€" * 50_000)  # Its chunks end inside characters.
        expected, text, raw = self.aunar("export", "a.db"), io.StringIO(), io.BytesIO()
        with gzip.open(self.folder / "out.gz", "wt", encoding="utf-8") as packed:
            for lines in (path, text, raw, packed):
                store.export_lines(lines)
        self.assertEqual([path.read_text("utf-8"), text.getvalue(), raw.getvalue().decode()], [expected] * 3)
        with gzip.open(self.folder / "out.gz") as packed:
            for number, lines in enumerate([str(path), io.StringIO(expected), packed]):
                self.assertEqual(self.open(f"{number}.db").import_lines(lines), 9)
                self.assertEqual(self.aunar("export", f"{number}.db"), expected)

    def test_a_file_that_takes_a_little_at_a_time_gets_all(self):
        class Slow(io.RawIOBase):
            taken = b""

            def write(self, chunk):
                self.taken += chunk[:7]
                return len(chunk[:7])

        self.filled().export_lines(slow := Slow())
        self.assertEqual(slow.taken.decode(), self.aunar("export", "a.db"))

    def test_typed_lines_keep_their_kinds(self):
        store, line = self.open(), '{"name":"a","value":{"n":{"$counter":2}}}\n'
        store.import_lines(io.StringIO(line), typed=True)
        store.export_lines(out := io.StringIO(), typed=True, documents=["a"])
        self.assertEqual((out.getvalue(), store.document("a")["/n"]), (line, 2))

    def test_a_bad_line_or_a_failed_read_imports_nothing(self):
        class Failing(io.BytesIO):
            def read(self, size):
                return super().read(size) or 1 / 0

        class Interrupted(io.BytesIO):
            def read(self, size):
                return super().read(size) or signal.raise_signal(signal.SIGINT)

        store, name = self.open(), "asset/{/id}"
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        for bad in ["{", '{"id": 0}', "{}", '{"id": "\ud800"}']:
            self.assertRaisesRegex(ValueError, "line 9", store.import_lines, io.StringIO(LINES + bad), name)
        self.assertRaises(ZeroDivisionError, store.import_lines, Failing(LINES.encode()), name)
        self.assertRaises(KeyboardInterrupt, store.import_lines, Interrupted(LINES.encode()), name)
        self.assertRaisesRegex(aunar.InputOutputError, "absent", store.import_lines, self.folder / "absent", name)
        self.assertRaisesRegex(TypeError, "path, or a file", store.import_lines, [LINES], name)
        self.assertRaisesRegex(ValueError, "keys", store.import_lines, io.StringIO(LINES), name, keys="id")
        self.assertEqual(store.documents(), [])

    def test_an_export_that_is_refused_empties_no_file(self):
        store, kept = self.filled(), self.folder / self.write("kept", "text")
        before, closed = self.files(), io.StringIO()
        closed.close()
        self.assertRaisesRegex(OSError, "the store itself", store.export_lines, store.path)
        self.assertRaises(aunar.InvalidInputError, store.export_lines, kept, documents=[])
        self.assertRaisesRegex(ValueError, "closed file", store.export_lines, closed)
        self.assertRaisesRegex(aunar.InputOutputError, "directory", store.export_lines, self.folder)
        self.assertEqual(self.files(), before)


class HoldingOnlySome(StoreTest):
    def test_only_what_was_sent_is_evicted_and_a_sync_brings_it_back(self):
        url, store = self.serve().url, self.filled()
        self.assertEqual(store.unsent(), NAMES)
        aunar.sync_once(store, url)
        put(store, "asset/1", "/cost", 7)
        self.assertEqual(store.unsent(prefix="asset/"), ["asset/1"])
        self.assertRaisesRegex(aunar.InvalidInputError, "needs", store.evict, force=True, documents=None)
        self.assertRaisesRegex(aunar.ConflictError, "asset/1", store.evict, prefix="")
        self.assertEqual(store.evict(documents=["asset/0"]), ["asset/0"])
        self.assertEqual((store.evict(prefix="asset/", force=True), store.documents()), (NAMES[1:], []))
        aunar.sync_once(store, url)
        self.assertEqual(store.find({}), found(*range(8)))

    def test_a_deletion_tells_the_device_whose_edit_it_took(self):
        url, told = self.serve().url, queue.Queue()
        store, late = self.filled(), self.open("b.db", on_deleted=lambda *news: told.put(news))
        late.merge(store)
        put(late, "asset/1", "/cost", 7)
        store.delete_document("asset/1")
        self.assertRaises(aunar.NotFoundError, store.delete_document, "absent")
        for each in (store, late):
            aunar.sync_once(each, url)
        self.assertEqual(told.get(timeout=60), ("asset/1", {**ASSETS[1], "cost": 7}))
        self.assertEqual([late.document(name).deleted for name in NAMES[:2]], [False, True])
        self.assertRaises(aunar.NotFoundError, put, late, "asset/1", "/cost", 8)

    def test_a_link_changes_its_selection_and_waits_for_one_document(self):
        self.filled("server.db")
        store = self.open()
        link = aunar.connect(store, self.serve().url, documents=["asset/1"])
        self.assertTrue(link.wait_for("asset/1"))
        self.assertRaises(aunar.InvalidInputError, link.wait_for, "asset/2")
        self.assertRaises(aunar.InvalidInputError, link.select, documents=[])
        link.select(documents=["asset/2"])
        self.assertTrue(link.wait_for("asset/2", 60))
        self.assertEqual(store.find({}), found(1, 2))
        offline = aunar.connect(store, self.folder / "nowhere/at/all")
        self.assertFalse(offline.wait_for("main", 0.05))
        self.assert_ctrl_c_ends(lambda: offline.wait_for("main"))
