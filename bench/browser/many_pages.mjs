// A wiki of 2,000 pages of 2 KB in Chromium, beside a wiki of one. Each time runs from the start of a navigation until a screen of
// the list and one page are laid out, with a link that syncs every page. A first visit starts with an empty profile.

import assert from "node:assert/strict";
import { connect, Store } from "aunar";
import { launch, serveBoard } from "../../tests/bindings/support.js";

const runs = 7;
const bodyOf = (n) =>
  Array.from({ length: 300 }, (_, word) => (((n + 1) * 7919 * (word + 1) ** 3) % 1e9).toString(36)).join(" ");
const median = (samples) => samples.toSorted((a, b) => a - b)[samples.length >> 1];
const report = (measure, value, at_most) => console.log(JSON.stringify({ measure, value, at_most }));

/** Runs in a page, as soon as that starts. */
function show({ server, name }) {
  globalThis.shown = (async () => {
    const { connect, Store } = await import("/aunar/index.js");
    const start = performance.now();
    const store = (globalThis.store = await Store.open("wiki", { onDemand: true }));
    const link = (globalThis.link = connect(store, server));
    let names = (await store.list()).map(({ name }) => name);
    if (names.length === 0) [names] = await Promise.all([link.documents(), link.waitFor(name)]);
    const { body } = (await store.load(name)).toJson();
    document.body.innerText = [...names.slice(0, 50), body].join("\n");
    const height = document.body.offsetHeight;
    const end = performance.now();
    return { count: names.length, body, height, seconds: end / 1000, store_seconds: (end - start) / 1000 };
  })();
}

async function serveWiki(ending, count) {
  const board = await serveBoard(ending);
  const store = Store.memory();
  for (let n = 0; n < count; n++) {
    store.document(`page/${n}`).change((tx) => (tx.set("/title", `Page ${n}`), tx.splice("/body", 0, 0, bodyOf(n))));
  }
  assert.ok(await connect(store, board.server).wait());
  await store.close();
  return { ...board, count, first_visit: [], reload: [] };
}

async function visit(browser, wiki, run) {
  const context = await browser.newContext();
  const page = await context.newPage();
  const n = Math.floor((wiki.count * (run + 0.5)) / runs);
  await page.addInitScript(show, { server: wiki.server, name: `page/${n}` });
  const measure = async (samples) => {
    const shown = await page.evaluate(() => globalThis.shown);
    assert.deepEqual([shown.count, shown.body], [wiki.count, bodyOf(n)]);
    samples.push(shown);
    const synced = async () => (await link.wait(), await store.flush(), store.documents().length);
    assert.equal(await page.evaluate(synced), wiki.count);
  };
  await page.goto(`${wiki.url}config.json`);
  await measure(wiki.first_visit);
  await page.reload();
  await measure(wiki.reload);
  await context.close();
}

const endings = [];
const ending = { after: (end) => endings.push(end) };
try {
  const wikis = [await serveWiki(ending, 1), await serveWiki(ending, 2000 * (process.argv[2] ?? 1))];
  const browser = await launch();
  ending.after(() => browser.close());
  for (let run = 0; run < runs; run++) for (const wiki of wikis) await visit(browser, wiki, run);
  for (const kind of ["first_visit", "reload"]) {
    const [[one, many], [oneInStore, manyInStore]] = ["seconds", "store_seconds"].map((time) =>
      wikis.map((wiki) => median(wiki[kind].map((sample) => sample[time]))),
    );
    report(`${kind}_one_page_seconds`, one);
    report(`${kind}_all_pages_seconds`, many);
    report(`${kind}_ratio`, many / one, 2);
    report(`${kind}_once_the_module_is_loaded_ratio`, manyInStore / oneInStore);
  }
} finally {
  for (const end of endings.reverse()) await end();
}
