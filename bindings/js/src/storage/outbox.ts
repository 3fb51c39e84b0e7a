// What a store has yet to write, as rows of its log.

import { core } from "../core.js";

export interface Row {
  document: string;
  delta: Uint8Array;
  /** The document's own writers, and the `was` of its conflicts: see ../core/memo.hpp. */
  memo?: Uint8Array;
  /** When the store took the change, in milliseconds since 1970, if the store has used history. */
  time?: number;
  /** `delta` is a whole state, which stands for the rows up to the one that had the key `id`. */
  snapshot?: true;
  id?: number;
  /** `delta` is all that is left of a deleted document. */
  deleted?: true;
}

export interface Batch {
  rows: Row[];
  /** The position in the store's own log that they lead to. */
  end: number;
  /** Call it once they are safe. Until then, every batch has them. */
  written: () => void;
}

export class Outbox {
  /** The position in the store's own log up to which all has been written. */
  position = 0;
  /** The position up to which the open transaction has taken it. */
  #taken = 0;
  readonly #store: number;
  readonly #barred: ReadonlySet<string>;
  /** For each memo that waits, a row that has nothing else. */
  readonly #memos = new Map<string, Row>();
  /** The documents that are to be written whole. */
  readonly #whole = new Set<string>();
  /** What of those two the open transaction has taken. */
  readonly #inHand = new Set<Row | string>();

  /** Nothing is written of the documents that are `barred`. */
  constructor(store: number, barred: ReadonlySet<string>) {
    this.#store = store;
    this.#barred = barred;
  }

  /** The database may have lost a document, or with no name all of them. */
  rewrite(document?: string): void {
    for (const name of document === undefined ? (core.heldNames(this.#store) as string[]) : [document]) {
      this.#whole.add(name);
    }
  }

  forget(document: string): void {
    this.#memos.delete(document);
    this.#whole.delete(document);
  }

  /** A transaction begins. */
  begin(): void {
    this.#taken = this.position;
    this.#inHand.clear();
  }

  /** What the open transaction has not taken yet. */
  take(): Batch {
    const batch = this.since(this.#taken, this.#inHand);
    this.#taken = batch.end;
    for (const taken of [...this.#memos.values(), ...this.#whole]) this.#inHand.add(taken);
    return batch;
  }

  /** The changes since a position. */
  since(after: number, except?: ReadonlySet<Row | string>): Batch {
    const end = core.logEnd(this.#store) as number;
    const whole = new Set([...this.#whole].filter((name) => !except?.has(name)));
    const rows = (core.rowsAfter(this.#store, after) as Row[])
      .filter((row) => !whole.has(row.document))
      .concat([...whole].map((name) => core.snapshot(this.#store, name) as Row));
    for (const row of core.takeMemos(this.#store) as Row[]) this.#memos.set(row.document, row);
    const memos = [...this.#memos.values()].filter((memo) => !except?.has(memo));
    const last = new Map(memos.length > 0 ? rows.map((row) => [row.document, row]) : []);
    for (const memo of memos) {
      const row = last.get(memo.document);
      if (core.isDeleted(this.#store, memo.document)) continue;
      if (row) row.memo = memo.memo;
      else rows.push(memo);
    }
    const written = (): void => {
      this.position = Math.max(this.position, end);
      for (const name of whole) this.#whole.delete(name);
      for (const memo of memos) if (this.#memos.get(memo.document) === memo) this.#memos.delete(memo.document);
    };
    return { rows: rows.filter((row) => !this.#barred.has(row.document)), end, written };
  }

  /** The documents that are not in use and have nothing to be written, the least recently used first. */
  idle(): string[] {
    const names = core.idle(this.#store, this.position) as string[];
    return names.filter((name) => !this.#whole.has(name) && !this.#memos.has(name));
  }
}

/** What a row counts for, when a log is weighed against its snapshots. */
export const weightOf = (row: Row): number => row.delta.length + (row.memo?.length ?? 0) + 128;

/** Snapshots replace a log once it outweighs them, and is not trifling. */
export const isWorthCompacting = (log: number, snapshots: number): boolean => log > Math.max(snapshots, 1 << 16);
