// What a store has yet to write, as rows of its log.

import { core } from "./core.js";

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
  /** The documents of which nothing is to be written. */
  barred: Set<string> | undefined;
  readonly #store: number;
  /** For each memo that waits, a row that has nothing else. */
  readonly #memos = new Map<string, Row>();

  constructor(store: number) {
    this.#store = store;
  }

  /** The changes since a position, or each document whole. */
  take(after: number | "whole" = this.position): Batch {
    const end = core.logEnd(this.#store) as number;
    const rows = (after === "whole" ? core.snapshots(this.#store) : core.rowsAfter(this.#store, after)) as Row[];
    for (const row of core.takeMemos(this.#store) as Row[]) this.#memos.set(row.document, row);
    const memos = [...this.#memos.values()];
    const last = new Map(memos.length > 0 ? rows.map((row) => [row.document, row]) : []);
    for (const memo of memos) {
      const row = last.get(memo.document);
      if (row) row.memo = memo.memo;
      else rows.push(memo);
    }
    const written = (): void => {
      this.position = Math.max(this.position, end);
      for (const memo of memos) if (this.#memos.get(memo.document) === memo) this.#memos.delete(memo.document);
    };
    return { rows: rows.filter((row) => !this.barred?.has(row.document)), end, written };
  }
}

/** What a row counts for, when a log is weighed against its snapshots. */
export const weightOf = (row: Row): number => row.delta.length + (row.memo?.length ?? 0) + 128;

/** Snapshots replace a log once it outweighs them, and is not trifling. */
export const isWorthCompacting = (log: number, snapshots: number): boolean => log > Math.max(snapshots, 1 << 16);
