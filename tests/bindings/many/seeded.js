// A seeded run that holds indexed queries, live queries and a feed to a plain scan. Its steps run wherever a store is: each is
// given to a `tab`'s `evaluate`, and finds `aunar` and `store` among the globals there.

import assert from "node:assert/strict";
import { Document } from "aunar";

const names = Array.from({ length: 90 }, (_, n) => `${n % 6 === 0 ? "note" : "asset"}/${n}`);
const regions = ["north", "south", "east"];

/** What is at a key: each side of a conflict, and each member of a list. */
const at = (value, key) => (value[key] === undefined ? [] : (value[key].$conflict ?? [value[key]]).flat());

const queries = [
  [{ "/region": "north" }, { prefix: "asset/" }, (value) => at(value, "region").includes("north")],
  [
    { "/region": { $in: ["north", "east"] }, "/due": { $lt: 50 } },
    { prefix: "asset/", sort: "/due", limit: 5 },
    (value) => at(value, "region").some((region) => region !== "south") && at(value, "due").some((due) => due < 50),
  ],
  [
    { $or: [{ "/tags": "a" }, { "/tags": "b" }] },
    { sort: "/due", descending: true },
    (value) => at(value, "tags").some((tag) => tag !== "c"),
  ],
  [{ "/due": { $gte: 30 } }, { limit: 7 }, (value) => at(value, "due").some((due) => due >= 30)],
  [{ "/region": { $exists: false } }, {}, (value) => !("region" in value)],
];

function expected(scan, [, { prefix = "", sort, descending, limit }, matches]) {
  const rank = ({ value }) => Math.min(1000, ...(sort ? at(value, "due") : []).map((due) => (descending ? -due : due)));
  const found = scan.filter(({ name, value }) => name.startsWith(prefix) && matches(value));
  return found.sort((a, b) => rank(a) - rank(b)).slice(0, limit);
}

const byName = (found) => found.toSorted((a, b) => (a.name < b.name ? -1 : 1));

async function follow(queries) {
  globalThis.live = queries.map(() => new Map());
  globalThis.faults = [];
  for (const [index, [filter, options]] of queries.entries()) {
    const shown = globalThis.live[index];
    const listener = ({ entered, changed, left }) => {
      const wrong = [...left, ...changed.map(({ name }) => name)].filter((name) => !shown.delete(name));
      globalThis.faults.push(...wrong, ...entered.filter(({ name }) => shown.has(name)));
      for (const found of [...entered, ...changed]) shown.set(found.name, found);
    };
    await store.followQuery(filter, listener, options);
  }
}

async function apply([name, operation, delta, flush]) {
  const document = await store.load(name);
  if (delta) document.merge(Uint8Array.from(delta));
  else if (!document.deleted) document.change((tx) => tx.patch([operation]));
  document.close();
  if (flush) await store.flush();
}

async function report([names, queries, cursor]) {
  await store.flush();
  const [found, scan] = [[], []];
  for (const [filter, options] of queries) found.push(await store.find(filter, options));
  for (const name of names) {
    const document = await store.load(name);
    if (store.documents().includes(name))
      scan.push({ name, value: document.toJson(), conflicts: document.conflicts().length });
    document.close();
  }
  const live = globalThis.live.map((shown) => [...shown.values()]);
  return {
    found,
    scan,
    live,
    listed: await store.list(),
    faults: globalThis.faults,
    changes: await store.changes({}, cursor),
  };
}

/** `place` has the `tabs`, and can `kill` one, `save` the store and `restore` it, each of which starts tabs afresh. */
export async function runSeeded(seed, steps, place) {
  let state = seed;
  const below = (bound) => (state = (state * 48_271) % 2_147_483_647) % bound;
  const pick = (items) => items[below(items.length)];
  const asked = queries.map(([filter, options]) => [filter, options]);
  const field = () =>
    pick([
      ["region", pick(regions)],
      ["due", below(100)],
      ["tags", [pick("abc"), pick("abc")]],
    ]);
  const seen = { conflicts: 0, restarts: 0, matches: 0 };
  const feed = { cursor: undefined, values: new Map() };

  async function check() {
    for (const tab of place.tabs) await tab.evaluate(() => store.flush());
    for (const tab of place.tabs) {
      const { found, scan, live, listed, faults, changes } = await tab.evaluate(report, [names, asked, feed.cursor]);
      const values = byName(scan).map(({ name, value }) => ({ name, value }));
      const due = queries.map((query) => expected(values, query));
      assert.deepEqual(found, due);
      assert.deepEqual([live.map(byName), faults], [due.map(byName), []]);
      const counts = (all) => all.map(({ name, conflicts }) => [name, conflicts]);
      assert.deepEqual(counts(listed), counts(byName(scan)));

      if (changes.restarted) feed.values.clear();
      for (const name of changes.documents)
        feed.values.set(
          name,
          values.find((one) => one.name === name),
        );
      feed.cursor = changes.cursor;
      assert.deepEqual(byName([...feed.values.values()].filter(Boolean)), values);
      seen.restarts += changes.restarted;
      seen.conflicts += scan.some(({ conflicts }) => conflicts > 0);
      seen.matches += due.every((result) => result.length > 0);
    }
  }

  const records = names.slice(10).map((name) => ({ name, value: Object.fromEntries([field(), field(), field()]) }));
  await place.tabs[0].evaluate(
    (lines) => store.importLines(lines),
    records.map((record) => JSON.stringify(record)).join("\n"),
  );
  await place.tabs[0].evaluate(() => store.index("place", ["/region", "/due"], { prefix: "asset/" }));
  await place.tabs.at(-1).evaluate(() => store.index("tags", ["/tags"]));
  for (const tab of place.tabs) await tab.evaluate(follow, asked);

  for (let step = 1; step <= steps; step++) {
    const [tab, name, [key, value], kind] = [pick(place.tabs), pick(names.slice(0, 30)), field(), below(20)];
    const operation = kind === 0 ? { op: "remove", path: "" } : { op: "add", path: `/${key}`, value };
    if (kind < 12) {
      await tab.evaluate(apply, [name, operation, null, below(2)]);
    } else if (kind < 17) {
      const delta = new Document().change((tx) =>
        tx.set(key === "tags" ? "/due" : `/${key}`, key === "tags" ? below(100) : value),
      );
      await tab.evaluate(apply, [name, null, [...delta], below(2)]);
    } else if (kind === 17) {
      await check();
      await tab.evaluate(
        ([name, evict]) =>
          evict
            ? store.evict({ documents: [name] }, { force: true })
            : store.deleteDocument(name).catch(({ code }) => code),
        [name, below(2)],
      );
    } else if (kind === 18) {
      await tab.evaluate((paths) => store.index("other", paths), pick([["/due"], ["/region"], ["/due", "/tags"]]));
    } else {
      await check();
    }

    const started = [];
    if (step % 25 === 0) {
      await tab.evaluate(apply, [name, operation, null, false]);
      started.push(await place.kill(tab));
    }
    if (step === steps / 2) await place.save();
    if (step === steps - 10) {
      await check();
      await place.restore();
      started.push(...place.tabs);
    }
    for (const fresh of started) await fresh.evaluate(follow, asked);
  }
  await check();
  assert.ok(seen.conflicts > 0 && seen.matches > 0 && seen.restarts === 1, JSON.stringify(seen));
}
