// Keeps a store in IndexedDB, as a log of deltas that every tab appends to and reads. Deltas join in any order and any
// number of times, so tabs need no lock, and none overwrites another.

import { core } from "./core.js";
import { AunarError } from "./error.js";
import { Notes } from "./notes.js";
import { isWorthCompacting, Outbox, type Row, weightOf } from "./outbox.js";
import { abort, commit, complete, failure, resultOf } from "./requests.js";
import { connectStore, keyedRows, latestVersion, mustMigrate, Tables } from "./tables.js";
import { type Archive, file, findRemoved, type Shelf } from "./timeline.js";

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

export class Database implements Archive {
  #connection: IDBDatabase;
  /** The browser has closed the connection, and may have cleared the database. */
  #lost = false;
  /** Another tab is migrating the database, or this one is to. */
  #migration: "theirs" | "ours" | undefined;
  /** The database has been deleted, or upgraded by a later release, so it must not be opened again. */
  #withdrawn = false;
  /** The documents with a row that cannot be read. Their later rows may build on it. All their rows are kept as they are. */
  readonly #unreadable = new Map<string, AunarError>();
  readonly #owner: Owner;
  readonly #channel: BroadcastChannel;
  readonly #outbox: Outbox;
  /** The last key that has been merged. */
  #read = 0;
  #snapshotBytes = 0;
  #logBytes = 0;
  /** A history cannot be read, so the rows that it lacks must stay. */
  #unfiled = false;
  /** The job under way, and the exchange that all changes since it began are waiting for. */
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
    this.#outbox = new Outbox(owner.id);
    this.#channel = new BroadcastChannel(`aunar/${connection.name}`);
    this.#channel.onmessage = () => this.soon();
    this.#notes = new Notes(connection.name);
    this.#watch(connection);
    const { signal } = this.#closing;
    const takeNotes = (): void => ((this.#notesWait = true), this.soon());
    addEventListener("pagehide", () => ((this.#noted = this.#outbox.position), this.soon()), { signal });
    addEventListener("pageshow", () => ((this.#noted = undefined), takeNotes()), { signal });
    addEventListener("storage", ({ key, newValue }) => newValue && this.#notes.concern(key) && takeNotes(), { signal });
  }

  static async open(name: string, owner: Owner): Promise<Database> {
    const database = new Database(await connectStore(name), owner);
    try {
      await database.flush();
      database.#outbox.position = core.logEnd(owner.id) as number;
      // They have no edits, and what a server sends would only pile up.
      database.#outbox.barred = new Set(database.#unreadable.keys());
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
    this.#next ??= this.#inTurn(async () => {
      if (!this.#closing.signal.aborted) await this.#catchUp();
    }, true);
    return this.#next;
  }

  use<Result>(mode: IDBTransactionMode, work: (shelf: Shelf) => Promise<Result>): Promise<Result> {
    return this.#inTurn(() => this.#transact(mode, work));
  }

  keep(change: (policies: Uint8Array) => Uint8Array): Promise<void> {
    return this.#inTurn(() => this.#compact(change));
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
    const { rows, end } = this.#outbox.take(after);
    if (rows.length === 0) return;
    // Failing a note, the write cannot wait its turn.
    if (!this.#notes.leave(after, rows)) this.#exchange().catch(() => undefined);
    this.#noted = end;
  }

  /** Runs a job after those before it, and again if it needs another connection. */
  #inTurn<Result>(job: () => Promise<Result>, isNext = false): Promise<Result> {
    const attempt = async (retries: number): Promise<Result> => {
      try {
        if ((this.#lost || this.#migration) && !this.#closing.signal.aborted) await this.#reconnect();
        return await job();
      } catch (cause) {
        this.#notesWait = true;
        const error = failure(cause);
        if (retries === 0 || this.#withdrawn || this.#closing.signal.aborted) throw error;
        if (error === mustMigrate) this.#migration = "ours";
        else if (isDisconnection(error)) this.#lost ||= !this.#migration;
        else throw error;
        return attempt(retries - 1);
      }
    };
    const result = this.#current.then(() => {
      if (isNext) this.#next = undefined;
      return attempt(2);
    });
    this.#current = result.catch(() => undefined);
    return result;
  }

  async #catchUp(): Promise<void> {
    await this.#exchange();
    if (this.#closing.signal.aborted) return;
    const { id } = this.#owner;
    const lacking = core.takeLacking(id) as string[];
    try {
      if (lacking.length > 0 && this.#connection.version > 1) {
        await this.#transact("readonly", (shelf) => findRemoved(id, shelf, lacking));
        await this.#exchange();
      }
      if (!this.#unfiled && isWorthCompacting(this.#logBytes, this.#snapshotBytes)) await this.#compact();
    } catch (cause) {
      const error = failure(cause);
      if (error.code === "io" || error.code === "misuse") throw error;
      this.#unfiled = true;
      this.#owner.failed(error);
    }
  }

  #watch(connection: IDBDatabase): void {
    if (connection.version > 1) core.keepTimes(this.#owner.id);
    connection.onclose = () => (this.#lost = true);
    connection.onversionchange = ({ newVersion }) => {
      connection.close();
      if (newVersion !== latestVersion) return void (this.#withdrawn = true);
      this.#migration = "theirs";
      this.soon();
    };
  }

  async #reconnect(): Promise<void> {
    const migrate = this.#migration === "ours";
    this.#connection.close();
    // Only the job that asked for a migration fails with it.
    if (migrate) this.#migration = "theirs";
    this.#connection = await connectStore(this.#connection.name, migrate);
    this.#migration = undefined;
    if (this.#closing.signal.aborted) return this.#connection.close();
    this.#watch(this.#connection);
    if (!this.#lost) return;
    this.#read = 0;
    await this.#exchange("whole");
    this.#lost = false;
  }

  #transact<Result>(mode: IDBTransactionMode, work: (tables: Tables) => Promise<Result>): Promise<Result> {
    const tables = new Tables(this.#connection, mode);
    return complete(tables.transaction, () => work(tables));
  }

  /** It makes all its requests at once, so that they can finish even if the page does not. */
  async #exchange(after?: "whole"): Promise<void> {
    const own = this.#outbox.take(after);
    const notes = this.#notesWait ? this.#notes.read() : undefined;
    this.#notesWait = false;
    const rows = own.rows.concat(notes?.rows ?? []);
    const tables = new Tables(this.#connection, rows.length > 0 ? "readwrite" : "readonly");
    const unread = tables.log.getAll(this.#unread());
    try {
      tables.append(rows);
    } catch (error) {
      abort(tables.transaction);
      throw error;
    }
    const keys = tables.log.getAllKeys(this.#unread());
    await commit(tables.transaction);
    own.written();
    notes?.remove();
    if (this.#closing.signal.aborted) return;
    if (rows.length > 0) this.#channel.postMessage(null);
    this.#merge((unread.result as Row[]).concat(notes?.rows ?? []));
    this.#weigh(own.rows);
    this.#read = Math.max(this.#read, (keys.result.at(-1) as number | undefined) ?? 0);
  }

  /** Replaces the log with snapshots, once its rows are filed. If there is a `change` to the policies, it then makes that. */
  async #compact(change?: (policies: Uint8Array) => Uint8Array): Promise<void> {
    const { id: store } = this.#owner;
    const { own, rows, last } = await this.#transact("readwrite", async (tables) => {
      const { log, migrated } = tables;
      const changed = change?.(await tables.policies());
      if (changed?.length && !migrated) throw mustMigrate;
      const policies = migrated ? changed : undefined;
      this.#merge((await resultOf(log.getAll(this.#unread()))) as Row[]);
      // These are of one moment, so that the snapshots have just what the rows do.
      const own = this.#outbox.take();
      const snapshots = core.snapshots(store) as Row[];
      tables.append(own.rows);

      const all = this.#unreadable.size > 0 ? ((await resultOf(log.getAll())) as Row[]) : [];
      const kept = all.filter((row) => this.#unreadable.has(nameOf(row)));
      const keptNames = new Set(kept.map(nameOf));
      const filed = migrated ? (await keyedRows(log)).filter((row) => !this.#unreadable.has(nameOf(row))) : [];
      const ids = new Map(filed.map((row) => [row.document, { id: row.id }]));
      const due = filed.filter((row) => policies ?? !row.snapshot).map((row) => row.document);
      await file(store, tables, [...new Set(due)], policies);

      const rows = snapshots
        .filter((row) => !keptNames.has(row.document))
        .map((row): Row => ({ ...row, snapshot: true, ...ids.get(row.document) }))
        .concat(kept);
      log.clear();
      for (const row of rows) log.add(row);
      return { own, rows, last: (await resultOf(log.getAllKeys())).at(-1) as number | undefined };
    });
    own.written();
    if (own.rows.length > 0 && !this.#closing.signal.aborted) this.#channel.postMessage(null);
    this.#read = last ?? this.#read;
    this.#snapshotBytes = this.#logBytes = 0;
    this.#unfiled = false;
    this.#weigh(rows);
  }

  #unread(): IDBKeyRange {
    return IDBKeyRange.lowerBound(this.#read, true);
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
      const changed = core.mergeRow(this.#owner.id, row.document, row.delta) as boolean;
      if (row.memo instanceof Uint8Array) core.mergeMemo(this.#owner.id, row.document, row.memo);
      return changed;
    } catch (cause) {
      const { code, message } = failure(cause);
      if (code === "misuse") throw cause; // The store has been closed.
      const reason = new AunarError(
        code === "newer_format" || code === "limit" || code === "diverged" ? code : "damaged",
        `a row of '${name}' in the database '${this.#connection.name}': ${message}`,
      );
      core.setAside(this.#owner.id, name, reason.code, reason.message);
      this.#unreadable.set(name, reason);
      if (this.#outbox.barred) this.#owner.failed(reason);
      return true;
    }
  }

  #weigh(rows: Row[]): void {
    const readable = rows.filter((row) => !this.#unreadable.has(nameOf(row)));
    if (readable[0]?.snapshot) this.#snapshotBytes = this.#logBytes = 0;
    for (const row of readable) {
      if (row.snapshot) this.#snapshotBytes += weightOf(row);
      else this.#logBytes += weightOf(row);
    }
  }
}
