// Keeps a store in IndexedDB, as a log of deltas that every tab appends to and reads. Deltas join in any order and any
// number of times, so tabs need no lock, and none overwrites another.

import { core } from "./core.js";
import { AunarError } from "./error.js";
import { Notes, type Row } from "./notes.js";
import { commit, connect, failure, resultOf } from "./requests.js";

const table = "log";
const durable: IDBTransactionOptions = { durability: "strict" };
/** The log is replaced by snapshots once it outweighs them and this, counting so much for each row. */
const leastWorthCompacting = 1 << 16;
const rowOverhead = 128;

const connectLog = (name: string): Promise<IDBDatabase> => connect(name, table, { autoIncrement: true });

/** What a transaction fails with once its connection is gone, of which iOS may give no other notice. */
const isDisconnection = ({ cause }: AunarError): boolean =>
  ["InvalidStateError", "UnknownError", "AbortError"].includes((cause as Error | null | undefined)?.name ?? "");

/** A damaged row may be any value. */
const nameOf = (row: Row): string => String((row as Row | null)?.document).toWellFormed();

export interface Owner {
  readonly id: number;
  /** Other tabs' changes have been merged. */
  merged(): void;
  failed(error: AunarError): void;
}

export class Database {
  #connection: IDBDatabase;
  /** The browser has closed the connection, and may have cleared the database. */
  #lost = false;
  /** The database has been deleted or upgraded, so it must not be opened again. */
  #withdrawn = false;
  /** The documents with a row that cannot be read. Their later rows may build on it. All their rows are kept as they are. */
  readonly #unreadable = new Map<string, AunarError>();
  /** Once it is open, those that were so then. They have no edits, and what a server sends would only pile up. */
  #unwritten: Set<string> | undefined;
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
    this.#watch(connection);
    const { signal } = this.#closing;
    const takeNotes = (): void => ((this.#notesWait = true), this.soon());
    addEventListener("pagehide", () => ((this.#noted = this.#written), this.soon()), { signal });
    addEventListener("pageshow", () => ((this.#noted = undefined), takeNotes()), { signal });
    addEventListener("storage", ({ key, newValue }) => newValue && this.#notes.concern(key) && takeNotes(), { signal });
  }

  static async open(name: string, owner: Owner): Promise<Database> {
    const database = new Database(await connectLog(name), owner);
    try {
      await database.flush();
      database.#written = core.logEnd(owner.id) as number;
      database.#unwritten = new Set(database.#unreadable.keys());
      const [reason] = database.#unreadable.values();
      if (reason && (core.documents(owner.id) as string[]).length === 0) throw reason;
    } catch (error) {
      database.close();
      throw error;
    }
    for (const reason of database.#unreadable.values()) owner.failed(reason);
    return database;
  }

  /** Writes every change so far, and merges those of other tabs. */
  flush(): Promise<void> {
    this.#next ??= this.#current.then(async () => {
      this.#next = undefined;
      if (this.#closing.signal.aborted) return;
      await this.#catchUp().catch((error: AunarError) => {
        if (!isDisconnection(error) || this.#withdrawn || this.#closing.signal.aborted) throw error;
        this.#lost = true;
        return this.#catchUp();
      });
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
    const rows = this.#rowsAfter(after);
    if (rows.length === 0) return;
    // Failing a note, the write cannot wait its turn.
    if (!this.#notes.leave(after, rows)) this.#exchange().catch(() => undefined);
    this.#noted = core.logEnd(this.#owner.id) as number;
  }

  #rowsAfter(position: number): Row[] {
    return (core.rowsAfter(this.#owner.id, position) as Row[]).filter((row) => !this.#unwritten?.has(row.document));
  }

  async #catchUp(): Promise<void> {
    try {
      if (this.#lost) await this.#reconnect();
      await this.#exchange();
      if (this.#logBytes > Math.max(this.#snapshotBytes, leastWorthCompacting)) await this.#compact();
    } catch (error) {
      this.#notesWait = true;
      throw failure(error);
    }
  }

  #watch(connection: IDBDatabase): void {
    connection.onclose = () => (this.#lost = true);
    connection.onversionchange = () => ((this.#withdrawn = true), connection.close());
  }

  async #reconnect(): Promise<void> {
    this.#connection.close();
    this.#connection = await connectLog(this.#connection.name);
    this.#watch(this.#connection);
    if (this.#closing.signal.aborted) this.#connection.close();
    this.#read = 0;
    await this.#compact();
    this.#lost = false;
  }

  /** It makes all its requests at once, so that they can finish even if the page does not. */
  async #exchange(): Promise<void> {
    const end = core.logEnd(this.#owner.id) as number;
    const own = this.#rowsAfter(this.#written);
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
    const all = this.#unreadable.size > 0 ? ((await resultOf(log.getAll())) as Row[]) : [];
    const kept = all.filter((row) => this.#unreadable.has(nameOf(row)));
    const keptNames = new Set(kept.map(nameOf));
    const rows = (core.snapshots(this.#owner.id) as Row[])
      .filter((row) => !keptNames.has(row.document))
      .map((row): Row => ({ ...row, snapshot: true }))
      .concat(kept);
    log.clear();
    this.#read = await this.#commit(log, rows);
    this.#snapshotBytes = this.#logBytes = 0;
    this.#weigh(rows);
  }

  #unread(): IDBKeyRange {
    return IDBKeyRange.lowerBound(this.#read, true);
  }

  /** Appends rows, commits, and gives the last key. */
  async #commit(log: IDBObjectStore, rows: Row[]): Promise<number> {
    const { transaction } = log;
    try {
      for (const row of rows) log.add(row);
    } catch (error) {
      transaction.abort();
      throw error;
    }
    const keys = log.getAllKeys(this.#unread());
    await commit(transaction);
    return (keys.result.at(-1) as number | undefined) ?? this.#read;
  }

  #merge(rows: Row[]): void {
    let changed = false;
    for (const row of rows) if (this.#mergeRow(row)) changed = true;
    if (changed) this.#owner.merged();
    this.#weigh(rows);
  }

  /** Says whether the store has changed. */
  #mergeRow(row: Row): boolean {
    const name = nameOf(row);
    if (this.#unreadable.has(name)) return false;
    try {
      return core.mergeRow(this.#owner.id, row.document, row.delta) as boolean;
    } catch (cause) {
      const { code, message } = failure(cause);
      if (code === "misuse") throw cause; // The store has been closed.
      const reason = new AunarError(
        code === "newer_format" || code === "limit" || code === "diverged" ? code : "damaged",
        `a row of '${name}' in the database '${this.#connection.name}': ${message}`,
      );
      core.setAside(this.#owner.id, name, reason.code, reason.message);
      this.#unreadable.set(name, reason);
      if (this.#unwritten) this.#owner.failed(reason);
      return true;
    }
  }

  #weigh(rows: Row[]): void {
    const readable = rows.filter((row) => !this.#unreadable.has(nameOf(row)));
    if (readable[0]?.snapshot) this.#snapshotBytes = this.#logBytes = 0;
    for (const { delta, snapshot } of readable) {
      if (snapshot) this.#snapshotBytes += delta.length + rowOverhead;
      else this.#logBytes += delta.length + rowOverhead;
    }
  }
}
