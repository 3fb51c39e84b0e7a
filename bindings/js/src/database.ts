// Keeps a store in IndexedDB, as a log of deltas that every tab appends to and reads. Deltas join in any order and any
// number of times, so tabs need no lock, and none overwrites another.

import { core } from "./core.js";
import { AunarError } from "./error.js";

interface Row {
  document: string;
  delta: Uint8Array;
  snapshot?: true;
}

const format = 1;
const table = "log";
const durable: IDBTransactionOptions = { durability: "strict" };
/** The log is replaced by snapshots once it outweighs them and this, counting so much for each row. */
const leastWorthCompacting = 1 << 16;
const rowOverhead = 128;

function failure(cause: unknown): AunarError {
  if (cause instanceof AunarError) return cause;
  if (cause instanceof Error && cause.name === "VersionError") {
    return new AunarError("newer_format", "a later release of Aunar, or another program, wrote this database", {
      cause,
    });
  }
  return new AunarError("io", `IndexedDB failed: ${String(cause)}`, { cause });
}

function resultOf<Result>(request: IDBRequest<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(failure(request.error));
  });
}

export interface Owner {
  readonly handle: number;
  /** Other tabs' changes have been merged. */
  merged(): void;
  failed(error: AunarError): void;
}

export class Database {
  readonly #connection: IDBDatabase;
  readonly #owner: Owner;
  readonly #channel: BroadcastChannel;
  /** The last key that has been merged, and the position in the store's own log up to which all has been written. */
  #read = 0;
  #written = 0;
  #snapshotBytes = 0;
  #logBytes = 0;
  /** The exchange under way, and the one that all changes since it began are waiting for. */
  #current: Promise<unknown> = Promise.resolve();
  #next: Promise<void> | undefined;
  readonly #closing = new AbortController();

  private constructor(connection: IDBDatabase, owner: Owner) {
    this.#connection = connection;
    this.#owner = owner;
    this.#channel = new BroadcastChannel(`aunar/${connection.name}`);
    this.#channel.onmessage = () => this.soon();
    connection.onversionchange = () => connection.close();
    // A page that is leaving cannot wait its turn.
    const leave = (): void => void this.#exchange().catch(() => undefined);
    globalThis.addEventListener("pagehide", leave, { signal: this.#closing.signal });
    globalThis.addEventListener("pageshow", () => this.soon(), { signal: this.#closing.signal });
  }

  static async open(name: string, owner: Owner): Promise<Database> {
    if (typeof indexedDB === "undefined") throw new AunarError("io", "there is no IndexedDB here: use Store.memory()");
    const request = indexedDB.open(name, format);
    request.onupgradeneeded = () => request.result.createObjectStore(table, { autoIncrement: true });
    const database = new Database(await resultOf(request), owner);
    try {
      if (!database.#connection.objectStoreNames.contains(table)) {
        throw new AunarError("damaged", `the database '${name}' is not an Aunar store`);
      }
      await database.flush();
      database.#written = core.logEnd(owner.handle) as number;
    } catch (error) {
      database.close();
      throw error;
    }
    return database;
  }

  /** Writes every change so far, and merges those of other tabs. */
  flush(): Promise<void> {
    this.#next ??= this.#current.then(async () => {
      this.#next = undefined;
      if (this.#closing.signal.aborted) return;
      try {
        await this.#exchange();
        if (this.#logBytes > Math.max(this.#snapshotBytes, leastWorthCompacting)) await this.#compact();
      } catch (error) {
        throw failure(error);
      }
    });
    this.#current = this.#next.catch(() => undefined);
    return this.#next;
  }

  soon(): void {
    if (this.#next) return;
    this.flush().catch((error: unknown) => {
      if (!this.#closing.signal.aborted) this.#owner.failed(failure(error));
    });
  }

  close(): void {
    this.#closing.abort();
    this.#channel.close();
    this.#connection.close();
  }

  /** It makes all its requests at once, so that they finish even if the page does not. */
  async #exchange(): Promise<void> {
    const end = core.logEnd(this.#owner.handle) as number;
    const rows = core.rowsAfter(this.#owner.handle, this.#written) as Row[];
    const log = this.#connection
      .transaction(table, rows.length > 0 ? "readwrite" : "readonly", durable)
      .objectStore(table);
    const unread = log.getAll(this.#unread());
    const last = await this.#commit(log, rows);
    this.#written = Math.max(this.#written, end);
    if (this.#closing.signal.aborted) return;
    if (rows.length > 0) this.#channel.postMessage(null);
    this.#merge(unread.result as Row[]);
    this.#weigh(rows);
    this.#read = Math.max(this.#read, last);
  }

  async #compact(): Promise<void> {
    const log = this.#connection.transaction(table, "readwrite", durable).objectStore(table);
    this.#merge((await resultOf(log.getAll(this.#unread()))) as Row[]);
    const rows = (core.snapshots(this.#owner.handle) as Row[]).map((row): Row => ({ ...row, snapshot: true }));
    log.clear();
    this.#read = await this.#commit(log, rows);
    this.#weigh(rows);
  }

  #unread(): IDBKeyRange {
    return IDBKeyRange.lowerBound(this.#read, true);
  }

  /** Appends rows, commits, and gives the last key. */
  #commit(log: IDBObjectStore, rows: Row[]): Promise<number> {
    const { transaction } = log;
    try {
      for (const row of rows) log.add(row);
    } catch (error) {
      transaction.abort();
      throw error;
    }
    const keys = log.getAllKeys(this.#unread());
    transaction.commit();
    return new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve((keys.result.at(-1) as number | undefined) ?? this.#read);
      transaction.onabort = () => reject(failure(transaction.error));
    });
  }

  #merge(rows: Row[]): void {
    let changed = false;
    try {
      for (const { document, delta } of rows) if (core.mergeRow(this.#owner.handle, document, delta)) changed = true;
    } finally {
      if (changed) this.#owner.merged();
    }
    this.#weigh(rows);
  }

  #weigh(rows: Row[]): void {
    if (rows[0]?.snapshot) this.#snapshotBytes = this.#logBytes = 0;
    for (const { delta, snapshot } of rows) {
      if (snapshot) this.#snapshotBytes += delta.length + rowOverhead;
      else this.#logBytes += delta.length + rowOverhead;
    }
  }
}
