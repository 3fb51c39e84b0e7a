// Selections, unsent changes, eviction and deletion, between Node's stores and a real server.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { connect, Document } from "aunar";
import { aunar as command, eventually, folder, serve } from "../support.js";
import { edit, holds, linesOf, namesOf, open, set, testEach, valueOf } from "./stores.js";

const synced = async (link) => assert.ok(await link.wait(60_000), link.status.error);

async function sync(store, url, options) {
  const link = connect(store, url, options);
  await synced(link);
  link.close();
  await store.flush();
}

testEach("the manual's example runs", async (make, t) => {
  const { url } = await serve(t);
  const [writer, store] = [await make(), await make()];
  for (const n of [1, 2, 3]) await set(writer, `page/${n}`, { n });
  await sync(writer, url);

  const link = connect(store, url, { documents: ["page/1"] });
  const names = await link.documents("page/"); // All that the server has.
  link.select({ documents: ["page/2"] });
  await link.waitFor("page/2", 10_000);
  const page = await store.load("page/2");

  assert.deepEqual([names, page.toJson()], [["page/1", "page/2", "page/3"], { n: 2 }]);
  await synced(link);
  assert.ok(!store.documents().includes("page/3"));
  await assert.rejects(link.waitFor("page/3"), { code: "invalid_input" });
  assert.throws(() => link.select({ documents: [] }), { code: "invalid_input" });
});

testEach("a change is unsent until a server has it, and is sent after it has left the selection", async (make, t) => {
  const down = await serve(t);
  await down.stop();
  const store = await make();
  const link = connect(store, down.url, { prefix: "a" });
  for (const name of ["a", "b", "c"]) await set(store, name, 1);
  link.select({ prefix: "b" });
  assert.equal(await link.waitFor("b", 50), false);
  assert.deepEqual(await store.unsent(), ["a", "b", "c"]);
  await serve(t, down);
  await eventually(async () => (await store.unsent()).join() === "c");
  assert.equal(command("get", down.store, "--doc", "a"), "1\n");

  command("set", down.store, "", "2", "--doc", "b2");
  await eventually(() => store.documents().includes("b2"));
  assert.deepEqual(
    (await store.list()).map(({ sent }) => sent),
    [true, true, true, false],
  );
});

test("a link syncs documents that are not loaded, both ways, and what is unsent lasts", async (t) => {
  const [server, path] = [await serve(t), folder()];
  const reopen = async (old) => (await old?.close(), open(t, path, { onDemand: true }));
  let store = await reopen();
  await store.importLines(linesOf(Array.from({ length: 150 }, (_, id) => ({ id }))), { name: "{/id}" });
  store = await reopen(store);
  assert.equal((await store.unsent()).length, 150);
  await sync(store, server.url);
  await set(store, "1", true, "/mine");
  store = await reopen(store);
  assert.deepEqual(await store.unsent(), ["1"]);

  for (const name of ["1", "2"]) command("set", server.store, "/theirs", "true", "--doc", name);
  await store.index("theirs", ["/theirs"]);
  store = await reopen(store);
  const link = connect(store, server.url);
  await synced(link);
  command("set", server.store, "/theirs", "true", "--doc", "3");
  await eventually(async () => namesOf(await store.find({ "/theirs": true })).join() === "1,2,3");
  assert.deepEqual(await valueOf(store, "1"), { id: 1, mine: true, theirs: true });
  assert.equal(command("get", server.store, "/mine", "--doc", "1"), "true\n");
  assert.deepEqual(await (await reopen(store)).unsent(), []);
});

testEach("eviction refuses what is unsent, and a sync brings back the rest with no dot used twice", async (make, t) => {
  const { url } = await serve(t);
  const [store, witness] = [await make(), new Document()];
  const type = async () => witness.merge(await edit(store, "a", (tx) => tx.splice("/text", 0, 0, "x")));
  await store.index("text", ["/text"]);
  await type();
  await sync(store, url);
  await set(store, "b", 1);
  await assert.rejects(store.evict({}), { code: "conflict", message: /'b'/ });
  assert.deepEqual(store.documents(), ["a", "b"]);

  const [document, { cursor }] = [await store.load("a"), await store.changes()];
  assert.deepEqual(await store.evict({}, { force: true }), ["a", "b"]);
  assert.throws(() => document.toJson(), { code: "misuse" });
  assert.deepEqual([store.documents(), await store.find({ "/text": "x" }), await store.unsent()], [[], [], []]);
  assert.deepEqual((await store.changes({}, cursor)).documents, ["a", "b"]);
  await type();
  const link = connect(store, url);
  await synced(link);
  assert.deepEqual([await store.find(), witness.toJson()], [[{ name: "a", value: { text: "xx" } }], { text: "xx" }]);

  await eventually(async () => (await store.unsent()).length === 0);
  await store.evict({ documents: ["a"] });
  await eventually(async () => (await valueOf(store, "a"))?.text === "xx");
});

test("a change that the server refuses fails the wait, and can be thrown away", async (t) => {
  const tokens = join(folder(), "tokens");
  const token = "reader-0123456789abcdef0123456789";
  writeFileSync(tokens, `${token} read\n`, { mode: 0o600 });
  const server = await serve(t, { flags: ["--tokens", tokens] });
  command("set", server.store, "/n", "1");
  const store = await open(t, folder(), { onDemand: true });
  await set(store, "main", 2, "/n");
  const link = connect(store, server.url, { token });
  await assert.rejects(link.waitFor("main", 60_000), { code: "denied" });
  await store.evict({ documents: ["main"] }, { force: true });
  await eventually(async () => (await valueOf(store, "main"))?.n === 1);
  await synced(link);
});

for (const onDemand of [false, true]) {
  test(`a deleted document is in no file, and its offline editor is told${onDemand ? ", on demand" : ""}`, async (t) => {
    const server = await serve(t);
    const [paths, told, errors] = [[folder(), folder(), folder()], [], []];
    const listeners = { onDeleted: (...news) => told.push(news), onError: (error) => errors.push(error) };
    const openAll = () => Promise.all(paths.map((path) => open(t, path, { onDemand, ...listeners })));
    let stores = await openAll();
    for (const store of stores) await Promise.all([store.keepHistory("forever"), store.index("body", ["/body"])]);
    await set(stores[0], "page", { body: "SECRET-first" });
    await set(stores[0], "other", { body: "kept" });
    await (await stores[0].load("page")).checkpoint("start");
    for (const store of stores) await sync(store, server.url);
    await set(stores[1], "page", "SECRET-late", "/more");
    for (const store of stores) await store.close();
    assert.ok(paths.every((path) => holds(path, "SECRET")));

    stores = await openAll();
    await assert.rejects(stores[0].deleteDocument("never"), { code: "not_found" });
    await stores[0].deleteDocument("page");
    assert.deepEqual([holds(paths[0], "SECRET"), await stores[0].unsent()], [false, ["page"]]);
    for (const store of [...stores, ...stores]) await sync(store, server.url);
    assert.deepEqual([told, errors], [[["page", { body: "SECRET-first", more: "SECRET-late" }]], []]);
    await server.stop();
    for (const path of [...paths, dirname(server.store)]) assert.ok(!holds(path, "SECRET"), path);
    for (const store of stores) {
      assert.deepEqual([await store.evict({ prefix: "page" }), store.documents()], [[], ["other"]]);
      const page = await store.load("page");
      assert.deepEqual([page.deleted, await page.history().log()], [true, []]);
      assert.throws(() => page.change((tx) => tx.set("/n", 1)), { code: "not_found" });
    }
  });
}

testEach("with no listener for it, an overruled edit is an error that has what was there", async (make) => {
  const errors = [];
  const [deleter, editor] = [await make(), await make({ onError: (error) => errors.push(error) })];
  await set(deleter, "page", { n: 1 });
  await set(editor, "page", { m: 2 });
  await deleter.deleteDocument("page");
  (await editor.load("page")).merge((await deleter.load("page")).save());
  assert.deepEqual(
    errors.map(({ code, cause }) => [code, cause]),
    [["conflict", { m: 2 }]],
  );
});
