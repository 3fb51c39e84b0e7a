// What the tests of many documents share, in Node.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Store } from "aunar";
import { folder } from "../support.js";

/** Opens a store that ends with the test. */
export async function open(t, path = folder(), options = {}) {
  const store = await Store.open(path, options);
  t.after(() => store.close({ discard: true }));
  return store;
}

/** A test of each kind of store that Node has. `run` is given a function that makes one. */
export function testEach(name, run) {
  const memory = (t, options) => {
    const store = Store.memory(options);
    t.after(() => store.close());
    return store;
  };
  test(`${name}, in memory`, (t) => run((options) => memory(t, options), t));
  test(`${name}, in a folder`, (t) => run((options) => open(t, folder(), options), t));
  test(`${name}, on demand`, (t) => run((options) => open(t, folder(), { ...options, onDemand: true }), t));
}

/** Edits a document, which it leaves closed, and gives the delta. */
export async function edit(store, name, change) {
  const document = await store.load(name);
  const delta = document.change(change);
  document.close();
  return delta;
}

export const set = (store, name, value, path = "") => edit(store, name, (tx) => tx.set(path, value));

export const valueOf = async (store, name) => (await store.find({}, { documents: [name] }))[0]?.value;

export const namesOf = (found) => found.map(({ name }) => name);

export const linesOf = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");

/** Whether any file of a folder has this text. */
export const holds = (path, text) => readdirSync(path).some((name) => readFileSync(join(path, name)).includes(text));
