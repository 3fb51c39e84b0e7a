"""Release 1.0 shares a file of many documents, and keeps out of one that has an index."""

import json

from release import NEW, OLD, MixedTest


class ManyDocuments(MixedTest):
    def setUp(self):
        super().setUp()
        self.write("assets.jsonl", "".join(f'{{"id":{number}}}\n' for number in range(1100)))
        self.by(NEW, "init", "new.db")
        self.by(NEW, "import", "new.db", "assets.jsonl", "--lines", "--name", "asset/{/id}")

    def counts(self):
        listed = json.loads(self.by(NEW, "ls", "new.db", "--json"))
        return {one["name"]: one["conflicts"] for one in listed if one["conflicts"]}

    def clash(self, program, document, path):
        self.by(program, "set", "new.db", path, "ours", "--doc", document)
        self.by(OLD, "set", "old.db", path, "theirs", "--doc", document)
        self.by(program, "merge", "new.db", "old.db")

    def test_conflicts_are_counted_whichever_release_wrote_last(self):
        self.by(OLD, "init", "old.db")
        self.clash(NEW, "asset/1", "/a")
        self.clash(NEW, "asset/2", "/a")
        self.clash(OLD, "asset/2", "/b")
        self.clash(OLD, "asset/3", "/a")
        self.assertEqual(self.counts(), {"asset/1": 1, "asset/2": 2, "asset/3": 1})
        self.assertEqual(len(json.loads(self.by(NEW, "conflicts", "new.db", "--all", "--json"))), 4)
        for program in [OLD, NEW]:
            self.by(program, "verify", "new.db")
        self.by(OLD, "resolve", "new.db", "/a", "--keep", 0, "--doc", "asset/1")
        self.assertEqual(self.counts(), {"asset/2": 2, "asset/3": 1})

    def test_1_0_refuses_a_file_only_while_it_has_an_index(self):
        self.by(NEW, "index", "new.db", "id", "/id")
        with self.release(OLD):
            self.refused(1, "has store format 2", "incr", "new.db", "/n")
        self.by(NEW, "index", "new.db", "id", "--remove")
        self.by(OLD, "incr", "new.db", "/n")
        self.by(OLD, "verify", "new.db")
