// Listing, finding, following, importing and exporting, in each of Node's stores.

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { Readable } from "node:stream";
import { test } from "node:test";
import { Document, Store } from "aunar";
import { aunar as command, folder } from "../support.js";
import { edit, linesOf, namesOf, open, set, testEach, valueOf } from "./stores.js";

const assets = [
  { id: 1, region: "north", due: "2026-05-01" },
  { id: 2, region: "south", due: "2026-01-01" },
  { id: 3, region: "north", due: "2027-06-01" },
];
const text = (stream) => new Response(stream).text();

testEach("the manual's example runs", async (make) => {
  const store = await make();
  const lines = linesOf(assets);

  await store.importLines(lines, { name: "asset/{/id}" });
  await store.index("due", ["/region", "/due"], { prefix: "asset/" });

  const overdue = { "/region": "north", "/due": { $lt: "2027-01-01" } };
  const [{ name, value }] = await store.find(overdue, { prefix: "asset/", sort: "/due", limit: 10 });
  assert.deepEqual([name, value.due], ["asset/1", "2026-05-01"]);

  const heard = [];
  const stop = await store.followQuery(overdue, (change) => heard.push(change), { prefix: "asset/" });
  const asset = await store.load("asset/1");
  asset.change((tx) => tx.set("/due", "2028-01-01"));
  await store.flush();
  assert.deepEqual(heard.at(-1), { entered: [], changed: [], left: ["asset/1"] });
  stop();

  asset.change((tx) => tx.set("/due", "2020-01-01"));
  await store.flush();
  assert.equal(heard.length, 2);
  assert.deepEqual(await store.indexes(), { due: { paths: ["/region", "/due"], prefix: "asset/" } });
  await store.removeIndex("due");
  assert.deepEqual([await store.indexes(), namesOf(await store.find(overdue))], [{}, ["asset/1"]]);
  await assert.rejects(store.removeIndex("due"), { code: "not_found" });
});

testEach("a list has each document's conflicts, in the order of code points, and none that is empty", async (make) => {
  const store = await make();
  const names = ["__proto__", "a", "\uffee", "😀"];
  for (const name of [...names, "emptied"].reverse()) await set(store, name, { color: "red" });
  await edit(store, "emptied", (tx) => tx.remove(""));
  (await store.load("__proto__")).merge(new Document().change((tx) => tx.set("/color", "blue")));

  const listed = await store.list();
  assert.deepEqual(
    listed.map(({ name, conflicts, sent }) => [name, conflicts, sent]),
    names.map((name, index) => [name, index === 0 ? 1 : 0, false]),
  );
  assert.ok(listed.every(({ bytes }) => bytes > 0));
  assert.deepEqual([store.documents(), namesOf(await store.find())], [names, names]);
  assert.deepEqual(namesOf(await store.list({ documents: ["😀", "a", "none"], prefix: "a" })), ["a"]);
  const conflicts = Object.entries(await store.conflicts());
  assert.deepEqual(
    conflicts.map(([name, [{ values }]]) => [name, values]),
    [["__proto__", ["blue", "red"]]],
  );
  assert.deepEqual(await store.unsent(), [...names.slice(0, 2), "emptied", ...names.slice(2)]);
});

testEach("a feed tells of new documents, and goes on from its cursor", async (make) => {
  const store = await make();
  await set(store, "a/old", 1);
  const start = await store.changes({ prefix: "a/" });
  assert.deepEqual([start.documents, start.restarted], [["a/old"], false]);
  const heard = [];
  const stop = await store.follow({ prefix: "a/" }, (changes) => heard.push(changes));
  await set(store, "b/other", 1);
  await store.flush();
  await set(store, "a/new", 1);
  await store.flush();
  stop();
  await edit(store, "a/old", (tx) => tx.remove(""));
  await store.flush();
  assert.deepEqual(
    heard.map(({ documents }) => documents),
    [["a/new"]],
  );

  await store.follow({ prefix: "a/" }, (changes) => heard.push(changes), heard[0].cursor);
  assert.deepEqual(heard[1].documents, ["a/old"]);
  assert.deepEqual((await store.changes({}, heard[1].cursor)).documents, []);
  assert.deepEqual((await store.changes({}, start.cursor)).documents, ["a/new", "a/old", "b/other"]);
  const other = await make();
  await set(other, "theirs", 1);
  const { documents, restarted } = await other.changes({}, start.cursor);
  assert.deepEqual([documents, restarted], [["theirs"], true]);
});

testEach("lines are read in pieces of any size, with blanks, CRLF and byte-order marks", async (make) => {
  const store = await make();
  const bytes = Buffer.from('\ufeff{"id":"é😀","n":18446744073709551615}\r\n\r\n \t\n\ufeff{"id":2,"n":1.0}');
  const pieces = Readable.from([...bytes].map((byte) => Buffer.of(byte)));
  assert.equal(await store.importLines(pieces, { name: "{/id}" }), 2);
  const exported =
    '{"name":"2","value":{"id":2,"n":1.0}}\n{"name":"é😀","value":{"id":"é😀","n":18446744073709551615}}\n';
  assert.equal(await text(store.exportLines()), exported);

  const copy = await make();
  assert.equal(await copy.importLines(store.exportLines()), 2);
  assert.equal(await text(copy.exportLines()), exported);
  const { cursor } = await copy.changes();
  await copy.importLines(exported);
  assert.deepEqual((await copy.changes({}, cursor)).documents, []);
});

testEach("a bad line is named by its number, and nothing is imported", async (make) => {
  const store = await make();
  await set(store, "1", { id: 1, was: true });
  await set(store, "9", {});
  await store.deleteDocument("9");
  const good = '{"id":1}\n\n{"id":2}\n';
  const refusals = [
    [`${good}{"id":`, /^line 4, column/],
    [`${good}{"id":2}`, /^line 4: .*"2".* line 3/],
    [`${good}{"key":4}`, /^line 4: .*\/id/],
    [`${good}{"id":""}`, /^line 4: /],
    [`${good}{"id":9}`, /^line 4: .*deleted/],
    [Buffer.concat([Buffer.from(`${good}{"id":"`), Buffer.of(0xff), Buffer.from('"}\n')]), /^line 4: .*UTF-8/],
    [[{ id: 1 }], /text or bytes/],
  ];
  for (const [lines, message] of refusals)
    await assert.rejects(store.importLines(lines, { name: "{/id}" }), { message });
  await assert.rejects(store.importLines(good), { message: /^line 1: .*pattern/ });
  await assert.rejects(store.importLines("", { name: "{/id" }), { code: "invalid_input" });
  async function* cutShort() {
    yield good;
    throw new Error("cut short");
  }
  await assert.rejects(store.importLines(cutShort(), { name: "{/id}" }), /cut short/);
  assert.deepEqual(await store.find(), [{ name: "1", value: { id: 1, was: true } }]);
});

testEach("malformed filters, indexes, selections and cursors are refused", async (make) => {
  const store = await make();
  await set(store, "a", { n: 1 });
  await assert.rejects(store.find({ $or: [{ "/n": { $near: 1 } }] }), { code: "invalid_input", message: /\$near/ });
  const calls = [
    store.find({}, { sort: "n" }),
    store.find({}, { limit: -1 }),
    store.followQuery({ n: 1 }, () => undefined),
    store.followQuery({}),
    store.index("", ["/n"]),
    store.index("n", []),
    store.index("n", "/n"),
    store.changes({}, "yesterday"),
    store.list("a"),
    store.evict("a", { force: true }),
    store.evict(undefined, { force: true }),
    store.evict({ documents: "a" }, { force: true }),
  ];
  const codes = await Promise.all(calls.map((call) => call.catch(({ code }) => code)));
  assert.deepEqual(codes, Array(calls.length).fill("invalid_input"));
  assert.deepEqual(await valueOf(store, "a"), { n: 1 });
});

test("a store that loads on demand holds few documents, and each keeps its writer", async (t) => {
  const path = folder();
  const first = await open(t, path, { onDemand: true });
  const records = Array.from({ length: 300 }, (_, id) => ({ id }));
  await first.importLines(linesOf(records), { name: "{/id}" });
  await first.close();

  const store = await open(t, path, { onDemand: true, author: "Ana" });
  assert.throws(() => store.document("1"), { code: "misuse", message: /load/ });
  assert.equal(store.documents().length, 300);
  // A bundle cannot be merged into a document that is not in memory, which shows which are.
  const isHeld = async (name) => {
    const other = Store.memory();
    other.document(name).merge(Document.template({}));
    const bundle = await other.backup();
    await other.close();
    try {
      return Boolean(store.merge(bundle));
    } catch ({ code }) {
      return assert.equal(code, "misuse") ?? false;
    }
  };
  assert.equal(await isHeld("0"), false);
  await set(store, "0", 1, "/first");
  const heard = [];
  (await store.load("10")).subscribe("", (event) => heard.push(event));
  await store.load("100").then(() => undefined);
  for (let round = 0; round < 3; round++) {
    await new Promise((next) => setTimeout(next));
    globalThis.gc();
  }
  assert.equal((await store.find()).length, 300);
  assert.deepEqual([await isHeld("0"), await isHeld("100"), await isHeld("99")], [false, false, true]);

  await set(store, "10", 1, "/n");
  assert.equal(heard.length, 1);
  await set(store, "0", 2, "/second");
  const zero = await store.load("0");
  const [one, two] = ["/first", "/second"].map((at) => zero.read(at).values[0]);
  assert.deepEqual([two.writers, two.author], [one.writers, "Ana"]);
  assert.equal(Store.memory().merge(await store.backup()).length, 300);
});

test("the command line reads what is exported", async (t) => {
  const store = await open(t);
  await store.importLines(linesOf(assets), { name: "asset/{/id}" });
  const [file, lines] = [`${folder()}/store.db`, `${folder()}/assets.jsonl`];
  await writeFile(lines, store.exportLines());
  command("init", file);
  command("import", file, lines, "--lines");
  assert.equal(command("export", file), await text(store.exportLines()));
});
