// Brings rows into the core, and lets idle documents go from there.

import { core } from "../core.js";
import { AunarError } from "../error.js";
import type { Row } from "./outbox.js";
import { failure } from "./requests.js";
import type { Tables } from "./tables.js";

/** Idle documents stay while their rows weigh no more than this. Each counts for `lightest` at least. */
const idleBytes = 1 << 20;
const lightest = 1 << 14;
/** How many documents a scan loads at once. */
const batchSize = 128;

/** A damaged row may be any value. */
export const nameOf = (row: Row): string => String((row as Row | null)?.document).toWellFormed();

/** What the loader needs of its database. */
export interface Host {
  /** The store's id in the core. */
  readonly store: number;
  readonly name: string;
  readonly onDemand: boolean;
  /** The documents that are not in use and have nothing to be written, the least recently used first. */
  idle(): string[];
  weightOf(document: string): number;
  /** Rows have changed the store, or let its links go on. */
  merged(): void;
  failed(error: AunarError): void;
}

export class Loader {
  /** The documents with a row that cannot be read. Their later rows may build on it. All their rows are kept as they are. */
  readonly unreadable = new Map<string, AunarError>();
  /** Those of them that nobody has had open. They have no edits, and what a server sends would only pile up. */
  readonly barred = new Set<string>();
  /** The store is still being opened, so nothing that it reads is news to anyone. */
  opening = true;
  readonly #host: Host;

  constructor(host: Host) {
    this.#host = host;
  }

  /** Merges new rows, but for those of shelved documents. Gives the documents that have changed. */
  merge(rows: Row[]): string[] {
    const changed = rows.filter((row) => this.#mergeRow(row, !this.opening)).map(nameOf);
    if (changed.length > 0) this.#host.merged();
    return changed;
  }

  /** Loads those that are shelved. They are held until the next `free`. */
  async load(tables: Tables, documents: Iterable<string>): Promise<void> {
    const { store } = this.#host;
    const shelved = [...new Set(documents)].filter((name) => core.isShelved(store, name));
    if (shelved.length === 0) return;
    const logs = await Promise.all(shelved.map((name) => tables.rowsOf(name)));
    for (const [index, name] of shelved.entries()) {
      core.startLoading(store, name);
      for (const row of logs[index] ?? []) this.#mergeRow(row, false);
      try {
        core.finishLoading(store, name);
      } catch (cause) {
        if (!this.unreadable.has(name)) this.#setAside(name, failure(cause), false);
      }
    }
    this.#host.merged();
  }

  /** Calls `visit` for each document while it is held, in order, until that returns false. */
  async each(tables: Tables, documents: string[], visit: (document: string) => boolean | void): Promise<void> {
    for (let start = 0; start < documents.length; start += batchSize) {
      const batch = documents.slice(start, start + batchSize);
      await this.load(tables, batch);
      if (batch.some((name) => visit(name) === false)) return;
      this.free();
    }
  }

  /** Shelves idle documents, but for those that were last used. */
  free(): void {
    const { store, onDemand } = this.#host;
    let kept = 0;
    for (const name of onDemand ? this.#host.idle().reverse() : []) {
      kept += Math.max(this.#host.weightOf(name), lightest);
      if (kept > idleBytes) core.shelve(store, name);
    }
  }

  /** Its rows have gone. */
  forget(document: string): void {
    this.unreadable.delete(document);
    this.barred.delete(document);
  }

  /** Says whether the store has changed. */
  #mergeRow(row: Row, news: boolean): boolean {
    const name = nameOf(row);
    if (this.unreadable.has(name)) return false;
    try {
      const { document, delta, memo } = row;
      return core.mergeRow(
        this.#host.store,
        document,
        delta,
        memo instanceof Uint8Array ? memo : undefined,
        news,
      ) as boolean;
    } catch (cause) {
      const { code, message } = failure(cause);
      if (code === "misuse") throw cause; // The store has been closed.
      const reason = new AunarError(
        code === "newer_format" || code === "limit" || code === "diverged" ? code : "damaged",
        `a row of '${name}' in the database '${this.#host.name}': ${message}`,
      );
      this.#setAside(name, reason, news);
      return true;
    }
  }

  #setAside(name: string, reason: AunarError, mayBeOpen: boolean): void {
    core.setAside(this.#host.store, name, reason.code, reason.message);
    this.unreadable.set(name, reason);
    if (!mayBeOpen) this.barred.add(name);
    if (!this.opening) this.#host.failed(reason);
  }
}
