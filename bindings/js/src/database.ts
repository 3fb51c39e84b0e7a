// Keeps a store in IndexedDB, as a log of deltas that every tab appends to and reads. Deltas join in any order and any
// number of times, so tabs need no lock, and none overwrites another.

import { core } from "./core.js";
import { AunarError } from "./error.js";
import { Notes, type Row } from "./notes.js";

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

async function connect(name: string): Promise<IDBDatabase> {
  if (typeof indexedDB === "undefined") throw new AunarError("io", "there is no IndexedDB here: use Store.memory()");
  const request = indexedDB.open(name, format);
  request.onupgradeneeded = () => request.result.createObjectStore(table, { autoIncrement: true });
  const connection = await resultOf(request);
  connection.onversionchange = () => connection.close();
  if (connection.objectStoreNames.contains(table)) return connection;
  connection.close();
  throw new AunarError("damaged", `the database '${name}' is not an Aunar store`);
}

export interface Owner {
  readonly handle: number;
  /** Other tabs' changes have been merged. */
  merged(): void;
  failed(error: AunarError): void;
}

export class Database {
  #connection: IDBDatabase;
  /** The browser has closed the connection, and may have cleared the database. */
  #lost = false;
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
  readonly #notes: Notes;
  #notesWait = true;
  /** While the page is leaving, the position in the store's log up to which all is written or in a note. */
  #noted: number | undefined;
  readonly #closing = new AbortController();

  private constructor(connection: IDBDatabase, owner: Owner) {
    this.#connection = connection;
    this.#owner = owner;
    this.#channel = new BroadcastChannel(`aunar/${connection.name}`);
    this.#channel.onmessage = () => this.soon();
    this.#notes = new Notes(connection.name);
    connection.onclose = () => (this.#lost = true);
    const { signal } = this.#closing;
    const takeNotes = (): void => ((this.#notesWait = true), this.soon());
    addEventListener("pagehide", () => ((this.#noted = this.#written), this.soon()), { signal });
    addEventListener("pageshow", () => ((this.#noted = undefined), takeNotes()), { signal });
    addEventListener("storage", ({ key, newValue }) => newValue && this.#notes.concern(key) && takeNotes(), { signal });
  }

  static async open(name: string, owner: Owner): Promise<Database> {
    const database = new Database(await connect(name), owner);
    try {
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
        if (this.#lost) await this.#reconnect();
        await this.#exchange();
        if (this.#logBytes > Math.max(this.#snapshotBytes, leastWorthCompacting)) await this.#compact();
      } catch (error) {
        this.#notesWait = true;
        throw failure(error);
      }
    });
    this.#current = this.#next.catch(() => undefined);
    return this.#next;
  }

  soon(): void {
    if (this.#noted !== undefined) this.#leaveNote(this.#noted);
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

  #leaveNote(after: number): void {
    const rows = core.rowsAfter(this.#owner.handle, after) as Row[];
    if (rows.length === 0) return;
    // Failing a note, the write cannot wait its turn.
    if (!this.#notes.leave(after, rows)) this.#exchange().catch(() => undefined);
    this.#noted = core.logEnd(this.#owner.handle) as number;
  }

  async #reconnect(): Promise<void> {
    this.#connection.close();
    this.#connection = await connect(this.#connection.name);
    this.#connection.onclose = () => (this.#lost = true);
    this.#read = 0;
    await this.#compact();
    this.#lost = false;
  }

  /** It makes all its requests at once, so that they can finish even if the page does not. */
  async #exchange(): Promise<void> {
    const end = core.logEnd(this.#owner.handle) as number;
    const own = core.rowsAfter(this.#owner.handle, this.#written) as Row[];
    const notes = this.#notesWait ? this.#notes.read() : undefined;
    this.#notesWait = false;
    const rows = own.concat(notes?.rows ?? []);
    const log = this.#connection
      .transaction(table, rows.length > 0 ? "readwrite" : "readonly", durable)
      .objectStore(table);
    const unread = log.getAll(this.#unread());
    const last = await this.#commit(log, rows);
    this.#written = Math.max(this.#written, end);
    notes?.remove();
    if (this.#closing.signal.aborted) return;
    if (rows.length > 0) this.#channel.postMessage(null);
    this.#merge((unread.result as Row[]).concat(notes?.rows ?? []));
    this.#weigh(own);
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
      for (const row of rows) if (this.#mergeRow(row)) changed = true;
    } finally {
      if (changed) this.#owner.merged();
    }
    this.#weigh(rows);
  }

  #mergeRow({ document, delta }: Row): boolean {
    try {
      return core.mergeRow(this.#owner.handle, document, delta) as boolean;
    } catch (cause) {
      const { code, message } = failure(cause);
      throw new AunarError(code, `a row of '${document}' in the database '${this.#connection.name}': ${message}`);
    }
  }

  #weigh(rows: Row[]): void {
    if (rows[0]?.snapshot) this.#snapshotBytes = this.#logBytes = 0;
    for (const { delta, snapshot } of rows) {
      if (snapshot) this.#snapshotBytes += delta.length + rowOverhead;
      else this.#logBytes += delta.length + rowOverhead;
    }
  }
}
