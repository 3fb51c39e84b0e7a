import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { connect, Document, Store } from "aunar";
import { eventually, serve, testBoth } from "./support.js";

testBoth("the manual's example", (document) => {
  const body = document.handle("/body");
  body.splice(0, 0, "a kite"); // A transaction of its own.
  document.edit((tx) => {
    body.splice(2, 0, "red "); // These two are one.
    tx.mark(body.path, 2, 5, "bold");
  });
  assert.equal(document.toJsonText(), '{"body":"a red kite"}');
});

testBoth("a handle edits a text in UTF-16 units, a map and a list", (document) => {
  const [text, map, list] = ["/text", "/map", "/list"].map((path) => document.handle(path));
  text.splice(0, 0, "😀ab");
  text.splice(2, 1);
  map.set("a/~b", "as it is");
  map.set("gone", 1);
  map.set("count", { $counter: 2 }, { typed: true });
  map.remove("gone");
  document.edit((tx) => tx.set("/list", ["a", "b"]));
  list.insert(2, { $text: "c" }, { typed: true });
  list.remove(0);
  assert.deepEqual(document.toJson("", { typed: true }), {
    text: { $text: "😀b" },
    map: { "a/~b": "as it is", count: { $counter: 2 } },
    list: ["b", { $text: "c" }],
  });
});

testBoth("a handle follows its node, whoever moves it", (document) => {
  document.edit((tx) => tx.set("/tree", { $tree: [{ n: 0 }, { n: 1 }, { n: 2 }] }, { typed: true }));
  const [node, children] = [document.handle("/tree/0"), document.handle("/tree/1/children")];
  const other = new Document(document.save());
  document.merge(other.change((tx) => tx.move("/tree/0", 2)));
  node.move(children, 0);
  node.set("n", "moved");
  assert.equal(document.toJson("/tree/0/children/0/n"), "moved");
  assert.equal(other.toJson(`${node.path}/n`), 0);
});

testBoth("an edit joins the open transaction, and is otherwise one of its own", (document) => {
  const text = document.handle("/text");
  const heard = [];
  document.subscribe("/text", () => heard.push(document.toJson("/text")));
  document.enableUndo();
  const delta = document.change(() => (text.splice(0, 0, "a"), text.splice(1, 0, "b")));
  assert.equal(new Document(delta).toJson("/text"), "ab");
  assert.throws(() => document.edit(() => (text.splice(0, 2), assert.fail("taken back"))), /taken back/);
  text.splice(2, 0, "c");
  assert.deepEqual(heard, ["ab", "abc"]);
  document.edit(() => text.splice(3, 0, "d"), { undo: "extend" });
  document.undo();
  assert.equal(document.toJson("/text"), "ab");
});

test("an edit does not join another document's transaction", () => {
  const [one, other] = [new Document(), new Document()];
  const map = other.handle("");
  assert.throws(() => one.edit(() => (map.set("a", 1), assert.fail("taken back"))), /taken back/);
  assert.deepEqual([one.toJson(), other.toJson()], [{}, { a: 1 }]);
});

testBoth("a bad edit throws and changes nothing", (document) => {
  document.edit((tx) => tx.set("", { text: { $text: "😀" }, list: [1] }, { typed: true }));
  const [text, list, before] = [document.handle("/text"), document.handle("/list"), document.digest()];
  assert.throws(() => text.splice(1, 0, "x"), { code: "invalid_input" });
  assert.throws(() => text.splice(-1, 0, "x"), { code: "invalid_input" });
  assert.throws(() => text.splice(0, 0, "\ud800"), { code: "invalid_input" });
  assert.throws(() => list.splice(0, 0, "x"), { code: "wrong_kind" });
  assert.throws(() => list.remove(1), { code: "not_found" });
  assert.throws(() => list.move("/list", 0), { code: "invalid_input" });
  assert.throws(() => document.handle("/list/1"), { code: "not_found" });
  assert.throws(() => document.edit(async () => text.splice(0, 0, "x")), { code: "misuse" });
  assert.equal(document.digest(), before);
});

testBoth("a handle is refused once its document is closed, though another takes its place", (document) => {
  const map = document.handle("");
  document.close();
  const next = new Document();
  assert.throws(() => map.set("a", 1), { code: "misuse", message: "this document is closed" });
  assert.deepEqual(next.toJson(), {});
});

test("a handle keeps its document from being collected", async () => {
  const text = new Document().handle("/text");
  text.splice(0, 0, "a");
  for (let round = 0; round < 3; round++) await setImmediate(globalThis.gc());
  assert.doesNotThrow(() => text.splice(1, 0, "b"));
});

test("a store sends what its handles write", async (t) => {
  const { url } = await serve(t);
  const [here, there] = [Store.memory(), Store.memory()];
  t.after(() => Promise.all([here.close(), there.close()]));
  for (const store of [here, there]) assert.ok(await connect(store, url).wait(60_000));
  here.document().handle("/text").splice(0, 0, "sent");
  await eventually(() => there.document().get("/text")[0] === "sent");
});

testBoth("JSON text goes in and out with its integers exact", (document) => {
  document.edit((tx) => tx.importJsonText("", '{"n": 18446744073709551615, "c": {"$counter": 1}}', { typed: true }));
  document.edit((tx) => tx.set("/b", new Uint8Array([1, 2, 3])));
  assert.equal(document.toJsonText(), '{"b":"AQID","c":1,"n":18446744073709551615}');
  assert.equal(document.toJsonText("/c", { typed: true, indent: 1 }), '{\n "$counter": 1\n}');
  assert.throws(() => document.edit((tx) => tx.importJsonText("", "{")), { code: "invalid_input" });
});
