"""Authors, history and the whole of a removed record in Python, and a server's history in C too."""

import copy
import ctypes
import dataclasses
import json
import pickle
import socket
import threading
import time
from datetime import UTC, datetime, timedelta, timezone

from languages import BUILD
from serving import ServerTest
from wire import Listener, filtering_proxy

# isort: split
import aunar

# What release 1.0 made of `Conflict("/a", "values", [5, 7])`, in pickle's protocol 2.
OLD_PICKLE = b"\x80\x02caunar\nConflict\n)\x81](X\x02\0\0\0/aX\x06\0\0\0values](K\x05K\x07eeb."


def put(document, path, value):
    with document.change() as tx:
        tx[path] = value
    return tx.delta


def exchange(one, other):
    first = one.save()
    one.merge(other.save())
    other.merge(first)


class HistoryTest(ServerTest):
    def open(self, name="a.db", keep=None, **options):
        store = self.enterContext(aunar.Store(self.folder / name, **options))
        if keep:
            store.keep_history(keep)
        return store

    def assert_recent(self, moment):
        self.assertEqual(moment.tzinfo, UTC)
        self.assertLess(abs(datetime.now(UTC) - moment), timedelta(minutes=10))


class Authors(HistoryTest):
    def in_conflict(self, theirs=b"\xff"):
        ours, other = self.open(author="Ana").document(), aunar.Document()
        put(ours, "/a", 5)
        put(other, "/a", theirs)
        exchange(ours, other)
        return ours, other

    def test_a_value_and_each_range_of_a_text_have_their_author(self):
        document = aunar.Document()
        for author, at, text in [("Ana", 0, "😀 kite"), ("", 2, "red "), ("Bo", 0, "A ")]:
            document.set_author(author)
            with document.change() as tx:
                tx.splice("/body", at, 0, text)
                tx["/last"] = author
        [value] = document.read("/last").values
        self.assertEqual(value.author, "Bo")
        self.assert_recent(value.time)
        self.assertEqual(document.blame("/last"), [aunar.Blame("/last", "Bo", value.time)])
        self.assertEqual(
            [(blame.author, document["/body"][blame.start : blame.end]) for blame in document.blame("/body")],
            [("Bo", "A "), ("Ana", "😀 "), (None, "red "), ("Ana", "kite")],
        )

    def test_a_conflict_says_who_wrote_each_side_and_a_store_which_is_its_own(self):
        ours, other = self.in_conflict()
        [conflict] = ours.conflicts()
        mine = conflict.values.index(5)
        self.assertEqual((conflict.sides[mine].author, conflict.sides[1 - mine]), ("Ana", aunar.Side(None, None)))
        self.assert_recent(conflict.sides[mine].time)
        self.assertEqual(other.conflicts()[0].sides, conflict.sides)
        for spelled in [conflict, *ours.conflicts(typed=True), *self.open().document().conflicts()]:
            self.assertEqual(ours.own_sides(spelled), [mine])
        self.assertRaises(aunar.MisuseError, other.own_sides, conflict)
        put(ours, "/a", 6)
        self.assertRaises(aunar.NotFoundError, ours.own_sides, conflict)

    def test_conflicts_and_values_are_made_compared_and_taken_apart_as_in_the_first_release(self):
        ours, _ = self.in_conflict(7)
        [conflict], [value, _] = ours.conflicts(), ours.read("/a").values
        plain = aunar.Conflict("/a", "values", [5, 7])
        self.assertEqual([conflict, pickle.loads(OLD_PICKLE)], [plain, plain])
        self.assertEqual(dataclasses.astuple(conflict), ("/a", "values", [5, 7]))
        self.assertEqual(dataclasses.asdict(value), {"kind": "value", "json": 5, "writers": value.writers})
        self.assertEqual((plain.sides, plain.was), ([aunar.Side(None, None)] * 2, None))
        for clone in [copy.copy(conflict), pickle.loads(pickle.dumps(conflict))]:
            self.assertEqual([side.author for side in clone.sides], ["Ana", None])
        self.assertRaises(dataclasses.FrozenInstanceError, setattr, conflict, "was", 1)

    def test_a_removed_record_comes_back_whole(self):
        ours, other = self.open().document(), aunar.Document()
        other.merge(put(ours, "/task", {"title": "Paint", "done": False}))
        put(ours, "/task/done", True)
        with other.change() as tx:
            del tx["/task"]
        exchange(ours, other)
        self.assertEqual(ours.conflicts()[0].was["title"], "Paint")
        self.assertIsNone(other.conflicts()[0].was)
        with self.assertRaises(aunar.NotFoundError), other.change() as tx:
            tx.restore_whole("/task")
        with ours.change() as tx:
            tx.restore_whole("/task")
        other.merge(tx.delta)
        self.assertEqual((other["/task"], other.conflicts()), ({"title": "Paint", "done": True}, []))

    def test_a_bad_name_is_refused(self):
        self.assertRaises(aunar.LimitError, self.open, author="n" * 257)
        self.assertRaises(aunar.InvalidInputError, aunar.Document().set_author, "\ud800")
        self.assertRaisesRegex(aunar.MisuseError, "opened with", self.open().document().set_author, "Ana")


class Histories(HistoryTest):
    def test_the_manuals_example(self):
        path = self.folder / "plans.db"
        with aunar.Store(path, author="Ana") as store:
            store.keep_history("90d")
            plans = store.document()
            with plans.change() as tx:
                tx["/color"] = "red"
            plans.checkpoint("agreed")
            with plans.change() as tx:
                tx["/color"] = "blue"

            history = plans.history()
            assert [(entry.author, entry.label) for entry in history.log()] == [("Ana", None), ("Ana", "agreed")]
            assert history.at("agreed")["/color"] == "red"
            assert history.diff("agreed") == [{"op": "replace", "path": "/color", "value": "blue"}]
            plans.revert("/color", "agreed")
        self.assert_reads("plans.db", {"color": "red"})
        self.assertRaisesRegex(aunar.MisuseError, "history is closed", history.log)

    def test_each_state_is_found_by_its_id_and_its_time_and_a_diff_leads_to_any_other(self):
        document = self.open(keep="forever").document()
        states = []
        for path, value in [("/list", [1, 2]), ("/blob", b"\0\xff"), ("/list/0", {"$a": 2**64 - 1}), ("/blob", "text")]:
            put(document, path, value)
            states.insert(0, document.to_json())
            time.sleep(0.002)  # Times count in milliseconds.
        history = document.history()
        entries = history.log()
        self.assertEqual([entry.id for entry in entries], [entry["id"] for entry in self.log("a.db")])
        self.assertEqual((history.log("/blob"), history.log(limit=1)), (entries[::2], entries[:1]))
        for entry, state in zip(entries, states, strict=True):
            self.assert_recent(entry.time)
            elsewhere, naive = entry.time.astimezone(timezone(timedelta(hours=-7))), entry.time.astimezone()
            for when in [entry.id, str(entry.id), entry.time, elsewhere, naive.replace(tzinfo=None)]:
                self.assertEqual(history.at(when).to_json(), state)
            for goal, wanted in zip(entries, states, strict=True):
                past = history.at(entry.id)
                with past.change() as tx:
                    tx.patch(history.diff(entry.id, goal.time))
                self.assertEqual(past.to_json(), wanted)
        self.assertEqual(history.at(timedelta()).to_json(), states[0])

    def log(self, store):
        return json.loads(self.aunar("log", store, "--json"))

    def test_what_names_no_state_is_refused(self):
        document = self.open(keep="forever").document()
        put(document, "/n", 1)
        history = document.history()
        for when in [999, -1, "label", timedelta(days=3), timedelta(hours=1.5), datetime(2001, 1, 1, tzinfo=UTC)]:
            self.assertRaises(aunar.NotFoundError, history.at, when)
        for when in ["2027-02-30", timedelta(seconds=-1)]:
            self.assertRaises(aunar.InvalidInputError, history.at, when)
        for when in [None, True, 1.0, b"1"]:
            self.assertRaises(TypeError, document.revert, "", when)
        self.assertRaises(aunar.InvalidInputError, history.log, "", -1)
        self.assertRaises(aunar.MisuseError, aunar.Document().history)
        self.assertRaises(aunar.MisuseError, aunar.Document().checkpoint, "label")

    def test_policies_and_checkpoints(self):
        store = self.open()
        document = store.document("logs/1")
        store.keep_history(timedelta(days=90))
        store.keep_history("off", "logs/")
        store.keep_history(timedelta(minutes=1), "drafts/")
        self.assertEqual(store.history_policies(), {"": "90d", "logs/": "off", "drafts/": "60s"})
        self.assertRaisesRegex(aunar.InvalidInputError, "no policy", store.keep_history, "always")
        put(document, "/n", 1)
        kept = document.checkpoint("one")
        put(document, "/n", 2)
        self.assertEqual([(entry.id, entry.label) for entry in document.history().log()], [(kept, "one")])
        self.assertRaises(aunar.InvalidInputError, document.checkpoint, "one")
        document.remove_checkpoint("one")
        self.assertRaises(aunar.NotFoundError, document.history().at, "one")

    def test_a_revert_keeps_concurrent_edits(self):
        document, other = self.open(keep="forever").document(), aunar.Document()
        put(document, "", {"a": 1, "b": 1})
        first = document.checkpoint("first")
        put(document, "/a", 2)
        other.merge(document.save())
        put(other, "/b", 3)
        other.merge(document.revert("", first))
        self.assertEqual(other.to_json(), {"a": 1, "b": 3})
        with other.change() as tx:
            tx.revert("/b", document)
            self.assertRaises(TypeError, tx.revert, "", document.save())
        self.assertEqual(other.to_json(), {"a": 1, "b": 1})


class ServersHistory(HistoryTest):
    def serve_users(self):
        (self.folder / "tokens.txt").write_text("ana user=ana write team/\nbo user=bo write team/\n")
        self.aunar("history", self.init("server.db"), "--keep", "forever")
        return self.serve("server.db", "--tokens", "tokens.txt")

    def test_a_client_that_keeps_none_reads_the_servers_with_its_own_last_edit(self):
        url = self.serve_users().url
        ana, bo = self.open(author="Ana"), self.open("b.db", author="Bo", background=True)
        put(ana.document("team/a"), "/color", "red")
        aunar.sync_once(ana, url, token="ana")
        link = aunar.connect(bo, url, token="bo")
        for count in range(1, 21):
            put(bo.document("team/a"), "/count", count)
            history = link.history("team/a")
            self.assertEqual(history.at(history.log(limit=1)[0].id)["/count"], count)
        self.assertRaisesRegex(aunar.DeniedError, "may not read the history", link.history, "other")
        self.assertEqual(link.history("team/absent").log(), [])
        link.close()
        entries = history.log()
        self.assertEqual([(entry.author, entry.user) for entry in entries], [("Bo", "bo")] * 20 + [("Ana", "ana")])
        branch = history.at(entries[-1].id)
        self.assertEqual(branch.to_json(), {"color": "red"})
        bo.document("team/a").merge(put(branch, "/color", "blue"))
        self.assertEqual(bo.document("team/a").read("/color").values[0].author, "Bo")

    def test_a_server_gives_what_it_has_of_a_document_with_no_entries(self):
        home = self.open("server.db")
        for name in ["unkept", "named", "kept"]:
            put(home.document(name), "/n", 1)
        home.document("named").checkpoint("one")
        put(home.document("named"), "/n", 2)
        home.keep_history("forever", "kept")
        link = aunar.connect(self.open(), self.serve().url)
        self.assertEqual(link.history("unkept").log(), [])
        self.assertEqual(link.history("named").diff("one"), [{"op": "replace", "path": "/n", "value": 2}])
        self.assertEqual(link.history("kept").at("0s").to_json(), {"n": 1})

    def test_what_cannot_give_one_says_so_without_the_wait(self):
        server, store = self.serve_users(), self.open()
        old = self.enterContext(filtering_proxy(server.port, lambda block: block.replace(b"aunar.2, ", b"")))
        for target, token, error, words in [
            (old.url, "ana", aunar.NewerFormatError, "later than release 1.0"),
            (server.url, "wrong", aunar.DeniedError, "token"),
            (self.folder / "mailbox", None, aunar.InvalidInputError, "needs a link to a server"),
        ]:
            with aunar.connect(store, target, token=token) as link:
                self.assertRaisesRegex(error, words, link.history, "team/a", timeout=None)

    def test_other_threads_run_while_it_waits_and_can_end_the_wait(self):
        silent = self.enterContext(Listener(lambda connection: connection.recv(1 << 20, socket.MSG_WAITALL)))
        store = self.open()
        link = aunar.connect(store, silent.url, timeout=1)
        self.assertRaisesRegex(aunar.InputOutputError, "did not come in time", link.history, timeout=0.1)
        with store.document().change():
            self.assertRaisesRegex(aunar.MisuseError, "transaction", link.history)
        threading.Timer(0.1, link.close).start()
        self.assertRaisesRegex(aunar.MisuseError, "link is closed", link.history, timeout=None)

    def test_in_c(self):
        url = self.serve_users().url
        self.aunar("set", self.init("c.db"), "/n", "1", "--doc", "team/a")
        c = ctypes.CDLL(BUILD / "bindings/c/libaunar.so")
        store, link, history, log = *(ctypes.c_uint64() for _ in range(3)), (ctypes.c_char_p * 2)()
        self.assertEqual(c.aunar_store_open(bytes(self.folder / "c.db"), 0, ctypes.byref(store)), 0)
        self.addCleanup(c.aunar_store_close, store)
        self.assertEqual(c.aunar_connect(store, url.encode(), b'{"token": "bo"}', ctypes.byref(link)), 0)
        self.addCleanup(c.aunar_link_close, link)
        self.assertEqual(c.aunar_link_history(link, b"team/a", 60_000, ctypes.byref(history)), 0)
        self.assertEqual(c.aunar_history_log(history, b"", ctypes.c_size_t(9), log), 0)
        self.assertEqual([(entry["user"], entry["paths"]) for entry in json.loads(log[0])], [("bo", ["/n"])])
        c.aunar_buffer_free(log)
        c.aunar_history_close(history)
