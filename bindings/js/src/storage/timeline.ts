// Lends a document's history to the core.
//
// A row of the log is itself an entry, whose id is its key. So an entry is written exactly when its change is, by any tab.
// Rows are filed into pages before snapshots replace them, and until then they are filed anew for each question.

import { core } from "../core.js";
import type { PageKey, Tables } from "./tables.js";

const stateKind = 1;

/** Is given the id of a history in the core. It may be called again, with more of that history. */
export type Work<Result> = (history: number) => Result;

/** Runs `work` on a document's history. If it `writes`, what it does to the pages is kept, and so is the filing of the rows. */
export async function consult<Result>(
  store: number,
  tables: Tables,
  document: string,
  work: Work<Result>,
  writes = false,
): Promise<Result> {
  const [policies, rows, keys] = await Promise.all([
    tables.policies(),
    tables.logOf(document),
    tables.pageKeys(document),
  ]);
  const attempt = async (skipped: number): Promise<Result> => {
    const from = keys[skipped];
    const pages = from ? await tables.pages(document, from) : [];
    const history = core.newHistory(store, document, policies) as number;
    try {
      keys.forEach((key, index) => core.lendPage(history, ...key, pages[index - skipped]));
      for (const [key, { id = key, time, snapshot, delta }] of rows)
        core.lendRow(history, id, snapshot ? undefined : (time ?? 0), delta);
      const result = work(history);
      const changes = (writes ? core.changedPages(history) : []) as [PageKey, Uint8Array | null][];
      for (const [key, bytes] of changes) tables.setPage(document, key, bytes);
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
export async function file(store: number, tables: Tables, documents: string[], policies?: Uint8Array): Promise<void> {
  const work: Work<unknown> = (history) => (policies ? core.forget(history, policies) : core.tidy(history));
  await Promise.all(documents.map((document) => consult(store, tables, document, work, true)));
  if (policies) tables.setPolicies(policies);
}

/** Gives conflicts over what was removed here their `was`. */
export async function findRemoved(store: number, tables: Tables, documents: string[]): Promise<void> {
  for (const document of documents) {
    await consult(store, tables, document, (history) => core.findRemoved(history, store, document));
  }
}
