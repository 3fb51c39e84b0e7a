import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { AunarError, Document } from "aunar";
import { eventually } from "./support.js";

const set = (document, path, value) => document.change((tx) => tx.set(path, value));

function inConflict(one, other) {
  const document = new Document();
  set(document, "/a", one);
  document.merge(set(new Document(), "/a", other));
  return document;
}

test("values come back exactly", () => {
  const value = {
    numbers: [0, -0, 0.1, 1e300, 2 ** 53 - 1, 2 ** 53, 2n ** 53n, -(2n ** 63n), 2n ** 64n - 1n],
    strings: ["", "\0", "\uFEFFa", "aé😀", "é".repeat(100_000)],
    others: [null, true, new Uint8Array([0, 255]), new Uint8Array(40 << 20).fill(7), {}, []],
    odd: JSON.parse('{"__proto__": {"polluted": true}, "constructor": 1}'),
  };
  assert.deepEqual(new Document(set(new Document(), "", value)).toJson(), value);
  assert.deepEqual(new Document(set(new Document(), "/small", 5n)).get("/small"), [5]);
});

test("every kind of edit", () => {
  const document = new Document(Document.template({ list: [1, 2], gone: 0 }));
  document.change((tx) => {
    tx.insert("/list/-", { $counter: 3 }, { typed: true });
    tx.move("/list/2", 0);
    tx.reset("/list/0");
    tx.increment("/list/0", -(2n ** 62n));
    for (const tag of ["a", "b"]) tx.add("/tags", tag);
    tx.discard("/tags", "a");
    tx.setLatest("/seen", 5);
    tx.importJson("/map", { x: 1, y: 2 });
    tx.importChanges("/map", { x: 1 }, { z: 3 });
    tx.patch([{ op: "incr", path: "/n", value: 2 }]);
    tx.remove("/gone");
    assert.deepEqual([tx.size("/list"), tx.get("/n"), tx.toJson("/seen", { typed: true })], [3, [2], { $latest: 5 }]);
  });
  assert.deepEqual(document.toJson(), { list: [-(2n ** 62n), 1, 2], tags: ["b"], seen: 5, map: { y: 2, z: 3 }, n: 2 });
  assert.equal(document.toJson(`/list/${document.elementId("/list/2")}`), 2);
  const other = new Document();
  assert.equal(other.merge(document.difference(other.version())), true);
  assert.equal(other.merge(document.save()), false);
  assert.equal(other.digest(), document.digest());
});

test("texts, cursors and events count UTF-16 units", () => {
  const document = new Document();
  document.change((tx) => tx.splice("/body", 0, 0, "😀a😀b"));
  const cursor = document.cursor("/body", 5);
  const events = [];
  document.subscribe("/body", (event) => events.push(event));
  document.change((tx) => tx.splice("/body", 2, 1, "🎉é"));
  assert.deepEqual([document.toJson("/body"), document.size("/body")], ["😀🎉é😀b", 8]);
  assert.deepEqual(document.locate(cursor), { path: "/body", index: 7 });
  assert.deepEqual(events[0].edits, [{ op: "splice", path: "/body", at: 2, delete: 1, text: "🎉é" }]);
  for (const [at, deleted] of [
    [1, 0],
    [2 ** 32, 0],
    [2, 2 ** 32 + 2],
    [0.5, 0],
  ]) {
    assert.throws(() => document.change((tx) => tx.splice("/body", at, deleted, "x")), { code: "invalid_input" });
  }
});

test("a transaction that throws, or is async, changes nothing", () => {
  const document = new Document();
  const mine = new RangeError();
  const throwing = (tx) => {
    tx.set("/a", 1);
    new Document().change(() => assert.throws(() => tx.remove("/absent"), AunarError));
    throw mine;
  };
  assert.throws(
    () => document.change(throwing),
    (error) => error === mine,
  );
  const later = async (tx) => tx.set("/b", await tx.set("/a", 1));
  assert.throws(() => document.change(later), { code: "misuse", message: /async/ });
  assert.deepEqual(document.toJson(), {});
});

test("what cannot be stored is refused", () => {
  const document = new Document();
  const meddling = {
    get a() {
      return document.get("");
    },
  };
  const cases = [
    [undefined, /no undefined/],
    [{ a: undefined }, /no undefined/],
    [new Array(2 ** 30), /no undefined/],
    [new Date(), /no Date/],
    [[new Map()], /no Map/],
    [() => 1, /no function/],
    [Infinity, /infinity/],
    [meddling, /getter/],
  ];
  for (const [value, message] of cases)
    assert.throws(() => set(document, "/a", value), { name: "AunarError", message });
  assert.throws(() => document.get(5), /must be a string/);
  assert.throws(() => document.merge("bytes"), /must be a Uint8Array/);
  assert.throws(() => new Document(new Uint8Array(9)), { code: "damaged" });
  assert.deepEqual(document.toJson(), {});
});

test("the deepest document works, and one level more is refused", () => {
  const nested = (depth) => JSON.parse('{"a":'.repeat(depth) + "1" + "}".repeat(depth));
  const document = new Document();
  document.enableUndo();
  document.subscribe("", () => undefined);
  set(document, "", nested(256));
  assert.deepEqual(new Document(document.save()).toJson(), nested(256));
  document.undo();
  assert.throws(() => set(document, "", nested(257)), { code: "limit" });
});

test("what is closed throws", () => {
  const document = new Document();
  let kept;
  document.change((tx) => {
    kept = tx;
    assert.throws(() => document.save(), { code: "misuse" });
    document.close();
    tx.set("/a", 1);
  });
  assert.throws(() => kept.set("/a", 1), { code: "misuse", message: "this transaction is closed" });
  assert.throws(() => document.save(), { code: "misuse", message: "this document is closed" });
  document.close();
});

test("conflicts are listed and settled", () => {
  assert.deepEqual(inConflict(7, 5).conflicts(), [{ path: "/a", kind: "values", values: [5, 7] }]);
  assert.throws(() => inConflict(7, 5).toJson("", { onConflict: "fail" }), { code: "conflict" });
  for (const [how, expected] of [
    ["sum", 12],
    [(values) => values.join(), "5,7"],
  ]) {
    const document = inConflict(7, 5);
    document.change((tx) => tx.resolve("/a", how));
    assert.deepEqual(document.get("/a"), [expected]);
  }
});

test("a number that comes back as it was read is no edit, and its removal is one", () => {
  // JavaScript cannot write it: {"a": 1.0, "b": 2.0}.
  const document = new Document(Buffer.from("EQHPoQMKBlsl0RcBigFhhQgAAAAAAADwPyFihQgAAAAAAAAAQKj85Ks=", "base64"));
  const saved = document.save();
  document.change((tx) => tx.importJson("", document.toJson("")));
  assert.deepEqual(document.save(), saved);
  const kept = [];
  document.change((tx) => kept.push(...tx.importChanges("", { a: 1, b: 2 }, { b: 2 })));
  assert.deepEqual([document.toJson(""), kept], [{ b: 2 }, []]);
});

test("an import follows the key that it is given", () => {
  const bins = (...names) => names.map((name, bin) => ({ bin, name }));
  const [one, other] = [new Document(), new Document()];
  other.merge(set(one, "", bins("a", "b")));
  set(other, "/0/full", true);
  other.merge(one.change((tx) => tx.importJson("", bins("b", "a"), { keys: ["bin"] })));
  assert.deepEqual(other.toJson("/0"), { bin: 0, full: true, name: "b" });
});

test("an update of what a program knows keeps what it does not", () => {
  const document = new Document();
  set(document, "/card", { title: "Paint", due: 5 });
  const { token } = document.read("/card");
  document.change((tx) => tx.updateChanges(token, { title: "Paint" }, { title: "Sand" }));
  assert.deepEqual(document.toJson("/card"), { due: 5, title: "Sand" });
});

test("a token replaces only what was read", () => {
  const document = new Document();
  const peer = new Document(set(document, "/a", "old"));
  const { values, token } = document.read("/a");
  document.merge(set(peer, "/a", "theirs"));
  set(document, token, "mine");
  assert.deepEqual(document.get("/a"), ["mine", "theirs"]);
  assert.deepEqual([values[0].kind, values[0].json, typeof values[0].writers[0]], ["value", "old", "bigint"]);
});

test("listeners may edit, throw and cancel, and all hear events in one order", (t) => {
  const logged = t.mock.method(console, "error", () => undefined);
  const document = new Document();
  const heard = [];
  const cancel = document.subscribe("", () => {
    set(document, "/echo", 1);
    cancel();
    throw new Error();
  });
  document.subscribe("", (event) => heard.push(`${event.origin} ${event.edits[0].path}`));
  document.merge(set(new Document(), "/a", 1));
  assert.deepEqual([heard, logged.mock.callCount()], [["remote /a", "local /echo"], 1]);
});

test("undo leaves a peer's edit, and joins keystrokes", () => {
  const document = new Document();
  document.enableUndo();
  document.change((tx) => tx.splice("/body", 0, 0, "a"), { undo: "none" });
  document.change((tx) => tx.splice("/body", 1, 0, "b"));
  document.change((tx) => tx.splice("/body", 2, 0, "c"), { undo: "extend" });
  const peer = new Document(document.save());
  document.merge(peer.change((tx) => tx.splice("/body", 3, 0, "!")));
  peer.merge(document.undo());
  assert.deepEqual([peer.toJson("/body"), document.canUndo, document.canRedo], ["a!", false, true]);
  document.redo();
  assert.equal(document.toJson("/body"), "abc!");
});

test("a document that is let go is freed with its listeners", async () => {
  const listen = (listener) => (new Document().subscribe("", listener), new WeakRef(listener));
  const listener = listen(() => undefined);
  await eventually(() => (globalThis.gc(), listener.deref() === undefined));
});

test("an event's edits mirror a text through patch", () => {
  const [source, mirror] = [new Document(), new Document()];
  source.subscribe("", ({ edits }) => mirror.change((tx) => tx.patch(edits)));
  source.change((tx) => tx.splice("/t", 0, 0, "😀abc"));
  source.change((tx) => tx.splice("/t", 2, 1, "X"));
  assert.equal(mirror.toJson("/t"), "😀Xbc");
  source.change((tx) => tx.patch([{ op: "splice", path: "/t", at: 2, delete: 1 }]));
  assert.deepEqual([source.toJson("/t"), mirror.toJson("/t")], ["😀bc", "😀bc"]);
  for (const at of [1, 5, 2 ** 32]) {
    const split = (tx) => tx.patch([{ op: "splice", path: "/t", at, text: "x" }]);
    for (const document of [source, mirror]) assert.throws(() => document.change(split), { code: "invalid_input" });
  }
});

test("-0 is a count, and another realm's bytes and promises are known for what they are", () => {
  const document = new Document();
  document.change((tx) => (tx.increment("/n", -0), tx.set("/raw", runInNewContext("new Uint8Array(2)"))));
  assert.throws(() => document.change(runInNewContext("async (tx) => tx.set('/half', 1)")), { code: "misuse" });
  assert.deepEqual(document.toJson(), { n: 0, raw: new Uint8Array(2) });
});

test("a change inside another document's failed transaction is still announced", () => {
  const [outer, inner, heard] = [new Document(), new Document(), []];
  inner.subscribe("", (event) => heard.push(event.origin));
  assert.throws(() => outer.change((tx) => (inner.change((own) => own.set("/a", 1)), tx.remove("/absent"))));
  assert.deepEqual(heard, ["local"]);
});
