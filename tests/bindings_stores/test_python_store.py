"""A store's batches, bundles, upkeep, options and plain values, in Python."""

import contextlib
import io
import queue
import random
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor

from assets import NAMES, StoreTest, put

# isort: split
import aunar


class Batches(StoreTest):
    def test_a_batch_is_one_commit_and_is_heard_afterwards(self):
        store, heard = self.open(), []
        store.follow(heard.append)
        with store.batch():
            put(store, "a", "/n", 1)
            with store.batch():
                store.document("b").handle("").set("n", 2)
            with contextlib.suppress(KeyError), store.document("c").change() as tx:
                tx["/n"] = 3
                raise KeyError
            self.assertEqual((store.documents(), heard), (["a", "b"], []))
        self.assertEqual([changes.documents for changes in heard], [["a", "b"]])
        self.assert_reads("a.db", {"n": 2}, "--doc", "b")

    def test_a_batch_that_raises_leaves_nothing(self):
        store, other = self.open(), self.filled("b.db")
        kept, bundle, before = store.document("a"), other.bundle(), store.revision()
        with self.assertRaises(ZeroDivisionError), store.batch():
            put(store, "a", "/n", 1)
            store.merge(bundle)
            store.set_record("key", b"x")
            raise ZeroDivisionError
        self.assertEqual((store.documents(), kept.get("/n"), store.record("key")), ([], [], None))
        self.assertEqual(store.revision(), before)

    def test_threads_take_turns_with_batches(self):
        store = self.open()

        def count(_):
            with store.batch():
                seen = sum(store.document("a").get("/n"))
                threading.Event().wait(0.001)
                put(store, "a", "/n", seen + 1)

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(count, range(20)))
        self.assert_reads("a.db", {"n": 20}, "--doc", "a")

    def test_what_a_batch_cannot_hold_is_refused(self):
        store, background = self.open(), self.open("b.db", background=True)
        with self.assertRaises(aunar.MisuseError), store.document().change(), store.batch():
            pass
        with self.assertRaises(aunar.MisuseError), store.batch():
            store.backup(self.folder / "copy.db")
        with self.assertRaisesRegex(aunar.MisuseError, "in a batch"), background.batch():
            background.document()
        with self.assertRaises(aunar.Error), self.open(read_only=True).batch():
            pass

    def test_a_batch_that_ends_before_its_transaction_keeps_nothing_and_frees_the_store(self):
        store = self.open()
        batch, tx = store.batch(), store.document().change()
        batch.__enter__()
        tx.__enter__()["/n"] = 1
        self.assertRaisesRegex(aunar.MisuseError, "after the blocks inside it", batch.__exit__, None, None, None)
        tx.__exit__(None, None, None)
        self.assertEqual(store.documents(), [])
        self.aunar("set", "a.db", "/n", "2")

    def test_the_store_may_be_closed_in_a_batch(self):
        store = self.open()
        with store.batch():
            put(store, "main", "/n", 1)
            store.close()
        self.assert_reads("a.db", {"n": 1})


class MovingChanges(StoreTest):
    def test_the_example(self):
        office, laptop = self.open(), self.open("b.db")
        with office.batch():  # One commit, or none if the block raises.
            for name in ("page/a", "page/b", "draft"):
                with office.document(name).change() as tx:
                    tx["/title"] = name
        bundle = office.bundle(laptop.summary(), prefix="page/")  # Only what the laptop lacks.
        assert laptop.merge(bundle) == ["page/a", "page/b"]
        self.aunar("merge", self.init("c.db"), self.write("pages.bundle", bundle))
        self.assert_reads("c.db", {"title": "page/b"}, "--doc", "page/b")

    def test_bundles_merge_in_any_order_or_not_at_all(self):
        store, other = self.filled(), self.open("b.db")
        first, summary = store.bundle(), store.summary()
        put(store, "asset/1", "/cost", 7)
        second = store.bundle(summary)
        self.assertRaises(aunar.MissingBaseError, other.merge, second)
        self.assertRaises(aunar.DamagedError, other.merge, [first, second[:-1]])
        self.assertRaises(aunar.WrongKindError, other.merge, summary)
        self.assertRaises(aunar.WrongKindError, other.bundle, first)
        self.assertRaises(TypeError, other.bundle, "summary")
        self.assertRaisesRegex(TypeError, "bytes of a bundle", other.merge, "a.db")
        self.assertEqual(other.documents(), [])
        self.assertEqual(other.merge(iter([bytearray(second), first]), documents=NAMES[:2]), NAMES[:2])
        self.assert_reads("b.db", 7, "/cost", "--doc", "asset/1")

    def test_two_stores_merge_and_sync(self):
        store, other = self.filled(), self.open("b.db")
        put(other, "note", "/n", 1)
        self.assertEqual(other.merge(store, documents=["asset/3"]), ["asset/3"])
        self.assertEqual(store.documents(prefix="note"), [])
        done = store.sync(other, verify=True)
        self.assertEqual(done.changed, ["note"])
        self.assertGreater(done.sent_bytes, done.received_bytes)
        self.assertEqual(other.documents(), [*NAMES, "note"])
        self.assertRaisesRegex(TypeError, "sync_once", store.sync, "b.db")
        other.close()
        self.assertRaisesRegex(aunar.MisuseError, "closed", store.sync, other)


class Upkeep(StoreTest):
    def test_info_has_the_file_its_documents_and_its_peers(self):
        store = self.filled()
        aunar.sync_once(store, self.serve().url)
        put(store, "asset/1", "/cost", 7)
        info = store.info(documents=["asset/1"])
        self.assertEqual(info.file_bytes, (self.folder / "a.db").stat().st_size)
        ((one,), (peer,)) = info.documents, info.peers
        self.assertEqual((one.name, one.type, one.history_bytes, peer.behind), ("asset/1", "document", 0, 1))
        self.assertGreater(one.log_bytes, 0)
        self.assertEqual(store.path, self.folder / "a.db")

    def test_compacting_drops_what_was_removed_and_verifying_finds_damage(self):
        store, file = self.open(), self.folder / "a.db"
        put(store, "main", "/secret", "hunter2")
        put(store, "main", "/secret", "")
        self.assertIn(b"hunter2", file.read_bytes())
        store.compact()
        self.assertNotIn(b"hunter2", file.read_bytes())
        put(store, "main", "/secret", "swordfish")
        store.verify()
        store.close()
        file.write_bytes(file.read_bytes().replace(b"swordfish", b"swordfist"))
        self.assertRaises(aunar.DamagedError, self.open().verify)

    def test_records_stay_in_the_file(self):
        store, other = self.open(), self.open("b.db")
        store.set_record("cursor", b"\0\xff")
        other.merge(store)
        self.assertEqual((self.open().record("cursor"), other.record("cursor")), (b"\0\xff", None))
        store.set_record("cursor", b"")
        self.assertIsNone(store.record("cursor"))

    def test_only_idle_documents_are_unloaded(self):
        self.filled()
        for options, cached in [({}, 8), ({"cached_documents": 2}, 2)]:
            store = self.open(**options)
            for name in NAMES:
                store.document(name).get("")
            self.assertAlmostEqual(store.unload_idle(3600), cached, delta=1)
            with store.document(NAMES[0]):
                self.assertEqual(store.unload_idle(0), 1)

    def test_a_wait_ends_with_another_process_s_commit_its_time_or_ctrl_c(self):
        store = self.open()
        seen = store.revision()
        self.assertEqual(store.wait(seen, 0.06), seen)
        self.assert_ctrl_c_ends(lambda: store.wait(seen))
        self.start("set", "a.db", "/n", "1")
        self.assertNotEqual(seen := store.wait(seen), 0)
        self.assertEqual((store.revision(), store.documents()), (seen, ["main"]))
        threading.Timer(0.1, store.close).start()
        self.assertRaisesRegex(aunar.MisuseError, "closed", store.wait, seen)


class Options(StoreTest):
    def test_create_starts_from_a_template_and_overwrites_nothing(self):
        with aunar.Store.create(
            self.folder / "a.db", aunar.Document.template({"n": 1}), "start", author="Ana"
        ) as store:
            put(store, "start", "/m", 2)
            self.assertEqual(store.document("start").blame("/m")[0].author, "Ana")
        self.assertRaises(aunar.InputOutputError, aunar.Store.create, self.folder / "a.db")
        self.assertRaises(aunar.DamagedError, aunar.Store.create, self.folder / "b.db", b"nonsense")
        self.assert_reads("a.db", {"n": 1, "m": 2}, "--doc", "start")

    def test_a_bad_option_is_named_and_makes_no_file(self):
        self.assertRaisesRegex(TypeError, "autor", self.open, autor="Ana")
        self.assertRaisesRegex(ValueError, "log_bytes.*negative", self.open, log_bytes=-1)
        self.assertRaisesRegex(ValueError, "cached_documents.*wrong type", self.open, cached_documents="many")
        self.assertRaisesRegex(TypeError, "function", self.open, executor=1)
        self.assertEqual(self.files(), {})

    def test_busy_timeout_ends_the_wait_for_another_writer(self):
        store = self.open(busy_timeout=0.05)
        with contextlib.closing(sqlite3.connect(self.folder / "a.db", isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            self.assertRaisesRegex(aunar.InputOutputError, "50 ms|0.05", put, store, "main", "/n", 1)

    def test_max_input_bytes_bounds_bundles_and_lines(self):
        store, small = self.open(), self.open("b.db", max_input_bytes=1000)
        put(store, "main", "/text", "x" * 5000)
        self.assertRaises(aunar.LimitError, small.merge, store.bundle())
        self.assertRaises(aunar.LimitError, small.import_lines, io.StringIO(" " * 2000 + "{}"))

    def test_log_bytes_bounds_the_log(self):
        logs = []
        for name, most in [("a.db", 0), ("b.db", None)]:
            store = self.open(name, log_bytes=most)
            with store.batch():
                for count in range(40):
                    put(store, "main", "/bytes", random.Random(count).randbytes(1000))
            logs.append(store.info().documents[0].log_bytes)
        self.assertLess(*logs)

    def test_on_error_is_told_what_listeners_raise(self):
        errors = []
        store = self.open(on_error=errors.append)
        store.document().subscribe("", lambda _: 1 / 0)
        store.follow(lambda _: [][0])
        put(store, "main", "/n", 1)
        self.assertCountEqual(map(type, errors), [ZeroDivisionError, IndexError])

    def test_an_executor_alone_brings_others_changes_and_is_offered_again_what_it_refused(self):
        tasks, errors, heard, refusals = queue.Queue(), [], [], [OverflowError()] * 3

        def submit(task):
            if refusals:
                raise refusals.pop()
            tasks.put(task)

        document = self.open(executor=submit, on_error=errors.append).document()
        document.subscribe("", heard.append)
        self.aunar("set", "a.db", "/n", "1")
        task = tasks.get(timeout=60)
        self.assertEqual((document.get("/n"), heard), ([], []))
        task()
        self.assertEqual((document.get("/n"), len(heard)), ([1], 1))
        self.assertEqual([type(error) for error in errors], [OverflowError])


class Values(StoreTest):
    def test_the_example(self):
        store = self.open()
        stock = store.value("stock", aunar.PNCounter)
        stock.change(lambda counter, me: counter.increment(me, 5))
        assert stock.get().value == 5

    def test_every_plain_type_passes_through_a_server(self):
        edits = {
            aunar.GCounter: lambda value, me: value.increment(me),
            aunar.PNCounter: lambda value, me: value.decrement(me),
            aunar.BoundedCounter: lambda value, me: value.increment(me, 3) | value.decrement(me),
            aunar.GSet: lambda value, me: value.add(me),
            aunar.TwoPhaseSet: lambda value, me: value.add(me)[0],
            aunar.ORSet: lambda value, me: value.add(me, [me]),
            aunar.LWWRegister: lambda value, me: value.set(me, me, 1),
            aunar.MVRegister: lambda value, me: value.set(me, me),
            aunar.EnableWinsFlag: lambda value, me: value.enable(me),
            aunar.DisableWinsFlag: lambda value, me: value.enable(me),
            aunar.ORSetMap: lambda value, me: value.add(me, "key", me),
            aunar.MVRegisterMap: lambda value, me: value.set(me, "key", me),
        }
        url, here, there = self.serve().url, self.open(), self.open("b.db")
        joined = {
            kind: here.value(kind.__name__, kind).change(edit) | there.value(kind.__name__, kind).change(edit)
            for kind, edit in edits.items()
        }
        for store in (here, there, here):
            aunar.sync_once(store, url)
        for kind, expected in joined.items():
            self.assertNotEqual(expected, kind())
            self.assertEqual([store.value(kind.__name__, kind).get() for store in (here, there)], [expected] * 2)

    def test_a_change_that_fails_leaves_the_value_and_what_was_lent_is_harmless(self):
        cart, lent = self.open().value("cart", aunar.ORSet), []
        cart.change(lambda value, me: lent.append(value) or value.add(me, "milk"))
        lent[0].add(1, "later")
        cart.get().add(1, "copy")
        self.assertRaises(ZeroDivisionError, cart.change, lambda value, me: (value.add(me, "eggs"), 1 / 0))
        self.assertRaisesRegex(TypeError, "its delta", cart.change, lambda value, me: value.add(me, "eggs") and None)
        self.assertEqual(list(cart.get()), ["milk"])
        cart.change(lambda value, me: value.add(me, "tea") and value)
        self.assertEqual(list(cart.get()), ["milk", "tea"])
        self.assertEqual(self.open().value("cart", aunar.ORSet).get(), cart.get())

    def test_merging_listening_and_closing(self):
        store, heard = self.open(), []
        stock = store.value("stock", aunar.GCounter)
        stock.subscribe(heard.append)
        for _ in range(2):
            stock.merge(aunar.GCounter().increment(7, 2))
        self.open().value("stock", aunar.GCounter).change(lambda counter, me: counter.increment(me))
        self.assertEqual((stock.get().value, heard), (3, ["local", "remote"]))
        self.assertRaises(TypeError, stock.merge, aunar.PNCounter())
        self.assertRaises(TypeError, store.value, "stock", int)
        self.assertRaises(aunar.WrongKindError, store.value, "stock", aunar.ORSet)
        self.assertRaises(aunar.WrongKindError, store.document, "stock")
        store.close()
        self.assertRaisesRegex(aunar.MisuseError, "this value is closed", stock.get)
