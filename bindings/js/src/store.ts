import { core, deliver, inTransaction } from "./core.js";
import { Database } from "./database.js";
import { Document, type Home, Made } from "./document.js";
import { AunarError, tell } from "./error.js";
import { History } from "./history.js";
import { Lease } from "./lease.js";
import { MemoryArchive } from "./memory.js";
import { type Archive, consult, type Shelf, type Work } from "./timeline.js";
import type { Bytes } from "./values.js";

export interface StoreOptions {
  /** If given, the store's writes carry this name and their minute. */
  author?: string;
  /**
   * Is told why a write failed, which the next change or `flush` tries again, and of each document that cannot be read.
   * By default, that is logged.
   */
  onError?: (error: AunarError) => void;
}

/** @internal What a store needs of a link. */
export interface Follower {
  changed(): void;
  close(): void;
}

/** Named documents, which `connect` syncs with a server. All of them are in memory until the store is closed. */
export class Store {
  /** @internal */
  readonly id = core.newStore() as number;
  /** @internal */
  readonly links = new Set<Follower>();
  readonly #documents = new Map<string, Document>();
  /** Its database. A store in memory has none until it uses history. */
  #archive: Archive | undefined;
  #lease: Lease | undefined;
  #closed: Promise<void> | undefined;

  private constructor(author: string) {
    try {
      core.setStoreAuthor(this.id, author);
    } catch (error) {
      core.closeStore(this.id);
      throw error;
    }
  }

  /**
   * Opens or creates the IndexedDB database of this name, and loads it in O(size). Each change is written soon after it
   * is made. Any number of tabs may have it open, and each takes in the others' changes.
   * Throws `io`, `damaged` or `newer_format`. A document that cannot be read fails it only if there is no other.
   */
  static async open(name: string, { author = "", onError = console.error }: StoreOptions = {}): Promise<Store> {
    const store = new Store(author);
    try {
      store.#archive = await Database.open(name, {
        id: store.id,
        merged: () => store.#merged(),
        failed: (error) => tell(onError, error),
      });
    } catch (error) {
      core.closeStore(store.id);
      throw error;
    }
    store.#lease = new Lease(name, store.id, author, () => store.#write());
    await store.#lease.take();
    return store;
  }

  /** A store that keeps nothing, for Node, or for a page whose data lives on its server. */
  static memory({ author = "" }: Pick<StoreOptions, "author"> = {}): Store {
    return new Store(author);
  }

  /**
   * From now on, its writes carry this name and their minute. An empty name ends that. Throws `limit` past 256 bytes.
   * An edit that is made before the next `flush` has resolved may cost its document one more writer.
   */
  setAuthor(name: string): void {
    if (inTransaction()) throw new AunarError("misuse", "the author cannot change during a transaction");
    core.setStoreAuthor(this.id, name);
    this.#lease?.follow(name);
  }

  /**
   * Any name can be opened, and reads as empty until it is written. A name gives one object, until that is closed.
   * Throws `damaged` or `newer_format` for a document that could not be read from the database.
   */
  document(name = "main"): Document {
    let document = this.#documents.get(name);
    if (!document) {
      const id = core.storedDocument(this.id, name) as number;
      const forget = (): void => {
        if (this.#documents.get(name) === document) this.#documents.delete(name);
      };
      document = new Document(new Made(id, this.#homeOf(name, forget)));
      this.#documents.set(name, document);
    }
    return document;
  }

  /** The names of the documents that can be read and are not empty, sorted. */
  documents(): string[] {
    return core.documents(this.id) as string[];
  }

  /** Resolves once every change so far is on disk, and other tabs' are here. Throws `io`. */
  async flush(): Promise<void> {
    await Promise.all([this.#write(), this.#lease?.settled]);
  }

  /**
   * Sets for how long the documents whose names start with `prefix` keep their past states: "off", "forever", or an age such
   * as "90d". The longest prefix decides. The policy is in the database, which release 1.0 then cannot open. What is past
   * it goes at once. Throws `invalid_input`. O(size).
   */
  async keepHistory(keep: string, prefix = ""): Promise<void> {
    await this.#used().keep((policies) => core.setPolicy(policies, keep, prefix) as Bytes);
  }

  /** Each prefix that has a policy, and its `keep`. */
  async historyPolicies(): Promise<Record<string, string>> {
    return core.listPolicies(await this.#use("readonly", (shelf) => shelf.policies())) as Record<string, string>;
  }

  /**
   * The whole store as a bundle, which `merge` and `aunar merge` read. It works when the database cannot be written, but
   * may then lack other tabs' last changes. Throws the error of a document that cannot be read. O(size).
   */
  async backup(): Promise<Bytes> {
    await this.#archive?.flush().catch(() => undefined);
    return core.bundle(this.id) as Bytes;
  }

  /**
   * Merges all of a bundle or none of it, and gives the names of the documents that changed. Throws `damaged`, `newer_format`,
   * `wrong_kind`, `diverged`, or `missing_base` for changes since a version that is not here. O(the size of its documents).
   */
  merge(bundle: Uint8Array): string[] {
    const changed = core.mergeBundle(this.id, bundle) as string[];
    this.changed();
    deliver();
    return changed;
  }

  /**
   * Closes its links and documents, and writes what is left, unless told to `discard` that. If the write fails, the store
   * stays open, and `document` gives its documents again.
   */
  close({ discard = false }: { discard?: boolean } = {}): Promise<void> {
    this.#closed ??= this.#close(discard).catch((error: unknown) => {
      this.#closed = undefined;
      throw error;
    });
    return this.#closed;
  }

  /** @internal */
  changed(by?: Follower): void {
    this.#archive?.soon();
    for (const link of this.links) if (link !== by) link.changed();
  }

  async #write(): Promise<void> {
    core.logEnd(this.id); // It refuses a closed store.
    await this.#archive?.flush();
  }

  #used(): Archive {
    core.logEnd(this.id);
    return (this.#archive ??= new MemoryArchive(this.id, console.error));
  }

  async #use<Result>(mode: IDBTransactionMode, work: (shelf: Shelf) => Promise<Result>): Promise<Result> {
    const archive = this.#used();
    await archive.flush();
    return archive.use(mode, work);
  }

  #homeOf(name: string, closed: () => void): Home {
    const lend = <Result>(work: Work<Result>, writes = false): Promise<Result> =>
      this.#use(writes ? "readwrite" : "readonly", (shelf) => consult(this.id, shelf, name, work, writes));
    return {
      changed: () => this.changed(),
      closed,
      history: () => new History(lend),
      amendHistory: (work) => lend(work, true),
    };
  }

  #merged(): void {
    for (const link of this.links) link.changed();
    deliver();
  }

  async #close(discard: boolean): Promise<void> {
    // Listeners may open documents and edit them while the last write is under way.
    do {
      for (const link of this.links) link.close();
      for (const document of this.#documents.values()) document.close();
      if (!discard) await this.#archive?.flush();
    } while (this.#documents.size + this.links.size > 0);
    this.#archive?.close();
    const released = this.#lease?.close(discard);
    core.closeStore(this.id);
    await released;
  }
}
