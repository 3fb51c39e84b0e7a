// Authors, history and the whole of a removed record, in Node.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { connect, Document, Store } from "aunar";
import { aunar, folder, serve } from "./support.js";

const minute = "2027-01-31T09:30:00Z";
const day = 86_400_000;

/** Stops the clock, and gives a function that sets it to so long after that. */
function stopClock(t) {
  const start = Date.parse(minute);
  const { mock } = t.mock.method(Date, "now", () => start);
  return (later) => mock.mockImplementation(() => start + later);
}

function open(t, options) {
  const store = Store.memory(options);
  t.after(() => store.close());
  return [store, store.document()];
}

function signed(author, state) {
  const document = new Document(state);
  document.setAuthor(author);
  return document;
}

const set = (document, path, value) => document.change((tx) => tx.set(path, value));

test("the manual's example of authors", () => {
  const store = Store.memory({ author: "Ana" }); // Or later: store.setAuthor("Ana")
  const mine = store.document();
  const theirs = new Document();
  theirs.setAuthor("Ben");
  mine.change((tx) => tx.set("/color", "red"));
  mine.merge(theirs.change((tx) => tx.set("/color", "blue")));

  const [conflict] = mine.conflicts();
  assert.deepEqual(conflict.values, ["blue", "red"]);
  assert.equal(conflict.sides[0].author, "Ben");
  assert.deepEqual(mine.ownSides(conflict), [1]);
  assert.equal(mine.blame("/color")[1].author, "Ana");
});

test("the manual's example of a removed record", (t) => {
  const [, mine] = open(t);
  mine.change((tx) => tx.set("/job", { title: "Paint", done: false }));
  const theirs = new Document(mine.save());
  mine.change((tx) => tx.set("/job/done", true));
  mine.merge(theirs.change((tx) => tx.remove("/job")));

  assert.deepEqual(mine.conflicts()[0].was, { title: "Paint", done: true });
  mine.change((tx) => tx.restoreWhole("/job"));
  assert.deepEqual(mine.toJson("/job"), { title: "Paint", done: true });
});

test("the manual's example of history", async (t) => {
  const [store, notes] = open(t);
  await store.keepHistory("90d");
  notes.change((tx) => tx.set("/title", "Draft"));
  await notes.checkpoint("sent");
  notes.change((tx) => tx.set("/title", "Final"));

  const history = notes.history();
  const [latest, first] = await history.log("/title");
  assert.equal((await history.at(first.id)).toJson("/title"), "Draft");
  assert.deepEqual(await history.diff("sent", latest.id), [{ op: "replace", path: "/title", value: "Final" }]);
  await notes.revert("/title", "sent");
  assert.equal(notes.toJson("/title"), "Draft");
});

test("values, sides and the ranges of a text have their author and minute, or none", (t) => {
  stopClock(t)(59_000);
  const ana = signed("Ana <b>");
  const nobody = new Document();
  ana.change((tx) => (tx.set("/a", 1), tx.splice("/body", 0, 0, "😀a")));
  nobody.change((tx) => tx.set("/a", 2));
  assert.deepEqual(Object.keys(nobody.read("/a").values[0]), ["json", "kind", "writers"]);
  nobody.merge(ana.save());
  nobody.change((tx) => tx.splice("/body", 3, 0, "bc"));

  const [hers, none] = [
    { author: "Ana <b>", time: minute },
    { author: null, time: null },
  ];
  assert.deepEqual(nobody.conflicts()[0].sides, [hers, none]);
  const { author, time } = nobody.read("/a").values[0];
  assert.deepEqual({ author, time }, hers);
  assert.deepEqual(nobody.blame("/body"), [
    { path: "/body", from: 0, to: 3, ...hers },
    { path: "/body", from: 3, to: 5, ...none },
  ]);
});

test("a store's author reaches all its documents, and its sides stay its own under any name", (t) => {
  const [store, early] = open(t);
  set(early, "/none", { $counter: 1 });
  store.setAuthor("Ana");
  const late = store.document("late");
  for (const document of [early, late]) document.change((tx) => tx.increment("/ana"));
  store.setAuthor("Ben");
  set(early, "/ben", 1);
  const authors = (document) => document.blame().map(({ author }) => author);
  assert.deepEqual([authors(early), authors(late)], [["Ana", "Ben", null], ["Ana"]]);

  early.merge(set(signed("Ana"), "/ana", 5));
  const [conflict] = early.conflicts("", { typed: true });
  assert.deepEqual([conflict.values, early.ownSides(conflict)], [[5, { $counter: 1 }], [1]]);
  early.merge(set(new Document(), "/ana", 4));
  assert.throws(() => early.ownSides(conflict), { code: "not_found" });
});

for (const keep of ["off", "forever"]) {
  test(`the store that removed a record, with history ${keep}`, async (t) => {
    const [store, mine] = open(t);
    await store.keepHistory(keep);
    set(mine, "/job", { title: "Paint" });
    const edit = set(new Document(mine.save()), "/job/done", true);
    mine.change((tx) => tx.remove("/job"));
    mine.merge(edit);
    set(mine, "/other", 1);
    await store.flush();
    const restore = () => mine.change((tx) => tx.restoreWhole("/job"));
    if (keep === "off") return assert.throws(restore, { code: "not_found" });
    restore();
    assert.deepEqual(mine.toJson("/job"), { title: "Paint", done: true });
  });
}

test("a store that writes into what it has removed finds that in its history", async (t) => {
  const [store, mine] = open(t);
  await store.keepHistory("forever");
  set(mine, "/job", { title: "Paint", done: false });
  const { token } = mine.read("/job/done");
  mine.change((tx) => tx.remove("/job"));
  set(mine, token, true);
  await store.flush();
  assert.deepEqual(mine.conflicts()[0].was, { title: "Paint", done: false });
});

test("a state is found by its time, until the policy forgets it and only a checkpoint stays", async (t) => {
  const setClock = stopClock(t);
  const [store, notes] = open(t);
  set(notes, "/day", 0);
  const away = new Document(notes.save());
  await store.keepHistory("forever");
  await store.keepHistory("off", "scratch/");
  for (let n = 1; n <= 5; n++) {
    setClock(n * day);
    set(notes, "/day", n);
    if (n === 1) await notes.checkpoint("first");
  }
  set(store.document("scratch/a"), "/a", 1);
  assert.deepEqual(await store.document("scratch/a").history().log(), []);
  const dayAt = async (when) => (await notes.history().at(when)).toJson("/day");
  const whens = [new Date(minute), "2027-02-03", "36h", "first"];
  assert.deepEqual(await Promise.all(whens.map(dayAt)), [0, 2, 3, 1]);

  setClock(0); // It goes back.
  set(notes, "/day", 6);
  const [last, before] = await notes.history().log("", 2);
  assert.equal(last.time, before.time);

  setClock(5 * day);
  await store.keepHistory("36h");
  assert.deepEqual(await store.historyPolicies(), { "": "36h", "scratch/": "off" });
  await store.keepHistory("forever");
  await assert.rejects(dayAt("3d"), { code: "not_found", message: /oldest entry/ });
  assert.deepEqual([await dayAt("1d"), await dayAt("first")], [4, 1]);
  await notes.removeCheckpoint("first");
  await assert.rejects(dayAt("first"), { code: "not_found" });
  assert.equal(notes.merge(set(away, "/away", true)), true);
  assert.deepEqual(notes.toJson(), { away: true, day: 6 });
});

test("each state reads back after the log has been filed many times", async (t) => {
  const [store, notes] = open(t);
  await store.keepHistory("forever");
  const digests = [];
  for (let n = 0; n < 200; n++) {
    notes.merge(set(notes, "/large", crypto.getRandomValues(new Uint8Array(60_000))));
    digests.push(notes.digest());
    if (n % 3 === 0) await store.flush();
  }
  const entries = (await notes.history().log()).reverse();
  assert.equal(entries.length, digests.length);
  for (let n = 0; n < 200; n += 19) assert.equal((await notes.history().at(entries[n].id)).digest(), digests[n]);
});

test("a past state is a branch, and a revert is one step that keeps what it has not seen", async (t) => {
  const [store, notes] = open(t, { author: "Ana" });
  set(notes, "", { list: ["a", "b"] });
  const id = notes.elementId("/list/0");
  await notes.checkpoint("both");
  assert.deepEqual(await store.historyPolicies(), {});
  notes.change((tx) => tx.remove("/list/0"));
  notes.enableUndo();
  const branch = await notes.history().at("both");
  const edit = branch.change((tx) => tx.insert("/list/-", "c"));
  await notes.revert("/list", "both");
  notes.merge(edit);
  assert.deepEqual([notes.toJson("/list"), notes.elementId("/list/0")], [["a", "b", "c"], id]);
  assert.equal(notes.blame("/list/2")[0].author, "Ana");
  notes.undo();
  assert.deepEqual(notes.toJson("/list"), ["b", "c"]);
});

test("bad input is refused with its cause, and changes nothing", async (t) => {
  const [store, notes] = open(t, { author: "Ana" });
  await store.keepHistory("forever");
  set(notes, "/a", 1);
  await notes.checkpoint("taken");
  const [history, plain, closed] = [notes.history(), new Document(), Store.memory()];
  const ofClosed = closed.document().history();
  await closed.close();
  const refusals = {
    invalid_input: [
      () => Store.memory({ author: 7 }),
      () => store.setAuthor("\ud800"),
      () => plain.setAuthor(undefined),
      () => store.keepHistory("soon"),
      () => store.keepHistory(90),
      () => notes.checkpoint("taken"),
      () => notes.checkpoint("3d"),
      () => notes.checkpoint(""),
      () => history.at(1.5),
      () => history.at(new Date(NaN)),
      () => history.at("2027-13-45"),
      () => history.diff(),
      () => history.log("a"),
      () => history.log("", -1),
      () => notes.change((tx) => tx.revert("", "taken")),
      () => plain.change((tx) => tx.revert("", notes)),
    ],
    limit: [() => store.setAuthor("x".repeat(257))],
    not_found: [
      () => history.at(999),
      () => history.at("unknown"),
      () => history.at("2001-01-01"),
      () => notes.removeCheckpoint("unknown"),
      () => notes.revert("/b", "taken"),
      () => notes.blame("/b"),
    ],
    misuse: [
      () => notes.setAuthor("Ben"),
      () => notes.change(() => store.setAuthor("Ben")),
      () => plain.history(),
      () => plain.checkpoint("a"),
      () => ofClosed.log(),
      () => closed.keepHistory("forever"),
    ],
  };
  for (const [code, calls] of Object.entries(refusals)) {
    for (const call of calls) await assert.rejects(async () => call(), { name: "AunarError", code }, String(call));
  }
  set(notes, "/a", 2);
  const entries = (await history.log()).map(({ author, label, paths }) => [author, label, paths]);
  assert.deepEqual(entries, [
    ["Ana", null, ["/a"]],
    ["Ana", "taken", ["/a"]],
  ]);
  assert.deepEqual(await store.historyPolicies(), { "": "forever" });
});

test("a link fetches the server's history, with our changes so far, or says why not", async (t) => {
  const served = join(folder(), "server.db");
  aunar("init", served);
  aunar("history", served, "--keep", "forever");
  aunar("set", served, "/a", "1", "--author", "Ben");
  const server = await serve(t, { store: served });
  const [store, notes] = open(t, { author: "Ana" });
  const link = connect(store, server.url, { documents: ["main"] });
  assert.equal(await link.wait(60_000), true);
  set(notes, "/a", 2);

  const history = await link.history();
  const [ours, theirs] = await history.log("/a");
  assert.deepEqual([ours.author, theirs.author], ["Ana", "Ben"]);
  const past = await history.at(theirs.id);
  notes.change((tx) => tx.revert("/a", past));
  assert.equal(notes.toJson("/a"), 1);
  await assert.rejects(link.history("unselected"), { name: "AunarError", message: /unselected/ });

  await server.stop();
  await assert.rejects(link.history("main", 50), { code: "io", message: /in time/ });
  const waiting = link.history();
  link.close();
  await assert.rejects(waiting, { code: "io", message: /closed/ });
});
