"""Handles, edits with no delta, and JSON as text, in Python."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import languages  # noqa: F401
from serving import ServerTest

# isort: split
import aunar


class InMemory(ServerTest):
    def make(self):
        return aunar.Document()

    def test_the_manuals_example(self):
        document = self.make()
        body = document.handle("/body")
        body.splice(0, 0, "a kite")  # A transaction of its own.
        with document.edit() as tx:
            body.splice(2, 0, "red ")  # These two are one.
            tx.mark(body.path, 2, 5, "bold")
        assert document.to_json_text() == '{"body":"a red kite"}'

    def test_a_handle_edits_a_text_a_map_and_a_list(self):
        document = self.make()
        text, members, items = map(document.handle, ["/text", "/map", "/list"])
        text.splice(0, 0, "😀ab")
        text.splice(1, 1)
        members.set("a/~b", "as it is")
        members.set("gone", 1)
        members.set("count", {"$counter": 2}, typed=True)
        members.remove("gone")
        with document.edit() as tx:
            tx["/list"] = ["a", "b"]
        items.insert(2, {"$text": "c"}, typed=True)
        items.remove(0)
        self.assertEqual(
            document.to_json(typed=True),
            {
                "text": {"$text": "😀b"},
                "map": {"a/~b": "as it is", "count": {"$counter": 2}},
                "list": ["b", {"$text": "c"}],
            },
        )

    def test_a_handle_follows_its_node_whoever_moves_it(self):
        document = self.make()
        with document.edit() as tx:
            tx.set("/tree", {"$tree": [{"n": 0}, {"n": 1}, {"n": 2}]}, typed=True)
        node, children = document.handle("/tree/0"), document.handle("/tree/1/children")
        other = aunar.Document(document.save())
        with other.change() as tx:
            tx.move("/tree/0", 2)
        document.merge(tx.delta)
        node.move(children, 0)
        node.set("n", "moved")
        self.assertEqual(document["/tree/0/children/0/n"], "moved")
        self.assertEqual(other[node.path + "/n"], 0)

    def test_an_edit_joins_the_open_transaction_and_is_otherwise_one_of_its_own(self):
        document, other = self.make(), aunar.Document()
        text, heard = document.handle("/text"), []
        document.subscribe("/text", lambda _: heard.append(document["/text"]))
        document.enable_undo()
        with document.change() as tx:
            text.splice(0, 0, "a")
            text.splice(1, 0, "b")
        self.assertEqual(aunar.Document(tx.delta)["/text"], "ab")
        with self.assertRaises(ZeroDivisionError), document.edit():
            text.splice(0, 2)
            other.handle("").set("stays", True)
            raise ZeroDivisionError
        text.splice(2, 0, "c")
        self.assertEqual((heard, other[""]), (["ab", "abc"], {"stays": True}))
        with document.edit(undo="extend") as tx:
            text.splice(3, 0, "d")
        self.assertRaisesRegex(aunar.MisuseError, "use `change`", lambda: tx.delta)
        document.undo()
        self.assertEqual(document["/text"], "ab")

    def test_an_edit_does_not_join_a_block_that_was_let_go(self):
        document = self.make()
        document.edit().__enter__()["/lost"] = 1
        document.handle("").set("kept", 1)
        self.assertEqual(document[""], {"kept": 1})

    def test_a_bad_edit_raises_and_changes_nothing(self):
        document = self.make()
        with document.edit() as tx:
            tx.set("", {"text": {"$text": "a"}, "list": [1]}, typed=True)
        text, items, before = document.handle("/text"), document.handle("/list"), document.digest()
        self.assertRaises(aunar.InvalidInputError, text.splice, -1, 0)
        self.assertRaises(aunar.InvalidInputError, text.splice, 0, 0, "\ud800")
        self.assertRaises(aunar.WrongKindError, items.splice, 0, 0, "x")
        self.assertRaises(aunar.NotFoundError, items.remove, 1)
        self.assertRaises(aunar.NotFoundError, document.handle, "/list/1")
        self.assertRaises(TypeError, text.splice, 0)
        self.assertRaises(TypeError, items.move, "/list", 0)
        self.assertRaises(TypeError, items.insert, 0, 1, True)
        self.assertRaises(TypeError, items.insert, 0, 1, kind=True)
        self.assertRaises(TypeError, aunar.Handle)
        self.assertEqual(document.digest(), before)

    def test_a_listener_may_close_the_document_of_a_handle(self):
        document = self.make()
        members = document.handle("")
        document.subscribe("", lambda _: document.close())
        members.set("a", 1)
        self.assertRaisesRegex(aunar.MisuseError, "this document is closed", members.set, "a", 2)

    def test_json_text_goes_in_and_out(self):
        document = self.make()
        with document.edit() as tx:
            tx.import_json_text("", '{"n": 18446744073709551615, "c": {"$counter": 1}}', typed=True)
            tx["/b"] = b"\1\2\3"
            self.assertRaises(aunar.InvalidInputError, tx.import_json_text, "", "{")
        self.assertEqual(document.to_json_text(), '{"b":"AQID","c":1,"n":18446744073709551615}')
        self.assertEqual(document.to_json_text("/c", typed=True, indent=1), '{\n "$counter": 1\n}')


class InAStore(InMemory):
    def make(self, **options):
        self.store = self.enterContext(aunar.Store(self.folder / "a.db", **options))
        return self.store.document()

    def test_an_edit_is_in_the_file_when_it_returns(self):
        self.make().handle("").set("a", 1)
        self.assert_reads("a.db", {"a": 1})

    def test_an_edit_joins_a_transaction_of_another_object_for_the_document(self):
        members = self.make().handle("")
        with self.store.document().edit() as tx:
            members.set("a", 1)
            self.assertEqual(tx["/a"], 1)

    def test_a_handle_sees_what_another_process_wrote_over_its_text(self):
        text = self.make().handle("/text")
        text.splice(0, 0, "old")
        self.aunar("set", "a.db", "/text", '{"$text": "new"}', "--typed")
        text.splice(3, 0, "er")
        self.assert_reads("a.db", {"text": "newer"})

    def test_closing_the_store_closes_a_document_that_only_a_handle_keeps(self):
        members = self.make().handle("")
        gc.collect()
        self.store.close()
        self.assertRaises(aunar.MisuseError, members.set, "a", 1)

    def test_threads_share_a_handle_and_each_joins_only_its_own_transaction(self):
        document = self.make(background=True)
        text = document.handle("/text")

        def write(letter):
            for _ in range(100):
                text.splice(0, 0, letter)
                with self.assertRaises(ZeroDivisionError), document.edit():
                    text.splice(0, 0, "!")
                    raise ZeroDivisionError

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(write, "abcd"))
        self.assertEqual(sorted(document["/text"]), sorted("abcd" * 100))


class Collection(ServerTest):
    def test_a_document_is_collected_with_a_listener_that_holds_its_handle(self):
        document = aunar.Document()
        document.subscribe("", lambda _, handle=document.handle(""): handle.path)  # noqa: B008
        gone = weakref.ref(document)
        del document
        gc.collect()
        self.assertIsNone(gone())
