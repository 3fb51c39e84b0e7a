// A store in Node, on disk.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, cpSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { Document, Store } from "aunar";
import { aunar as command, folder } from "../support.js";
import { edit, namesOf, open, set, valueOf } from "./stores.js";

/** Runs a script that has `store`, in a process that ends with the test. `limit` is shell that runs before it. */
function inChild(t, path, script, limit = ":") {
  const source = `import { Store } from "aunar"; const store = await Store.open(process.argv[1], { onError() {} }); ${script}`;
  const words = ["-c", `${limit}; exec "$@"`, "sh", process.execPath, "--input-type=module", "-e", source, path];
  const child = spawn("sh", words, { stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => child.kill());
  return { child, ended: once(child, "exit"), lines: createInterface(child.stdout)[Symbol.asyncIterator]() };
}

test("the manual's example runs", async () => {
  const path = join(folder(), "new", "notes");

  const store = await Store.open(path, { onDemand: true });
  const page = await store.load("page/1");
  page.change((tx) => tx.set("/title", "Kites"));
  page.close(); // It can now be freed.
  const listed = await store.list({ prefix: "page/" });
  await store.close();

  const again = await Store.open(path);
  assert.deepEqual([namesOf(listed), again.document("page/1").toJson()], [["page/1"], { title: "Kites" }]);
  await again.close();
  assert.deepEqual(readdirSync(path), ["journal"]);
});

test("a process that is killed loses nothing that it had flushed, and leaves its index right", async (t) => {
  const path = folder();
  const script = `
    await store.index("n", ["/n"]);
    for (;;) {
      const n = (store.document("a").get("/n")[0] ?? 0) + 1;
      const large = crypto.getRandomValues(new Uint8Array(40_000));
      for (const name of "ab") store.document(name).change((tx) => tx.set("", { n, large }));
      await store.flush();
      console.log(n);
    }`;
  for (let round = 0; round < 5; round++) {
    const { child, ended, lines } = inChild(t, path, script);
    let flushed = 0;
    for (let left = 3 + 7 * round; left > 0; left--) flushed = Number((await lines.next()).value);
    await assert.rejects(Store.open(path), { code: "io", message: new RegExp(`open in process ${child.pid}`) });
    child.kill("SIGKILL");
    for await (const line of lines) flushed = Number(line);
    await ended;
    const store = await open(t, path, { onDemand: true });
    const { n } = await valueOf(store, "a");
    assert.ok(n >= flushed, `${flushed} was flushed, and ${n} is there`);
    assert.deepEqual(namesOf(await store.find({ "/n": n })), ["a", "b"]);
    await store.close();
  }
  assert.ok(statSync(join(path, "journal")).size < 2_500_000, "it was never rewritten");
});

test("a write that is torn anywhere is dropped whole, and the store goes on", async (t) => {
  const path = folder();
  const store = await open(t, path);
  await set(store, "a", 1);
  await store.flush();
  const { size } = statSync(join(path, "journal"));
  for (const name of "ab") store.document(name).change((tx) => tx.set("", 2));
  await store.flush();
  const whole = readFileSync(join(path, "journal"));
  for (let end = size; end < whole.length; end += end > whole.length - 20 ? 3 : 61) {
    const cut = whole.subarray(0, end);
    for (const torn of [cut, Buffer.concat([cut], whole.length)].filter((torn) => !torn.equals(whole))) {
      const copy = folder();
      writeFileSync(join(copy, "journal"), torn);
      const opened = await Store.open(copy);
      await set(opened, "c", 3);
      await opened.close();
      const again = await Store.open(copy);
      assert.deepEqual((await again.find()).map(Object.values).flat(), ["a", 1, "c", 3]);
      await again.close();
    }
  }
});

test("damage to a row costs its document, and other damage is refused and left as it is", async (t) => {
  const path = folder();
  const store = await open(t, path);
  await set(store, "good", "fine");
  await set(store, "bad", "marker");
  await store.close();
  const file = join(path, "journal");
  const whole = readFileSync(file);
  const flip = (text) => writeFileSync(file, whole.with(whole.indexOf(text), 0));

  flip("marker");
  const errors = [];
  const opened = await open(t, path, { onDemand: true, onError: ({ code }) => errors.push(code) });
  await assert.rejects(opened.load("bad"), { code: "damaged", message: /'bad'/ });
  assert.deepEqual([await opened.find(), errors], [[{ name: "good", value: "fine" }], ["damaged"]]);
  await assert.rejects(new Response(opened.exportLines()).text(), { code: "damaged" });
  await opened.evict({ documents: ["bad"] }, { force: true });
  await set(opened, "bad", "anew");
  assert.equal(await valueOf(opened, "bad"), "anew");
  await opened.close();

  flip('"good"');
  await assert.rejects(Store.open(path), { code: "damaged", message: /from byte/ });
  assert.equal(statSync(file).size, whole.length);
  writeFileSync(file, "aunar journal 2\n");
  await assert.rejects(Store.open(path), { code: "newer_format" });
  assert.deepEqual(readdirSync(path), ["journal"]);
});

test("a full disk fails the flush and keeps what was there", async (t) => {
  const path = folder();
  const script = `
    const write = (value) => (store.document().change((tx) => tx.set("", value)), store.flush());
    await write("small");
    console.log(await write(crypto.getRandomValues(new Uint8Array(60_000))).catch(({ code }) => code));
    await store.close({ discard: true });`;
  const { ended, lines } = inChild(t, path, script, "trap '' XFSZ; ulimit -f 40");
  assert.equal((await lines.next()).value, "io");
  await ended;
  assert.equal((await open(t, path)).document().toJson(), "small");
});

test("a second opener is refused, a copy is not, and no copy or restore uses a dot twice", async (t) => {
  const [path, copy] = [folder(), folder()];
  const witness = new Document();
  const count = async (store) => witness.merge(await edit(store, "main", (tx) => tx.splice("/text", 0, 0, "x")));
  const store = await open(t, path);
  await assert.rejects(Store.open(path), { code: "io", message: /is open in process/ });
  await count(store);
  await store.flush();
  cpSync(path, copy, { recursive: true, preserveTimestamps: true });
  const saved = readFileSync(join(path, "journal"));
  await count(store);
  await count(await open(t, copy));
  await store.close();
  writeFileSync(join(path, "journal"), saved);
  const restored = await open(t, path, { onError() {} });
  await count(restored);
  assert.equal(witness.toJson("/text"), "xxxx");

  await restored.flush();
  appendFileSync(join(path, "journal"), "by another writer");
  await count(restored);
  await assert.rejects(restored.flush(), { code: "io", message: /something else has changed/ });
});

test("the command line's file is refused with the remedy, which works", async (t) => {
  const [file, bundle] = ["store.db", "all.bundle"].map((name) => join(folder(), name));
  command("init", file);
  command("set", file, "/n", "1");
  const before = readFileSync(file);
  await assert.rejects(Store.open(file), { code: "wrong_kind", message: /SQLite.*aunar serve.*aunar bundle/ });
  assert.deepEqual(readFileSync(file), before);
  command("bundle", file, "-o", bundle);
  const store = await open(t);
  store.merge(readFileSync(bundle));
  assert.deepEqual(await valueOf(store, "main"), { n: 1 });
  await assert.rejects(Store.open(bundle), { code: "wrong_kind", message: /is a folder/ });
});

test("history lasts, and its ids go on after the last rows have gone", async (t) => {
  const path = folder();
  const store = await open(t, path, { onDemand: true });
  await store.keepHistory("forever");
  for (const n of [1, 2]) await set(store, "a", n);
  await set(store, "b", 1);
  const [{ id: last }] = await (await store.load("b")).history().log();
  await store.evict({ documents: ["b"] }, { force: true });
  await store.close();
  const again = await open(t, path, { onDemand: true });
  await set(again, "a", 3);
  const history = (await again.load("a")).history();
  const entries = await history.log();
  assert.ok(entries[0].id > last);
  assert.deepEqual(await Promise.all(entries.map(async ({ id }) => (await history.at(id)).toJson())), [3, 2, 1]);
});

test("what a page loads does not name Node's part", () => {
  assert.doesNotMatch(readFileSync(new URL("../../../bindings/js/dist/index.js", import.meta.url), "utf8"), /"node:/);
});
