// Lends a document's history to the core, wherever it is kept.
//
// A row of the log is itself an entry, whose id is its key. So an entry is written exactly when its change is, by any tab.
// Rows are filed into pages before snapshots replace them, and until then they are filed anew for each question.

import { core } from "./core.js";
import type { Row } from "./outbox.js";

/** The members of the core's `HistoryPage`, in their order. */
export type PageKey = [last: number, kind: number, first: number, label: string, time: number, weight: number];
const stateKind = 1;

export type KeyedRow = Row & { id: number };

/** A store's history, in one transaction. */
export interface Shelf {
  policies(): Promise<Uint8Array>;
  setPolicies(policies: Uint8Array): void;
  /** One document's rows, and the keys of its pages, in order. */
  rows(document: string): Promise<KeyedRow[]>;
  keys(document: string): Promise<PageKey[]>;
  /** The bytes of the page with this key and of those after it. */
  pages(document: string, from: PageKey): Promise<Uint8Array[]>;
  /** Null removes it. */
  setPage(document: string, key: PageKey, bytes: Uint8Array | null): void;
}

/** Is given the id of a history in the core. It may be called again, with more of that history. */
export type Work<Result> = (history: number) => Result;

/** What keeps a store's log and its history. */
export interface Archive {
  /** The store has changed. */
  soon(): void;
  flush(): Promise<void>;
  close(): void;
  /** Runs `work` as one transaction, in its turn. */
  use<Result>(mode: IDBTransactionMode, work: (shelf: Shelf) => Promise<Result>): Promise<Result>;
  /** Changes the policies, and forgets what is past them. */
  keep(change: (policies: Uint8Array) => Uint8Array): Promise<void>;
}

/** Runs `work` on a document's history. If it `writes`, what it does to the pages is kept, and so is the filing of the rows. */
export async function consult<Result>(
  store: number,
  shelf: Shelf,
  document: string,
  work: Work<Result>,
  writes = false,
): Promise<Result> {
  const [policies, rows, keys] = await Promise.all([shelf.policies(), shelf.rows(document), shelf.keys(document)]);
  const attempt = async (skipped: number): Promise<Result> => {
    const from = keys[skipped];
    const pages = from ? await shelf.pages(document, from) : [];
    const history = core.newHistory(store, document, policies) as number;
    try {
      keys.forEach((key, index) => core.lendPage(history, ...key, pages[index - skipped]));
      for (const { id, time, snapshot, delta } of rows)
        core.lendRow(history, id, snapshot ? undefined : (time ?? 0), delta);
      const result = work(history);
      const changes = (writes ? core.changedPages(history) : []) as [PageKey, Uint8Array | null][];
      for (const [key, bytes] of changes) shelf.setPage(document, key, bytes);
      return result;
    } finally {
      core.closeHistory(history);
    }
  };
  // Most work needs only the latest state and what follows it. The core gives no reason if it lacks a page.
  const latest = keys.findLastIndex(([, kind]) => kind === stateKind);
  return attempt(Math.max(latest, 0)).catch((reason: unknown) => {
    if (reason !== undefined) throw reason as Error;
    return attempt(0);
  });
}

/** Files the rows of these documents, for snapshots to replace them. Given new `policies`, it then sets and applies those. */
export async function file(store: number, shelf: Shelf, documents: string[], policies?: Uint8Array): Promise<void> {
  const work: Work<unknown> = (history) => (policies ? core.forget(history, policies) : core.tidy(history));
  await Promise.all(documents.map((document) => consult(store, shelf, document, work, true)));
  if (policies) shelf.setPolicies(policies);
}

/** Gives conflicts over what was removed here their `was`. */
export async function findRemoved(store: number, shelf: Shelf, documents: string[]): Promise<void> {
  for (const document of documents) {
    await consult(store, shelf, document, (history) => core.findRemoved(history, store, document));
  }
}
