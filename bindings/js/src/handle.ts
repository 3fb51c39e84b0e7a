import { collected, core } from "./core.js";
import { AunarError } from "./error.js";
import type { Input, SyntaxOptions } from "./values.js";

/**
 * A text, a list or a map, from `Document.handle`. Each edit does what the same edit of `Transaction` does at `path`,
 * and is quicker. It joins the document's open transaction, or else is one of its own, as by `Document.edit`.
 */
export class Handle {
  /** It names list elements and tree nodes by their ids, so it follows them wherever they move. */
  readonly path: string;
  readonly #document: number;
  readonly #id: number;
  readonly #changed: () => void;

  /** @internal `changed` refers to the document, which is then not collected before the handle. */
  constructor(document: number, path: string, changed: () => void) {
    [this.path, this.#id] = core.handle(document, path) as [string, number];
    this.#document = document;
    this.#changed = changed;
    collected.register(this, core.closeHandle.bind(null, this.#id));
  }

  /** Of a text: deletes `deleted` UTF-16 units at `at`, and inserts `text` there. */
  splice(at: number, deleted: number, text = ""): void {
    core.spliceIn(this.#document, this.#id, at, deleted, text);
    this.#changed();
  }

  /** Of a map. A key is taken as it is: it needs no escapes, and one of digits is no index. */
  set(key: string, value: Input, options?: SyntaxOptions): void {
    if (typeof value === "string") core.setStringIn(this.#document, this.#id, key, value);
    else core.setIn(this.#document, this.#id, key, value, options?.typed);
    this.#changed();
  }

  /** Removes a map's key, or the element or node at an index. Throws `not_found` if there is none. */
  remove(key: string | number): void {
    if (typeof key === "string") core.removeKeyIn(this.#document, this.#id, key);
    else core.removeIndexIn(this.#document, this.#id, key);
    this.#changed();
  }

  /** Of a list, a tree, or the `children` of a node. */
  insert(index: number, value: Input, options?: SyntaxOptions): void {
    core.insertIn(this.#document, this.#id, index, value, options?.typed);
    this.#changed();
  }

  /** Of an element or a node: moves it so that it has this index in `list`, which is its own or one of its tree's. */
  move(list: Handle, index: number): void {
    if (!(list instanceof Handle)) throw new AunarError("invalid_input", "move takes a handle and an index");
    core.moveInto(this.#document, this.#id, list.#id, index);
    this.#changed();
  }
}
