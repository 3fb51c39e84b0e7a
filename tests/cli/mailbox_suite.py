"""What holds for every mailbox. A test class mixes in `MailboxSuite` or `EncryptedSuite`, and says how to reach one."""

import contextlib
import json
import random
import signal
import sqlite3

from services import clean_environment
from support import CliTest
from wire import NEWER_DOCUMENT, bundle


def noise(size, seed=0):
    """Text that compresses to no less than `size` bytes."""
    return random.Random(seed).randbytes(size).hex()


class MailboxTest(CliTest):
    """A subclass has `target`, `blobs()`, which gives contents by name, `put(name, content)` and `delete(name)`."""

    key = ()

    def setUp(self):
        super().setUp()
        self.env = clean_environment()

    def sync(self, store, *flags):
        """Returns the report, with what went to standard error as `notes`."""
        done = self.attempt("sync", store, self.target, "--json", *self.key, *flags)
        self.assertEqual(done.returncode, 0, done.stderr.decode())
        return {**json.loads(done.stdout), "notes": done.stderr.decode()}

    def publish(self, store, path, value, *flags):
        """Writes a value and syncs. Returns the names of the blobs that this added."""
        before = set(self.blobs())
        self.aunar("set", store, path, value, *flags)
        self.sync(store)
        return sorted(set(self.blobs()) - before)

    def newcomer(self, *flags):
        """A new store that has synced once."""
        store = self.init(f"new{len(list(self.folder.glob('new*.db')))}.db")
        self.sync(store, *flags)
        return store

    def fails(self, message, store, *flags, target=None):
        """The sync exits 1 with one error that matches `message`, and the mailbox is as it was."""
        before = self.blobs()
        done = self.attempt("sync", store, target or self.target, *flags)
        self.assertEqual(done.returncode, 1, done.stderr.decode())
        self.assertRegex(done.stderr.decode(), f"(?m)^error: .*{message}")
        self.assertEqual(self.blobs(), before)
        return done.stderr.decode()

    def names_after_all_else(self, message, store, *flags):
        """The sync exits 1 with an error that matches `message`, whatever it has written."""
        done = self.attempt("sync", store, self.target, *self.key, *flags)
        self.assertEqual(done.returncode, 1, done.stderr.decode())
        self.assertRegex(done.stderr.decode(), f"(?m)^error: .*{message}")

    def rot(self, name):
        """Flips one bit in the middle of a blob."""
        content = bytearray(self.blobs()[name])
        content[len(content) // 2] ^= 1
        self.put(name, bytes(content))


class MailboxSuite:
    def test_three_stores_that_are_never_online_together_converge(self):
        stores = [self.init(f"{name}.db", {"list": [0], "gone": 1}) for name in "abc"]
        for number, store in enumerate(stores):
            self.aunar("set", store, f"/from/{number}", number)
            self.aunar("set", store, "/color", ["red", "green", "blue"][number])
            self.aunar("incr", store, "/visits", 10**number)
            self.aunar("set", store, "/n", number, "--doc", f"own{number}")
        self.aunar("remove", "b.db", "/gone")
        reports = [self.sync(store) for store in [*stores, "a.db", "b.db"]]
        self.assertEqual(reports[-1]["conflicts"], 1)
        color = {"$conflict": ["blue", "green", "red"]}
        for store in [*stores, self.newcomer()]:
            self.assert_reads(store, {"color": color, "from": {"0": 0, "1": 1, "2": 2}, "list": [0], "visits": 111})
            self.assertEqual([self.get(store, "/n", "--doc", f"own{n}") for n in range(3)], [0, 1, 2])
            self.assertEqual(self.info(store)["digest"], self.info("a.db")["digest"])

    def test_a_sync_with_nothing_to_do_reads_and_writes_no_blob(self):
        self.publish(self.init("a.db"), "/k", 1)
        other = self.newcomer()
        before = self.blobs()
        for store in ["a.db", other]:
            report = self.sync(store)
            self.assertEqual((report["sent_bytes"], report["received_bytes"], report["notes"]), (0, 0, ""))
        self.assertEqual(self.blobs(), before)

    def test_a_small_edit_of_a_document_of_megabytes_is_a_small_blob(self):
        self.sync(self.init("a.db", {"big": noise(1_500_000), "k": 0}))
        other = self.newcomer()
        self.aunar("set", "a.db", "/k", 1)
        self.assertLess(self.sync("a.db")["sent_bytes"], 200)
        self.assertLess(self.sync(other)["received_bytes"], 200)
        self.assert_reads(other, {"big": noise(1_500_000), "k": 1})

    def test_150_syncs_leave_few_blobs_and_few_bytes(self):
        stores = [self.init(f"{name}.db", {"text": noise(1000)}) for name in "ab"]
        for number in range(150):
            self.aunar("set", stores[number % 2], f"/k{number % 10}", number)
            self.sync(stores[number % 2], "--grace", 0)
        blobs = self.blobs()
        self.assertLessEqual(len(blobs), 64)
        self.assertLessEqual(sum(map(len, blobs.values())), 4 * self.info("b.db")["state_bytes"])
        self.assert_reads(self.newcomer(), {"text": noise(1000), **{f"k{n}": 140 + n for n in range(10)}})

    def test_a_replaced_blob_stays_for_the_grace_wait(self):
        self.sync(self.init("a.db", {"big": noise(5000), "k": 1}), "--grace", 3600)
        [large] = self.blobs()
        self.aunar("remove", "a.db", "/big")
        self.sync("a.db", "--grace", 3600)
        self.assertIn(large, self.blobs())
        self.assertEqual(self.sync("a.db", "--grace", 0)["sent_bytes"], 0)
        self.assertEqual([len(content) < 200 for content in self.blobs().values()], [True])
        self.assert_reads(self.newcomer(), {"k": 1})

    def test_a_damaged_blob_is_named_and_kept_and_the_rest_merges(self):
        self.sync(self.init("a.db", {"text": noise(1000)}))
        [cut] = self.publish(self.init("b.db"), "/b", 1, "--doc", "other")
        [empty] = self.publish(self.init("c.db"), "/c", 1, "--doc", "third")
        self.put(cut, self.blobs()[cut][:20])
        self.put(empty, b"")
        notes = self.sync(self.init("d.db"), "--grace", 0)["notes"]
        self.assertRegex(notes, f"skipped .*{cut}")
        self.assertRegex(notes, f"skipped .*{empty}")
        self.assert_reads("d.db", {"text": noise(1000)})
        self.sync("b.db", "--grace", 0)
        self.assert_reads(self.newcomer("--grace", 0), {"b": 1}, "--doc", "other")
        self.assertLessEqual({cut, empty}, set(self.blobs()))

    def test_verify_finds_a_merged_blob_that_has_rotted_and_heals_the_mailbox(self):
        self.sync(self.init("a.db", {"text": noise(1000)}))
        [name] = self.blobs()
        self.rot(name)
        self.assertIn(name, self.sync("a.db", "--verify")["notes"])
        self.assert_reads(self.newcomer(), {"text": noise(1000)})

    def test_changes_wait_for_their_base_and_a_lost_base_is_published_again(self):
        self.sync(self.init("a.db", {"text": noise(1000)}))
        [base] = self.blobs()
        [change] = self.publish("a.db", "/k", 1)
        self.delete(base)
        self.assertRegex(self.sync(self.init("b.db"))["notes"], f"{change}.*have not arrived")
        self.assert_reads("b.db", {})
        self.sync("a.db")
        self.sync("b.db")
        self.assert_reads("b.db", {"text": noise(1000), "k": 1})

    def test_a_mailbox_that_was_rolled_back_or_wiped_heals(self):
        self.sync(self.init("a.db", {"text": noise(1000)}))
        for lost in [self.publish("a.db", "/k", 1), None]:
            for name in lost or self.blobs():
                self.delete(name)
            self.sync("a.db", "--refill")
            self.assert_reads(self.newcomer(), {"text": noise(1000), "k": 1})

    def test_a_store_restored_from_a_backup_gets_its_own_writes_back(self):
        self.sync(self.init("a.db", {"text": noise(1000)}))
        backup = (self.folder / "a.db").read_bytes()
        self.publish("a.db", "/before", 1)
        self.write("a.db", backup)
        self.publish("a.db", "/after", 2)
        for store in ["a.db", self.newcomer()]:
            self.assert_reads(store, {"text": noise(1000), "before": 1, "after": 2})

    def test_documents_names_never_become_blobs_names(self):
        names = ["../x", "Notes", "notes", "CON", "a/b c\\d*>", "ñandú"]
        self.init("a.db")
        for name in names:
            self.aunar("set", "a.db", "/name", name, "--string", "--doc", name)
        self.sync("a.db")
        store = self.newcomer()
        self.assertEqual([self.get(store, "/name", "--doc", name) for name in names], names)
        for name in self.blobs():
            self.assertRegex(name, r"^[0-9a-f]{10}-[0-9a-f]{16}\.aunar$")

    def test_a_store_that_takes_some_documents_leaves_the_others_in_the_mailbox(self):
        self.init("a.db")
        for name in ["team/plan", "private"]:
            self.aunar("set", "a.db", "/text", noise(1000), "--string", "--doc", name)
        self.sync("a.db")
        narrow = self.newcomer("--prefix", "team/")
        self.assert_reads(narrow, {}, "--doc", "private")
        self.aunar("set", narrow, "/text", "short", "--doc", "team/plan")
        self.aunar("set", narrow, "/unshared", 1)
        self.sync(narrow, "--prefix", "team/", "--grace", 0)
        store = self.newcomer()
        self.assert_reads(store, {"text": "short"}, "--doc", "team/plan")
        self.assert_reads(store, {"text": noise(1000)}, "--doc", "private")
        self.assert_reads(store, {})
        self.sync(narrow)
        self.assert_reads(narrow, {"text": noise(1000)}, "--doc", "private")

    def test_a_deleted_document_leaves_every_blob_and_those_published_with_it_stay(self):
        writer, late, deleter = self.init("writer.db"), self.init("late.db"), self.init("deleter.db")
        secret, afterthought = noise(600, 1), noise(600, 2)
        self.aunar("set", writer, "/v", noise(600, 3), "--doc", "kept")
        self.publish(writer, "/v", secret, "--doc", "gone")
        self.sync(late)
        self.sync(deleter, "--doc", "gone")
        self.aunar("delete", deleter, "--doc", "gone")
        self.publish(late, "/late", afterthought, "--doc", "gone")
        self.sync(deleter, "--doc", "gone")

        for content in self.blobs().values():
            parts = self.aunar("inspect", self.write("blob", content), "--json", *self.key)
            self.init("reader.db")
            self.aunar("merge", "reader.db", "blob", *self.key)
            self.assertIn(self.attempt("get", "reader.db", "--doc", "gone").stdout, [b"", b"{}\n"], parts)
            (self.folder / "reader.db").unlink()
        self.assertLess(sum(map(len, self.blobs().values())), 2 * 600)
        newcomer = self.newcomer()
        self.assert_reads(newcomer, {"v": noise(600, 3)}, "--doc", "kept")
        self.refused(3, "'gone' has been deleted", "get", newcomer, "--doc", "gone")
        self.assertIn(afterthought, self.sync(late)["notes"])

    def test_an_evicted_document_stays_in_the_mailbox_and_comes_back(self):
        store = self.init("a.db")
        self.publish(store, "/first", 1)
        before = self.blobs()
        self.aunar("evict", store, "--doc", "main")
        self.sync(store, "--doc", "other")
        self.assertEqual(self.blobs(), before)
        self.publish(store, "/second", 2)
        for reader in [store, self.newcomer()]:
            self.assert_reads(reader, {"first": 1, "second": 2})

    def test_a_document_past_the_limit_does_not_hide_those_published_with_it(self):
        self.init("a.db", {"text": noise(20_000)}, "--doc", "big")
        for name in "az":
            self.aunar("set", "a.db", "/k", 1, "--doc", name)
        self.sync("a.db")
        self.names_after_all_else("limit", self.init("b.db", {"own": 1}), "--max-input", 10_000)
        self.assertEqual([self.get("b.db", "--doc", name) for name in ["a", "big", "z"]], [{"k": 1}, {}, {"k": 1}])
        self.assert_reads(self.newcomer(), {"own": 1})

    def test_a_document_that_is_damaged_in_the_store_is_named_and_the_others_sync(self):
        self.check_damage_to_a_snapshot(part=1)

    def test_so_is_one_whose_version_cannot_be_read(self):
        self.check_damage_to_a_snapshot(part=0)

    def check_damage_to_a_snapshot(self, part):
        self.init("a.db", {"text": noise(50_000)}, "--doc", "rotten")
        with contextlib.closing(sqlite3.connect(self.folder / "a.db")) as database, database:
            database.execute("UPDATE snapshots SET checksum = 1 WHERE part = ?", [part])
        self.init("b.db")
        # It fails first in giving the document, and then in taking the other store's.
        for number, theirs in enumerate(["other", "rotten"]):
            self.aunar("set", "a.db", "/a", number, "--doc", "shared")
            self.aunar("set", "b.db", "/b", number, "--doc", "shared")
            self.publish("b.db", "/b", number, "--doc", theirs)
            self.names_after_all_else("the document 'rotten': .*a.db is damaged", "a.db")
            self.sync("b.db")
            for store in ["a.db", "b.db"]:
                self.assert_reads(store, {"a": number, "b": number}, "--doc", "shared")
        self.assertEqual(self.sync("a.db", "--doc", "shared")["notes"], "")

    def test_watch_carries_edits_both_ways_until_interrupted(self):
        first = {"first": noise(1000)}  # It outweighs the edits, so nothing is compacted while the test looks.
        watcher = self.start("sync", self.init("a.db", first), self.target, "--watch", *self.key)
        self.init("b.db")
        self.eventually(lambda: self.sync("b.db") and self.get("b.db") == first)
        self.aunar("set", "a.db", "/out", 2)
        self.eventually(lambda: self.sync("b.db") and "out" in self.get("b.db"))
        self.publish("b.db", "/in", 3)
        # NATS is polled only every 30 seconds, so there this needs the push.
        self.eventually(lambda: "in" in self.get("a.db"), seconds=20)
        watcher.send_signal(signal.SIGINT)
        self.assertEqual(watcher.wait(timeout=20), 0)
        self.assertEqual(self.sync("a.db")["received_bytes"], 0)


class PlainSuite(MailboxSuite):
    def test_a_part_that_cannot_be_taken_is_named_and_keeps_its_blob_and_hides_no_other(self):
        [name] = self.publish(self.init("first.db"), "/k", 1)
        # That blob is a header, a count, the name "main", an empty base, a length, the state, and a checksum.
        state = self.blobs()[name][9:-4]
        for number, (document, part, message) in enumerate(
            [
                (b"m", NEWER_DOCUMENT, f"the document 'm' in .*{name}: .*upgrade"),
                (b"m", b"rubbish", "the document 'm' .*checksum"),
                (b"m\xff\n", state, r"the document 'm\?\?' .*UTF-8"),
            ]
        ):
            for each in self.blobs():
                self.delete(each)
            self.put(name, bundle({b"a": state, document: part, b"z": state}))
            store = self.init(f"{number}.db", {"own": 1})
            self.names_after_all_else(message, store)
            for value in noise(3000), "short":
                self.aunar("set", store, "/text", value, "--string", "--doc", "a")
                self.aunar("set", store, "/text", value, "--string", "--doc", "z")
                self.names_after_all_else(message, store, "--grace", 0)
            self.assertIn(name, self.blobs())
            narrow = self.init(f"narrow{number}.db")
            self.assertEqual(self.sync(narrow, "--doc", "z", "--doc", "main")["notes"], "")
            self.assert_reads(narrow, {"k": 1, "text": "short"}, "--doc", "z")
            self.assert_reads(narrow, {"own": 1})

    def test_with_a_key_no_plain_blob_is_accepted(self):
        self.publish(self.init("a.db"), "/k", 1)
        self.aunar("keygen", "-o", "key")
        self.fails("is not encrypted", "a.db", "--key-file", "key")
        self.fails("is not encrypted", self.init("b.db", {"own": 1}), "--key-file", "key")
        self.assert_reads("b.db", {"own": 1})


class EncryptedSuite(MailboxSuite):
    key = ("--key-file", "key")

    def setUp(self):
        super().setUp()
        self.aunar("keygen", "-o", "key")

    def test_blobs_show_no_content_and_no_documents_name(self):
        self.publish(self.init("a.db"), "/password", "hunter2", "--doc", "secrets")
        [content] = self.blobs().values()
        self.assertNotRegex(content, b"hunter2|password|secrets")

    def test_a_wrong_or_missing_key_is_an_error_even_for_a_store_that_has_read_every_blob(self):
        self.publish(self.init("a.db"), "/k", 1)
        self.aunar("set", "a.db", "/k", 2)
        self.aunar("keygen", "-o", "other-key")
        for store in ["a.db", self.init("b.db", {"own": 1})]:
            self.fails("wrong key", store, "--key-file", "other-key", "--grace", 0)
            self.fails("is encrypted, and no key was given", store, "--grace", 0)
        self.sync("a.db")
        self.assert_reads(self.newcomer(), {"k": 2})

    def test_with_no_key_nothing_is_published_beside_a_blob_that_is_half_copied_or_too_large(self):
        [name] = self.publish(self.init("a.db"), "/k", noise(1000))
        self.fails("limit", self.init("b.db", {"own": 1}), "--max-input", 500)
        self.put(name, self.blobs()[name][:100])
        for store in ["a.db", "b.db", "a.db", "b.db"]:
            self.fails("no key was given", store)

    def test_with_no_key_a_store_that_had_one_does_not_refill_the_mailbox(self):
        self.delete(*self.publish(self.init("a.db"), "/k", 1))
        for _ in range(2):
            self.fails("under a key, and no key was given", "a.db", "--refill")
        self.sync("a.db", "--refill")
        self.assert_reads(self.newcomer(), {"k": 1})
