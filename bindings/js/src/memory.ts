// The history of a store that has no database: a log and pages like a database's, from when history is first used.

import { core } from "./core.js";
import { isWorthCompacting, Outbox, type Row, weightOf } from "./outbox.js";
import { type Archive, file, findRemoved, type KeyedRow, type PageKey, type Shelf } from "./timeline.js";

interface Kept {
  rows: KeyedRow[];
  /** Of the rows since it was last compacted. */
  weight: number;
  pages: Map<string, [PageKey, Uint8Array]>;
}

export class MemoryArchive implements Archive, Shelf {
  readonly #store: number;
  readonly #failed: (error: unknown) => void;
  readonly #outbox: Outbox;
  readonly #documents = new Map<string, Kept>();
  #policies: Uint8Array = new Uint8Array();
  #lastId = 0;
  #current: Promise<unknown> = Promise.resolve();
  #waiting = false;
  #closed = false;

  constructor(store: number, failed: (error: unknown) => void) {
    this.#store = store;
    this.#failed = failed;
    this.#outbox = new Outbox(store);
    core.keepTimes(store);
    this.#append("whole");
  }

  soon(): void {
    if (this.#waiting) return;
    this.#waiting = true;
    this.flush().catch((error: unknown) => this.#closed || this.#failed(error));
  }

  flush(): Promise<void> {
    return this.use("readwrite", async () => {
      this.#waiting = false;
      const heavy = this.#append().filter((document) => {
        const { rows, weight } = this.#kept(document);
        return isWorthCompacting(weight, rows[0]?.delta.length ?? 0);
      });
      await this.#compact(heavy);
      await findRemoved(this.#store, this, core.takeLacking(this.#store) as string[]);
    });
  }

  close(): void {
    this.#closed = true;
    this.#documents.clear();
  }

  use<Result>(_mode: IDBTransactionMode, work: (shelf: Shelf) => Promise<Result>): Promise<Result> {
    const result = this.#current.then(() => work(this));
    this.#current = result.catch(() => undefined);
    return result;
  }

  keep(change: (policies: Uint8Array) => Uint8Array): Promise<void> {
    return this.use("readwrite", () => {
      const policies = change(this.#policies);
      this.#append();
      return this.#compact([...this.#documents.keys()], policies);
    });
  }

  policies(): Promise<Uint8Array> {
    return Promise.resolve(this.#policies);
  }

  setPolicies(policies: Uint8Array): void {
    this.#policies = policies;
  }

  rows(document: string): Promise<KeyedRow[]> {
    return Promise.resolve(this.#kept(document).rows);
  }

  keys(document: string): Promise<PageKey[]> {
    return Promise.resolve(this.#pages(document).map(([key]) => key));
  }

  pages(document: string, from: PageKey): Promise<Uint8Array[]> {
    const pages = this.#pages(document);
    return Promise.resolve(pages.slice(pages.findIndex(([key]) => key === from)).map(([, bytes]) => bytes));
  }

  setPage(document: string, key: PageKey, bytes: Uint8Array | null): void {
    const { pages } = this.#kept(document);
    if (bytes) pages.set(JSON.stringify(key), [key, bytes]);
    else pages.delete(JSON.stringify(key));
  }

  #kept(document: string): Kept {
    const kept = this.#documents.get(document) ?? { rows: [], weight: 0, pages: new Map() };
    this.#documents.set(document, kept);
    return kept;
  }

  #pages(document: string): [PageKey, Uint8Array][] {
    return [...this.#kept(document).pages.values()].sort(([a], [b]) => a[0] - b[0] || a[1] - b[1]);
  }

  /** Gives the documents that have new rows. */
  #append(after?: "whole"): string[] {
    const { rows, written } = this.#outbox.take(after);
    for (const row of rows) {
      const kept = this.#kept(row.document);
      kept.rows.push({ time: Date.now(), ...row, id: ++this.#lastId });
      kept.weight += weightOf(row);
    }
    written();
    return [...new Set(rows.map((row) => row.document))];
  }

  /** It must follow `#append` at once, so that the snapshots have just what the rows do. */
  async #compact(documents: string[], policies?: Uint8Array): Promise<void> {
    const snapshots = documents.map((document) => core.snapshot(this.#store, document) as Row);
    await file(this.#store, this, documents, policies);
    for (const snapshot of snapshots) {
      const kept = this.#kept(snapshot.document);
      kept.rows = [{ ...snapshot, snapshot: true, id: kept.rows.at(-1)?.id ?? 0 }];
      kept.weight = 0;
    }
  }
}
