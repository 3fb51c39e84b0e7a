// Queries against a plain scan, in a folder and in a real browser's tabs.

import { cpSync } from "node:fs";
import { test } from "node:test";
import { load, profile } from "../browser.js";
import { folder } from "../support.js";
import { runSeeded } from "./seeded.js";
import { open } from "./stores.js";

for (const seed of [1, 2, 3, 4]) {
  test(`queries in a folder, with seed ${seed}`, async (t) => {
    const tab = { evaluate: (step, argument) => step(argument) };
    let [path, saved] = [];
    /** A copy is what a kill would leave. */
    const copyOf = (from) => {
      const copy = folder();
      if (from) cpSync(from, copy, { recursive: true });
      return copy;
    };
    const start = async (from) => {
      path = copyOf(from);
      await globalThis.store?.close({ discard: true });
      globalThis.store = await open(t, path, { onDemand: seed % 2 === 1 });
      return tab;
    };
    await start();
    const save = () => (saved = copyOf(path));
    await runSeeded(seed, 300, { tabs: [tab], kill: () => start(path), save, restore: () => start(saved) });
  });
}

/** Runs in a page: makes one database equal to another, as a restore of the profile would. */
async function copyDatabase([from, to]) {
  const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const source = await result(indexedDB.open(from));
  const reading = source.transaction(source.objectStoreNames);
  const tables = [...source.objectStoreNames].map((name) => reading.objectStore(name));
  const contents = await Promise.all(
    tables.map((table) => Promise.all([table.getAllKeys(), table.getAll()].map(result))),
  );
  await result(indexedDB.deleteDatabase(to));
  const request = indexedDB.open(to, source.version);
  const indexes = tables.map((table) => [...table.indexNames]);
  request.onupgradeneeded = () => {
    for (const [at, { name, autoIncrement }] of tables.entries()) {
      const table = request.result.createObjectStore(name, { autoIncrement });
      for (const index of indexes[at]) table.createIndex(index, index, { multiEntry: true });
      const [keys, values] = contents[at];
      keys.forEach((key, row) => table.put(values[row], key));
    }
  };
  (await result(request)).close();
  source.close();
}

for (const seed of [5, 6]) {
  test(`queries in a tab that loads on demand and one that does not, with seed ${seed}`, async (t) => {
    const tab = await profile(t);
    const start = async (which) => {
      const page = await tab(false);
      await load(page, { onDemand: which === 0 });
      return page;
    };
    const tabs = [await start(0), await start(1)];
    await runSeeded(seed, 100, {
      tabs,
      async kill(page) {
        const crashed = page.waitForEvent("crash");
        (await tab.context.newCDPSession(page)).send("Page.crash").catch(() => undefined);
        await crashed;
        await page.close();
        const which = tabs.indexOf(page);
        return (tabs[which] = await start(which));
      },
      save: () => tabs[0].evaluate(copyDatabase, ["notes", "saved"]),
      async restore() {
        for (const page of tabs) await page.evaluate(() => store.close());
        await tabs[0].evaluate(copyDatabase, ["saved", "notes"]);
        for (const [which, page] of tabs.entries()) await load(page, { onDemand: which === 0 });
      },
    });
  });
}
