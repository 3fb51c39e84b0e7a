import { core, deliver } from "./core.js";
import { Database } from "./database.js";
import { Document, Stored } from "./document.js";
import { type AunarError, tell } from "./error.js";

export interface StoreOptions {
  /** Is told why a write failed, which the next change or `flush` tries again. By default, that is logged. */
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
  readonly handle = core.newStore() as number;
  /** @internal */
  readonly links = new Set<Follower>();
  readonly #documents = new Map<string, Document>();
  #database: Database | undefined;
  #closed: Promise<void> | undefined;

  private constructor() {
    // `open` and `memory` make stores.
  }

  /**
   * Opens or creates the IndexedDB database of this name, and loads it in O(size). Each change is written soon after it
   * is made. Any number of tabs may have it open, and each takes in the others' changes.
   * Throws `io`, `damaged` or `newer_format`.
   */
  static async open(name: string, { onError = console.error }: StoreOptions = {}): Promise<Store> {
    const store = new Store();
    try {
      store.#database = await Database.open(name, {
        handle: store.handle,
        merged: () => store.#merged(),
        failed: (error) => tell(onError, error),
      });
    } catch (error) {
      core.closeStore(store.handle);
      throw error;
    }
    return store;
  }

  /** A store that keeps nothing, for Node, or for a page whose data lives on its server. */
  static memory(): Store {
    return new Store();
  }

  /** Any name can be opened, and reads as empty until it is written. A name gives one object, until that is closed. */
  document(name = "main"): Document {
    let document = this.#documents.get(name);
    if (!document) {
      const handle = core.storedDocument(this.handle, name) as number;
      const forget = (): void => {
        if (this.#documents.get(name) === document) this.#documents.delete(name);
      };
      document = new Document(new Stored(handle, () => this.changed(), forget));
      this.#documents.set(name, document);
    }
    return document;
  }

  /** The names of the documents that are not empty, sorted. */
  documents(): string[] {
    return core.documents(this.handle) as string[];
  }

  /** Resolves once every change so far is on disk, and other tabs' are here. Throws `io`. */
  async flush(): Promise<void> {
    core.logEnd(this.handle); // It refuses a closed store.
    await this.#database?.flush();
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
    core.closeStore(this.handle);
  }
}
