import { core } from "./core.js";
import type { Document } from "./document.js";

interface Open {
  id: number;
  ref: WeakRef<Document>;
  /** This keeps it from being collected. */
  kept?: Document;
}

/** The one object that a store has given for each name. */
export class OpenDocuments {
  readonly #byName = new Map<string, Open>();
  readonly #collected: FinalizationRegistry<string> | undefined;

  /** If they are held `weakly`, one that nothing else refers to is closed when it is collected. */
  constructor(weakly: boolean) {
    if (weakly) this.#collected = new FinalizationRegistry((name) => this.get(name) ?? this.close(name));
  }

  get size(): number {
    return this.#byName.size;
  }

  get(name: string): Document | undefined {
    return this.#byName.get(name)?.ref.deref();
  }

  /** `make` is given what the document must call when it is closed. */
  add(name: string, make: (closed: () => void) => Document): Document {
    this.close(name);
    const document = make(() => void (this.#byName.get(name) === open && this.#byName.delete(name)));
    const open: Open = { id: document.id, ref: new WeakRef(document), kept: this.#collected ? undefined : document };
    this.#byName.set(name, open);
    this.#collected?.register(document, name);
    return document;
  }

  close(name: string): void {
    const open = this.#byName.get(name);
    if (!open) return;
    this.#byName.delete(name);
    open.ref.deref()?.close();
    core.closeDocument(open.id);
  }

  closeAll(): void {
    for (const name of [...this.#byName.keys()]) this.close(name);
  }
}
