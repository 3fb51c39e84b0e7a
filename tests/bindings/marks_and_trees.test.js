import assert from "node:assert/strict";
import { test } from "node:test";
import { Document } from "aunar";
import { testBoth } from "./support.js";

testBoth("the manual's example", (document) => {
  document.change((tx) => {
    tx.splice("/body", 0, 0, "a red kite");
    tx.mark("/body", 2, 5, "link", "/red", { expand: "none" });
    tx.set("/board", { $tree: [{ title: "Paint" }, { title: "Done" }] }, { typed: true });
    tx.move("/board/0", "/board/1/children/-");
  });
  assert.deepEqual(document.spans("/body")[1], { insert: "red", attributes: { link: "/red" } });
  assert.equal(document.toJson("/board/0/children/0/title"), "Paint");
});

testBoth("marks count UTF-16 units, and expand as they are told", (document) => {
  const lead = { id: 2n ** 64n - 1n };
  const expected = [
    { insert: "😀" },
    { insert: "<", attributes: { lead } },
    { insert: "a", attributes: { bold: true, lead } },
    { insert: ">", attributes: { bold: true } },
    { insert: "b", attributes: { link: "/b" } },
  ];
  document.change((tx) => {
    tx.splice("/t", 0, 0, "😀ab");
    tx.mark("/t", 2, 3, "bold");
    tx.mark("/t", 2, 3, "lead", lead, { expand: "before" });
    tx.mark("/t", 0, 4, "link", "/b", { expand: "none" });
    tx.unmark("/t", 0, 3, "link", { expand: "none" });
    tx.splice("/t", 3, 0, ">");
    tx.splice("/t", 2, 0, "<");
    assert.deepEqual(tx.spans("/t"), expected);
  });
  assert.deepEqual(document.spans("/t"), expected);
});

testBoth("only events with formatting have marks, which mirror it and its undo", (document) => {
  const [mirror, events] = [new Document(), []];
  document.enableUndo();
  document.subscribe("", (event) => events.push(event));
  document.subscribe("", ({ edits, marks = [] }) => mirror.change((tx) => tx.patch([...edits, ...marks])));
  document.change((tx) => tx.splice("/t", 0, 0, "😀ab"));
  document.change((tx) => tx.patch([{ op: "mark", path: "/t", from: 2, to: 4, name: "bold" }]));
  document.change((tx) => tx.unmark("/t", 3, 4, "bold"));
  assert.equal(mirror.spans("/t").length, 3);
  document.undo();
  const edits = [{ op: "add", path: "/t", value: "😀ab" }];
  assert.deepEqual(events[0], { origin: "local", edits, opened: [], closed: [] });
  assert.deepEqual(events[1].marks, [{ op: "format", path: "/t", from: 2, to: 4, attributes: { bold: true } }]);
  assert.deepEqual(mirror.spans("/t"), [{ insert: "😀" }, { insert: "ab", attributes: { bold: true } }]);
});

testBoth("a node moved to two parents is heard, listed and settled", (document) => {
  document.merge(Document.template({ b: { $tree: [{}, {}, { t: "card" }] } }, { typed: true }));
  assert.equal(document.read("/b").values[0].kind, "tree");
  const [one, other, card] = [0, 1, 2].map((index) => document.elementId(`/b/${index}`));
  const [peer, events] = [new Document(document.save()), []];
  document.change((tx) => tx.move(`/b/${card}`, `/b/${one}/children/0`));
  document.subscribe("/b", (event) => events.push(event));
  document.merge(peer.change((tx) => tx.move(`/b/${card}`, `/b/${other}/children/0`)));
  const [conflict] = document.conflicts();
  assert.deepEqual([conflict.kind, new Set(conflict.values)], ["moved", new Set([one, other])]);
  assert.deepEqual(events[0].opened, [conflict]);
  document.change((tx) => tx.keep(conflict.path, 1));
  assert.deepEqual([document.elementId(`/b/${conflict.values[1]}/children/0`), document.conflicts()], [card, []]);
});

testBoth("what is refused changes nothing", (document) => {
  const start = { t: { $text: "😀b" }, b: { $tree: [{ children: [] }] }, l: [] };
  document.merge(Document.template(start, { typed: true }));
  document.change((tx) => {
    for (const [code, edit] of [
      ["invalid_input", () => tx.mark("/t", 0, 1, "bold")],
      ["invalid_input", () => tx.mark("/t", 0, 4, "bold")],
      ["invalid_input", () => tx.mark("/t", 0, 2 ** 32 + 2, "bold")],
      ["invalid_input", () => tx.mark("/t", 2 ** 32, 2 ** 33, "bold")],
      ["invalid_input", () => tx.mark("/t", 0, 2)],
      ["invalid_input", () => tx.mark("/t", 0, 2, "when", new Date())],
      ["wrong_kind", () => tx.mark("/l", 0, 0, "bold")],
      ["not_found", () => tx.spans("/absent")],
      ["invalid_input", () => tx.move("/b/0", "/b/0/children/0")],
      ["invalid_input", () => tx.move("/b/0", "/l/0")],
      ["wrong_kind", () => tx.insert("/b/0", 1)],
    ]) {
      assert.throws(edit, { code }, String(edit));
    }
  });
  assert.deepEqual(document.toJson("", { typed: true }), start);
});

test("the deepest tree works, and one level more is refused", () => {
  const chain = (levels) => ({ children: levels > 1 ? [chain(levels - 1)] : [] });
  const document = new Document();
  document.enableUndo();
  document.subscribe("", () => undefined);
  document.change((tx) => tx.set("/b", { $tree: [chain(127), chain(1)] }, { typed: true }));
  assert.deepEqual(new Document(document.save()).toJson("/b/0"), chain(127));
  assert.throws(() => document.change((tx) => tx.move("/b/0", "/b/1/children/0")), { code: "limit" });
  document.undo();
  assert.deepEqual(document.toJson(), {});
});
