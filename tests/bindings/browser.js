// What the tests of stores in a real browser share.

import { after } from "node:test";
import { launch, serveBoard } from "./support.js";

const browser = await launch();
after(() => browser.close());

/**
 * Gives a page `aunar`, and unless told not to `store`, its document `notes`, and the `errors` and `deletions` that it reports.
 * `open` may be the store's options.
 */
export function load(page, open = true) {
  return page.evaluate(async (open) => {
    globalThis.aunar = await import("/aunar/index.js");
    if (!open) return;
    const errors = (globalThis.errors = []);
    const deletions = (globalThis.deletions = []);
    globalThis.store = await aunar.Store.open("notes", {
      ...open,
      onDeleted: (...news) => deletions.push(news),
      onError: ({ code, message }) => errors.push({ code, message }),
    });
    if (!open.onDemand) globalThis.notes = store.document();
  }, open);
}

/** Returns a function that opens and loads a tab of one new profile. Its `board` is what `serveBoard` gives. */
export async function profile(t) {
  const [context, board] = await Promise.all([browser.newContext(), serveBoard(t)]);
  t.after(() => context.close());
  const tab = async (open = true) => {
    const page = await context.newPage();
    await page.goto(`${board.url}config.json`);
    await load(page, open);
    return page;
  };
  return Object.assign(tab, { board, context });
}

/** Runs in a page, whose writes to a store's log and notes then fail. */
export function fillDisk() {
  const full = () => {
    throw new DOMException("no room", "QuotaExceededError");
  };
  IDBObjectStore.prototype.add = full;
  const { setItem } = Storage.prototype;
  Storage.prototype.setItem = function (...words) {
    return this === localStorage ? full() : setItem.apply(this, words);
  };
}
