// The database and the note that release 1.0 wrote in Chromium. Neither this test nor its sample ever changes.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { launch, serveBoard } from "./support.js";

const sample = JSON.parse(readFileSync(new URL("../formats/written-1/indexeddb.json", import.meta.url), "utf8"));
const browser = await launch();
after(() => browser.close());

async function newProfile(t) {
  const [context, { url }] = await Promise.all([browser.newContext(), serveBoard(t)]);
  t.after(() => context.close());
  const page = await context.newPage();
  await page.goto(`${url}config.json`);
  await page.evaluate(async () => {
    globalThis.aunar = await import("/aunar/index.js");
    globalThis.resultOf = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  });
  return page;
}

test("the sample opens whole", async (t) => {
  const documents = await (
    await newProfile(t)
  ).evaluate(async ({ version, tables: [table], rows, localStorage: notes }) => {
    const request = indexedDB.open("notes", version);
    request.onupgradeneeded = () => {
      const log = request.result.createObjectStore(table.name, table);
      for (const { key, delta, ...row } of rows)
        log.add({ ...row, delta: Uint8Array.from(atob(delta), (c) => c.charCodeAt(0)) }, key);
    };
    (await globalThis.resultOf(request)).close();
    Object.assign(localStorage, notes);
    const store = await aunar.Store.open("notes");
    return store
      .documents()
      .map((name) => [name, { json: store.document(name).toJson(), digest: store.document(name).digest() }]);
  }, sample);
  assert.deepEqual(Object.fromEntries(documents), sample.documents);
});

test("a new database has the sample's tables and rows", async (t) => {
  const { document, delta } = sample.rows.at(-1);
  const written = await (
    await newProfile(t)
  ).evaluate(
    async ([name, base64]) => {
      const store = await aunar.Store.open("notes");
      store.document(name).merge(Uint8Array.from(atob(base64), (c) => c.charCodeAt(0)));
      await store.close();
      const database = await globalThis.resultOf(indexedDB.open("notes"));
      const log = database.transaction("log").objectStore("log");
      const rows = await globalThis.resultOf(log.getAll());
      const { keyPath, autoIncrement, indexNames } = log;
      return {
        version: database.version,
        tables: [...database.objectStoreNames].map((name) => ({
          name,
          keyPath,
          autoIncrement,
          indexes: [...indexNames],
        })),
        rows: rows.map((row) => ({ ...row, delta: btoa(String.fromCharCode(...row.delta)) })),
      };
    },
    [document, delta],
  );
  assert.deepEqual(written, { version: sample.version, tables: sample.tables, rows: [{ document, delta }] });
});
