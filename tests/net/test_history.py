"""A server gives its clients its history, and records the users of their tokens."""

import json
import signal

from serving import ServerTest
from test_live_sync import noise
from wire import ACK, CHANGE, HISTORY, MARK, Client, Reader, ask_history, sized, unseal

LIMIT, DENIED = 4, 11
HISTORY_HEADER = 0x91


class ServersHistory(ServerTest):
    def serve_with(self, *tokens):
        (self.folder / "tokens.txt").write_text("\n".join(tokens), encoding="utf-8")
        self.aunar("history", self.init("server.db"), "--keep", "forever")
        return self.serve("server.db", "--tokens", "tokens.txt")

    def client(self, server, token):
        return self.enterContext(Client(server.port, token, subprotocol="aunar.2").hello("history"))

    def log(self, *flags):
        return json.loads(self.aunar("log", "server.db", "--json", *flags))

    def test_each_entry_has_the_user_of_the_token_that_brought_it(self):
        server = self.serve_with("a user=ana@example.org write", "b user=Zoë  write main", "c write")
        for token in "abc":
            store = self.init(f"{token}.db")
            self.aunar("set", store, f"/{token}", "1", "--author", "Mallory")
            self.env["AUNAR_TOKEN"] = token
            self.sync(store, server.url)
        self.aunar("set", "server.db", "/here", "1")
        self.assertEqual(
            [(entry["paths"], entry["author"], entry.get("user")) for entry in self.log()],
            [
                (["/here"], None, None),
                (["/c"], "Mallory", None),
                (["/b"], "Mallory", "Zoë"),
                (["/a"], "Mallory", "ana@example.org"),
            ],
        )

    def test_changes_that_come_at_once_keep_their_own_users_whatever_their_size(self):
        users = [f"user{number}" for number in range(6)]
        server = self.serve_with(*(f"{user}-token user={user} write" for user in users))
        for size in [1, 200_000]:
            deltas = {}
            for user in users:
                source = self.serve(self.init(f"{user}-{size}.db", {f"{user}-{size}": noise(size)}))
                with Client(source.port).hello() as reader:
                    reader.ask_for_everything()
                    deltas[user] = reader.receive(CHANGE).rest
                self.stop(source)
            clients = {user: self.client(server, f"{user}-token") for user in users}
            server.send_signal(signal.SIGSTOP)  # So that it finds them all in one turn.
            for user, client in clients.items():
                client.send(bytes([CHANGE]) + deltas[user], bytes([MARK, 0]))
            server.send_signal(signal.SIGCONT)
            for client in clients.values():
                client.receive(ACK)
            self.assertCountEqual(
                [(entry["user"], entry["paths"]) for entry in self.log()[: len(users)]],
                [(user, [f"/{user}-{size}"]) for user in users],
            )

    def test_a_prefix_that_looks_like_a_user_is_still_a_prefix(self):
        server = self.serve_with("a write user=ana")
        self.env["AUNAR_TOKEN"] = "a"
        self.sync(self.init("a.db", {"n": 1}, "--doc", "user=ana/notes"), server.url)
        self.assertEqual([entry.get("user") for entry in self.log("--doc", "user=ana/notes")], [None])
        self.fails("only for names that start with 'user=ana'", "sync", self.init("b.db", {"n": 1}), server.url)

    def test_a_malformed_user_is_refused_at_the_start(self):
        self.init("server.db")
        for line, reason in [
            (b"a user= write", "line 1: .*user=NAME"),
            (b"a user=ana", "line 1: .*user=NAME"),
            (b"a user=ana user=bo write", "line 1: .*user=NAME"),
            (b"a user=\xff write", "256 bytes of UTF-8"),
            (b"a user=" + b"n" * 257 + b" write", "256 bytes of UTF-8"),
        ]:
            (self.folder / "tokens.txt").write_bytes(line)
            self.fails(reason, "serve", "server.db", "--tokens", "tokens.txt", "--listen", "127.0.0.1:0")

    def test_a_second_client_gets_what_it_may_read_and_learns_nothing_of_the_rest(self):
        server = self.serve_with("reader read ours/")
        for name in ["ours/notes", "theirs/1"]:
            self.aunar("set", "server.db", "/bulk", json.dumps(noise(60_000)), "--doc", name)
        client = self.client(server, "reader")
        client.send(*map(ask_history, ["theirs/1", "theirs/2", "ours/notes"]), ask_history("ours/notes", most=1000))
        there, absent, whole, too_large = (client.history() for _ in range(4))
        self.assertEqual(there[0], DENIED)
        self.assertEqual(there, (absent[0], absent[1].replace("theirs/2", "theirs/1")))
        self.assertGreater(len(whole), 30_000)
        self.assertEqual(Reader(unseal(whole, header=HISTORY_HEADER)).sized(), b"ours/notes")
        self.assertEqual(too_large[0], LIMIT)
        client.send(ask_history("ours/absent"))
        self.assertLess(len(client.history()), 100)
        self.assertEqual([entry["name"] for entry in self.info("server.db")["documents"]], ["ours/notes", "theirs/1"])

    def test_a_client_that_breaks_the_rules_is_closed(self):
        server = self.serve_with("a write")
        for messages, reason in [
            ([ask_history("main")] * 5, "too many histories"),
            ([bytes([HISTORY, 0]) + b"unasked"], "more history came than was asked for"),
            ([ask_history("main")[:1] + sized(b"main")], "end"),
        ]:
            client = self.client(server, "a")
            client.send(*messages)
            self.assertIn(reason, client.refusal())
        with Client(server.port, "a", subprotocol="aunar.2").hello("decline") as client:
            client.send(ask_history("main"))
            self.assertIn("not agreed on", client.refusal())
