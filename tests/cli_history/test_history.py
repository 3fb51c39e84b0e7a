"""`history`, `log`, `checkpoint`, `--at`, `diff` and `revert`, in a store and at a server."""

import json
import re
from datetime import datetime, timedelta, timezone

from serving import ServerTest
from support import CliTest

EDITS = [
    ["set", "/title", "Trip"],
    ["splice", "/body", 0, 0, "Walk to the sea"],
    ["mark", "/body", 0, 4, "bold"],
    ["incr", "/votes", 3],
    ["add", "/tags", "sun"],
    ["set", "/tree", '{"$tree":[{"t":"a"},{"t":"b"}]}', "--typed"],
    ["move", "/tree/0", "/tree/1/children/-"],
    ["splice", "/body", 0, 4, "Cycle"],
    ["discard", "/tags", "sun"],
    ["incr", "/votes", -1],
    ["remove", "/title"],
]


class Past(CliTest):
    def setUp(self):
        super().setUp()
        self.aunar("history", self.init("a.db"), "--keep", "forever")
        self.states = []
        for command, *words in EDITS:
            self.aunar(command, "a.db", *words, "--author", "Ana")
            self.states.append(self.get("a.db"))

    def log(self, *words):
        return json.loads(self.aunar("log", "a.db", "--json", *words))

    def test_each_entry_reads_back_by_its_id_and_by_its_time_in_any_zone(self):
        log = self.log()
        self.assertEqual([entry["id"] for entry in log], list(range(len(EDITS), 0, -1)))
        self.assertEqual(
            {**log[0], "time": 0}, {"id": 11, "time": 0, "author": "Ana", "label": None, "paths": ["/title"]}
        )
        for entry in log:
            elsewhere = datetime.fromisoformat(entry["time"]).astimezone(timezone(timedelta(hours=-5, minutes=-30)))
            for when in [entry["id"], entry["time"], elsewhere.isoformat()]:
                self.assert_reads("a.db", self.states[entry["id"] - 1], "--at", when)
        self.assert_reads("a.db", self.states[-1], "--at", "0s")
        self.assertEqual(json.loads(self.aunar("spans", "a.db", "/body", "--at", 2)), [{"insert": "Walk to the sea"}])

    def test_a_path_and_a_limit_narrow_the_log(self):
        self.assertEqual([entry["id"] for entry in self.log("/body")], [8, 3, 2])
        self.assertEqual([entry["id"] for entry in self.log("/body", "--limit", 2)], [8, 3])
        self.assertEqual(self.log("--doc", "other"), [])

    def test_a_diff_patches_a_copy_from_one_state_to_another(self):
        self.aunar("import", self.init("copy.db"), self.write("1.json", self.aunar("get", "a.db", "--at", 1)))
        for start, end in [(1, 7), (7, 11), (11, 3), (3, 9)]:
            self.aunar("patch", "copy.db", "-", stdin=self.aunar("diff", "a.db", start, end))
            self.assert_reads("copy.db", self.states[end - 1])
            self.assertEqual(self.aunar("spans", "copy.db", "/body"), self.aunar("spans", "a.db", "/body", "--at", end))

    def test_a_terminal_gets_a_diff_to_read(self):
        def shown(*words):
            return self.on_terminal("diff", "a.db", *words, TERM="dumb")

        self.assertEqual(shown("2", "3"), '/body\n  "Walk" now has the marks {"bold":true}\n')
        self.assertIn("/body\n  [-Walk-]{+Cycle+} to the sea\n", shown("7", "8"))
        self.assertEqual(shown("8"), '/tags/0\n- "sun"\n/title\n- "Trip"\n/votes\n- 3\n+ 2\n')
        self.aunar("splice", "a.db", "/body", 16, 0, "!")
        self.assertEqual(shown("11"), "/body\n  Cycle to the sea{+!+}\n")
        self.assertEqual(shown("12"), "no differences\n")
        self.assertEqual(json.loads(shown("10", "11", "--json")), [{"op": "remove", "path": "/title"}])

    def test_a_revert_syncs_and_keeps_a_concurrent_edit(self):
        self.aunar("sync", "a.db", self.init("b.db"))
        self.aunar("splice", "b.db", "/body", 16, 0, "!")
        self.aunar("revert", "a.db", "/body", "--to", 3, "--author", "Ben")
        self.assertEqual((self.log()[0]["author"], self.log()[0]["paths"]), ("Ben", ["/body"]))
        self.aunar("sync", "a.db", "b.db")
        self.assert_reads("b.db", {**self.states[-1], "body": "Walk to the sea!"})

    def test_a_diff_leaves_out_what_went_and_came_back(self):
        self.aunar("set", "a.db", "/cards", '[{"l":[1,2,3],"n":1}]')
        self.aunar("checkpoint", "a.db", "v1")
        self.aunar("remove", "a.db", "/cards/0/l")
        self.aunar("remove", "a.db", "/tree")
        self.aunar("splice", "a.db", "/body", 0, 5, "Run")
        self.aunar("revert", "a.db", "--to", "v1")
        self.assertEqual(json.loads(self.aunar("diff", "a.db", "v1")), [])
        self.aunar("set", "a.db", "/cards/0/n", 2)
        self.assertEqual(
            json.loads(self.aunar("diff", "a.db", "v1")), [{"op": "replace", "path": "/cards/0/n", "value": 2}]
        )

    def test_a_checkpoint_outlasts_the_policy_and_a_backup_has_it(self):
        self.aunar("checkpoint", "a.db", "v1")
        self.aunar("set", "a.db", "/title", "Later")
        self.assertRegex(self.aunar("log", "a.db"), r"\n11  \S+ \S+ UTC  Ana  \(v1\) /title\n")
        self.aunar("history", "a.db", "--keep", "off")
        self.aunar("compact", "a.db")
        self.aunar("backup", "a.db", "b.db")
        self.assert_reads("b.db", self.states[-1], "--at", "v1")
        self.assertGreater(self.info("a.db")["documents"][0]["history_bytes"], 0)
        self.aunar("checkpoint", "a.db", "v1", "--remove")
        self.assertNotIn("history_bytes", self.info("a.db")["documents"][0])
        self.assertIn(b"`aunar history a.db --keep 90d`", self.attempt("log", "a.db").stderr)

    def test_policies_are_listed_and_an_exception_may_come_before_its_rule(self):
        self.aunar("history", "a.db", "--keep", "off", "--prefix", "tmp/")
        self.assertEqual(json.loads(self.aunar("history", "a.db", "--json")), {"": "forever", "tmp/": "off"})
        self.aunar("history", self.init("b.db"), "--keep", "off", "--prefix", "tmp/")
        self.aunar("history", "b.db", "--keep", "forever")
        for name, entries in [("tmp/a", 0), ("main", 1)]:
            self.aunar("incr", "b.db", "/n", "--doc", name)
            self.assertEqual(len(json.loads(self.aunar("log", "b.db", "--json", "--doc", name))), entries)

    def test_bad_input_is_refused_by_its_cause(self):
        self.aunar("checkpoint", "a.db", "v1")
        oldest = re.escape(self.log()[-1]["time"])
        for code, message, words in [
            (3, "no entry 99", "get a.db --at 99"),
            (3, "no checkpoint 'v2'", "diff a.db v1 v2"),
            (3, "no checkpoint 'v2'", "checkpoint a.db v2 --remove"),
            (3, f"oldest entry is 1, of {oldest}", "revert a.db --to 3d"),
            (3, "/nothing", "revert a.db /nothing --to 1"),
            (1, "2027-02-30", "get a.db --at 2027-02-30"),
            (1, "'soon' is no policy", "history a.db --keep soon"),
            (1, "has it", "checkpoint a.db v1"),
            (1, "an id or a time", "checkpoint a.db 3d"),
            (2, "--prefix needs --keep", "history a.db --prefix x"),
            (2, "--to is required", "revert a.db"),
            (2, "--limit must be a whole number", "log a.db --limit few"),
        ]:
            with self.subTest(words):
                self.refused(code, message, *words.split())


class AtAServer(ServerTest):
    def test_a_client_reads_the_shared_history_and_syncs_nothing(self):
        self.aunar("history", self.init("server.db"), "--keep", "forever")
        url = self.serve().url
        for name in ["Ana", "Ben"]:
            self.aunar("set", self.init(f"{name}.db"), f"/{name}", 1, "--author", name)
            self.sync(f"{name}.db", url)
        self.aunar("set", self.init("a.db"), "/private", 1)
        before = self.files()
        log = json.loads(self.aunar("log", "a.db", "--from", url, "--json"))
        self.assertEqual([(entry["author"], entry["paths"]) for entry in log], [("Ben", ["/Ben"]), ("Ana", ["/Ana"])])
        self.assert_reads("a.db", {"Ana": 1}, "--at", 1, "--from", url)
        patch = json.loads(self.aunar("diff", "a.db", 1, "--from", url))
        self.assertEqual(patch, [{"op": "add", "path": "/Ben", "value": 1}])
        self.assertEqual(self.files()[self.folder / "a.db"], before[self.folder / "a.db"])
        self.assert_reads("server.db", {"Ana": 1, "Ben": 1})

    def test_flags_that_do_not_fit_and_a_server_that_is_away(self):
        self.init("a.db")
        self.refused(2, "--from takes a server", "log", "a.db", "--from", "folder")
        self.refused(2, "--timeout would do nothing", "log", "a.db", "--timeout", 1)
        server = self.serve()
        self.stop(server)
        self.refused(2, "needs --at", "get", "a.db", "--from", server.url)
        self.fails("", "log", "a.db", "--from", server.url, "--timeout", 1)
