"""Release 1.0 and today's build sync with each other, by each channel."""

import json
import subprocess

from release import NEW, OLD, OLD_TREE, MixedTest
from support import ROOT
from test_live_sync import noise

START = {"n": {"$counter": 1}, "s": {"$set": [1]}, "t": {"$text": "ab"}, "l": [1, 2], "m": {"k": 1}, "v": 0}
MERGED = {"n": 6, "s": [1, 2, 3], "t": "<ab>", "l": [2, 1, 3], "v": {"$conflict": ["new", "old"]}}
STORES = {OLD: "old.db", NEW: "new.db"}
CLIENT = """
const { Store, connect } = await import(process.argv[1]);
const store = Store.memory();
const link = connect(store, process.argv[2]);
await link.wait();
store.document().change((tx) => tx.increment("/n", 10));
await link.wait();
await store.close();
"""


class MixedFleet(MixedTest):
    def setUp(self):
        """Each release makes its store from the same template, and edits it."""
        super().setUp()
        for program, store in STORES.items():
            self.by(program, "init", store, "--from", "-", "--typed", stdin=json.dumps(START))
        for words in ["incr /n 2", "add /s 2", "splice /t 0 0 <", "move /l/1 0", "remove /m", "set /v old"]:
            self.by(OLD, words.split()[0], "old.db", *words.split()[1:])
        for words in ["incr /n 3", "add /s 3", "splice /t 2 0 >", "insert /l/- 3", "set /m/k 2", "set /v new"]:
            self.by(NEW, words.split()[0], "new.db", *words.split()[1:])

    def assert_merged(self):
        """Either release reads either store alike."""
        digests = set()
        for program in [OLD, NEW]:
            for store in STORES.values():
                with self.release(program):
                    self.assert_reads(store, MERGED)
                    self.assertEqual([each["path"] for each in self.conflicts(store)], ["/m", "/v"])
                    self.aunar("verify", store)
                    digests.add(self.info(store)["digest"])
        self.assertEqual(len(digests), 1)

    def sync_through(self, target, *flags):
        for program in [OLD, NEW, OLD]:
            self.by(program, "sync", STORES[program], target, *flags)
        self.assert_merged()

    def through_server(self, program, client_tree):
        with self.release(program):
            server = self.serve()
        self.sync_through(server.url, "--verify")
        package = client_tree / "bindings/js/dist/index.js"
        subprocess.run(["node", "--input-type=module", "-e", CLIENT, package, server.url], check=True, timeout=60)
        self.assertEqual(self.by(program, "get", "server.db", "/n"), "16\n")

    def test_through_a_server_of_1_0(self):
        self.through_server(OLD, ROOT)

    def test_through_a_server_of_today(self):
        self.through_server(NEW, OLD_TREE)

    def test_by_bundle(self):
        for sender, receiver in [(OLD, NEW), (NEW, OLD)]:
            self.by(receiver, "summary", STORES[receiver], "-o", "has.summary")
            self.by(sender, "bundle", STORES[sender], "-o", "lacks.bundle", "--since", "has.summary")
            self.by(receiver, "merge", STORES[receiver], "lacks.bundle")
        self.assert_merged()

    def test_through_one_folder(self):
        (self.folder / "box").mkdir()
        self.sync_through("box")

    def test_through_one_encrypted_folder(self):
        (self.folder / "box").mkdir()
        self.by(OLD, "keygen", "-o", "box.key")
        self.sync_through("box", "--key-file", "box.key")

    def test_each_writes_to_the_other_s_file(self):
        self.by(NEW, "merge", "old.db", "new.db")
        self.by(OLD, "merge", "new.db", "old.db")
        self.assert_merged()


class WhatIsNewSince(MixedTest):
    """1.0 reads the values of what today's build writes, and passes on the notes that it does not know."""

    def setUp(self):
        super().setUp()
        self.by(OLD, "init", "relay.db")

    def relay(self, *stores):
        for store in [*stores, stores[0]]:
            self.by(OLD, "bundle", store, "-o", "out.bundle")
            self.by(OLD, "merge", "relay.db", "out.bundle")
            self.by(OLD, "compact", "relay.db")
            self.by(OLD, "sync", "relay.db", store)

    def test_an_overlap_of_imports(self):
        for store in ["a.db", "b.db"]:
            self.by(NEW, "init", store, "--from", "-", stdin='["x"]')
            self.by(NEW, "import", store, "-", stdin='["x","y"]')
        self.relay("a.db", "b.db")
        self.assertEqual(self.by(OLD, "get", "relay.db"), '["x","y","y"]\n')
        self.assertEqual([each["kind"] for each in self.conflicts("b.db")], ["overlap"])

    def test_a_tracked_file_s_order_and_layout(self):
        text = '{\r\n\t"z": 1,\r\n\t"a": {\r\n\t\t"y": 2,\r\n\t\t"b": 3\r\n\t}\r\n}\r\n'
        (self.folder / "a.json").write_bytes(text.encode())
        self.by(NEW, "init", "a.db")
        self.by(NEW, "init", "b.db")
        self.by(NEW, "track", "a.db", "a.json")
        self.relay("a.db", "b.db")
        self.assertEqual(self.by(OLD, "get", "relay.db"), '{"a":{"b":3,"y":2},"z":1}\n')
        self.by(OLD, "set", "relay.db", "/a/b", "4")
        self.relay("a.db", "b.db")
        for store, file in [("a.db", "a.json"), ("b.db", "b.json")]:
            self.by(OLD, "verify", store)
            self.by(NEW, "track", store, file)
            self.assertEqual((self.folder / file).read_bytes().decode(), text.replace("3", "4"))


class LargeDocuments(MixedTest):
    """Their logs are cut, which today's build notes in the store, and they go in parts."""

    def summary(self, store):
        self.aunar("summary", store, "-o", "has.summary")
        return (self.folder / "has.summary").read_bytes()

    def test_both_releases_follow_a_server_of_either_while_both_write_to_its_store(self):
        for number, program in enumerate([OLD, NEW]):
            stores = {client: self.init(f"{number}-{name}") for client, name in STORES.items()}
            served = self.init(f"served{number}.db", {"n": 0})
            with self.release(program):
                server = self.serve(served)
            for client, store in stores.items():
                with self.release(client):
                    self.start("sync", store, server.url, "--watch")
            writers = [*stores.items(), (OLD, served), (NEW, served)]
            for turn, (writer, store) in enumerate(writers * 2):
                value = json.dumps({"bulk": noise(30_000 if turn < len(writers) else 900_000)})
                self.by(writer, "import", store, "-", "--doc", f"upload{turn}", stdin=value)
                self.by(writer, "set", store, f"/k{turn}", noise(30_000))
            everything = [served, *stores.values()]
            self.eventually(lambda each=everything: len({self.summary(store) for store in each}) == 1)
            for store in everything:
                self.assertEqual(len(self.info(store)["documents"]), 9)
                for reader in STORES:
                    self.by(reader, "verify", store)

    def test_1_0_refuses_a_store_that_has_shards_and_takes_its_bundle(self):
        bulk = noise(4_000_000)
        self.by(OLD, "init", "shared.db", "--from", "-", stdin=json.dumps({"bulk": bulk, "n": 0}))
        self.aunar("set", "shared.db", "/n", "1")
        self.assertEqual(self.by(OLD, "get", "shared.db", "/n"), "1\n")
        self.aunar("compact", "shared.db")
        with self.release(OLD):
            for words in [("get", "shared.db", "/n"), ("set", "shared.db", "/n", "2")]:
                self.refused(1, "has store format 2, which is newer .* upgrade Aunar", *words)
        self.aunar("bundle", "shared.db", "-o", "all.bundle")
        self.by(OLD, "init", "old.db")
        self.by(OLD, "merge", "old.db", "all.bundle")
        self.assertTrue(json.loads(self.by(OLD, "get", "old.db")) == {"bulk": bulk, "n": 1})
