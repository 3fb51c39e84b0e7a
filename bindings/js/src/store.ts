import { core, deliver } from "./core.js";
import { Database } from "./database.js";
import { Document, Stored } from "./document.js";
import { type AunarError, tell } from "./error.js";
import { Lease } from "./lease.js";
import type { Bytes } from "./values.js";

export interface StoreOptions {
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
  #database: Database | undefined;
  #lease: Lease | undefined;
  #closed: Promise<void> | undefined;

  private constructor() {
    // `open` and `memory` make stores.
  }

  /**
   * Opens or creates the IndexedDB database of this name, and loads it in O(size). Each change is written soon after it
   * is made. Any number of tabs may have it open, and each takes in the others' changes.
   * Throws `io`, `damaged` or `newer_format`. A document that cannot be read fails it only if there is no other.
   */
  static async open(name: string, { onError = console.error }: StoreOptions = {}): Promise<Store> {
    const store = new Store();
    try {
      store.#database = await Database.open(name, {
        id: store.id,
        merged: () => store.#merged(),
        failed: (error) => tell(onError, error),
      });
    } catch (error) {
      core.closeStore(store.id);
      throw error;
    }
    store.#lease = new Lease(name, store.id, () => store.flush());
    await store.#lease.take();
    return store;
  }

  /** A store that keeps nothing, for Node, or for a page whose data lives on its server. */
  static memory(): Store {
    return new Store();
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
      document = new Document(new Stored(id, () => this.changed(), forget));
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
    core.logEnd(this.id); // It refuses a closed store.
    await this.#database?.flush();
  }

  /**
   * The whole store as a bundle, which `merge` and `aunar merge` read. It works when the database cannot be written, but
   * may then lack other tabs' last changes. Throws the error of a document that cannot be read. O(size).
   */
  async backup(): Promise<Bytes> {
    await this.#database?.flush().catch(() => undefined);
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
    this.#database?.soon();
    for (const link of this.links) if (link !== by) link.changed();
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
      if (!discard) await this.#database?.flush();
    } while (this.#documents.size + this.links.size > 0);
    this.#database?.close();
    const released = this.#lease?.close(discard);
    core.closeStore(this.id);
    await released;
  }
}
