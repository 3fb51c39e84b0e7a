"""A client of its own changes its selection, wants one document and lists names, as docs/protocol.md says."""

from serving import ServerTest
from wire import CHANGE, HAVE, INQUIRY, LIST, NAMES, WANT, Client, select, sized


class Selections(ServerTest):
    def setUp(self):
        super().setUp()
        self.init("server.db")
        for name in ["my/a", "my/b", "secret"]:
            self.aunar("set", "server.db", "/n", 1, "--doc", name)
        (self.folder / "tokens.txt").write_text("token write my/", encoding="utf-8")
        self.server = self.serve("server.db", "--tokens", "tokens.txt")

    def client(self, *capabilities, names=()):
        client = self.enterContext(Client(self.server.port, "token", subprotocol="aunar.2"))
        return client.hello("inquire", *capabilities, names=names)

    def test_names_and_one_document_come_with_no_exchange_of_versions(self):
        client = self.client("want", "list")
        client.send(bytes([LIST]) + sized(b""))
        self.assertEqual(client.receive(NAMES, never=CHANGE).rest, b"\0" + sized(b"my/a") + sized(b"my/b"))
        client.send(bytes([WANT]) + sized(b"my/b"))
        self.assertEqual(client.receive(CHANGE, never=HAVE).sized(), b"my/b")
        self.assertEqual((have := client.receive(HAVE, never=CHANGE)).sized(), b"my/b")
        client.send(bytes([WANT]) + sized(b"my/b") + have.rest)
        client.receive(HAVE, never=CHANGE)

    def test_only_the_names_that_are_new_to_a_selection_are_asked_about(self):
        client = self.client("select", names=["my/none"])
        client.send(select(added=["my/b"]))
        self.assertEqual(client.receive(INQUIRY).rest, sized(b"my/b"))

    def test_each_is_held_to_the_grant_and_to_the_capabilities(self):
        for capability, message, reason in [
            ("select", select(added=["secret"]), "may not use the document 'secret'"),
            ("select", select(prefix="s"), "may not use"),
            ("want", bytes([WANT]) + sized(b"secret"), "may not use the document 'secret'"),
            ("want", bytes([HAVE]) + sized(b"my/a"), "nothing asked for"),
            ("list", bytes([NAMES, 0]), "unasked"),
            ("list", select(), "not agreed on"),
        ]:
            client = self.client(capability)
            client.send(message)
            self.assertIn(reason, client.refusal())
