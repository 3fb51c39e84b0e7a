// The object stores of a store's database, in each of its versions. docs/formats.md describes them.

import { AunarError } from "./error.js";
import type { Row } from "./outbox.js";
import { connect, newerDatabase, resultOf } from "./requests.js";
import type { KeyedRow, PageKey, Shelf } from "./timeline.js";

/** A database stays at version 1, which release 1.0 can open, until something must go in the other tables. */
export const latestVersion = 2;
const policiesKey = "aunar.history";

/** What `Tables` throws for a write that needs the latest version. */
export const mustMigrate = new AunarError("io", "the database could not be upgraded");

function upgrade(request: IDBOpenDBRequest, from: number): void {
  const { result: database, transaction } = request;
  if (from < 1) database.createObjectStore("log", { autoIncrement: true });
  if (database.version < 2) return;
  transaction?.objectStore("log").createIndex("document", "document");
  database.createObjectStore("pages");
  database.createObjectStore("records");
}

const tablesOf = ({ version }: IDBDatabase): string[] => (version < 2 ? ["log"] : ["log", "pages", "records"]);

/** Opens a database as it is, unless it is to `migrate`. A new one is of version 1. */
export async function connectStore(name: string, migrate = false): Promise<IDBDatabase> {
  const connection = await connect(name, migrate ? latestVersion : undefined, upgrade);
  const known = connection.version <= latestVersion;
  if (known && tablesOf(connection).every((table) => connection.objectStoreNames.contains(table))) return connection;
  connection.close();
  throw known ? new AunarError("damaged", `the database '${name}' is not an Aunar store`) : newerDatabase();
}

/** The rows of a log, or those of one document in its index. */
export async function keyedRows(source: IDBObjectStore | IDBIndex, document?: string): Promise<KeyedRow[]> {
  const [rows, keys] = await Promise.all([resultOf(source.getAll(document)), resultOf(source.getAllKeys(document))]);
  return (rows as Row[]).map((row, index) => ({ id: keys[index] as number, ...row }));
}

/** One transaction on all the tables. In version 1, it reads as a store that keeps no history. */
export class Tables implements Shelf {
  readonly transaction: IDBTransaction;
  readonly log: IDBObjectStore;
  readonly migrated: boolean;

  constructor(connection: IDBDatabase, mode: IDBTransactionMode) {
    this.transaction = connection.transaction(tablesOf(connection), mode, { durability: "strict" });
    this.log = this.transaction.objectStore("log");
    this.migrated = connection.version >= 2;
  }

  /** Appends rows to the log. From version 2, each is an entry, and needs a time. */
  append(rows: Row[]): void {
    for (const row of rows) this.log.add(this.migrated ? { time: Date.now(), ...row } : row);
  }

  async policies(): Promise<Uint8Array> {
    const kept: unknown = this.migrated ? await resultOf(this.#table("records").get(policiesKey)) : undefined;
    return (kept as Uint8Array | undefined) ?? new Uint8Array();
  }

  setPolicies(policies: Uint8Array): void {
    this.#table("records").put(policies, policiesKey);
  }

  async rows(document: string): Promise<KeyedRow[]> {
    if (this.migrated) return keyedRows(this.log.index("document"), document);
    return (await keyedRows(this.log)).filter((row) => row.document === document);
  }

  async keys(document: string): Promise<PageKey[]> {
    const keys = this.migrated ? await resultOf(this.#table("pages").getAllKeys(pagesOf(document))) : [];
    return (keys as [string, ...PageKey][]).map(([, ...key]) => key);
  }

  pages(document: string, from: PageKey): Promise<Uint8Array[]> {
    return resultOf(this.#table("pages").getAll(pagesOf(document, from))) as Promise<Uint8Array[]>;
  }

  setPage(document: string, key: PageKey, bytes: Uint8Array | null): void {
    if (bytes) this.#table("pages").put(bytes, [document, ...key]);
    else this.#table("pages").delete([document, ...key]);
  }

  #table(name: string): IDBObjectStore {
    if (!this.migrated) throw mustMigrate;
    return this.transaction.objectStore(name);
  }
}

const pagesOf = (document: string, from: unknown[] = []): IDBKeyRange =>
  IDBKeyRange.bound([document, ...from], [document, Infinity]);
