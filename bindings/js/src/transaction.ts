import { collected, core } from "./core.js";
import type { Document } from "./document.js";
import { AunarError } from "./error.js";
import type { ImportOptions, Input, Json, JsonOptions, MarkOptions, Operation, Span, SyntaxOptions } from "./values.js";

/** Stands for what one `Document.read` saw. It follows its list elements when their indexes change. */
export class Token {
  /** @internal */
  readonly id: number;
  declare private readonly brand: never;

  /** @internal */
  constructor(id: number) {
    this.id = id;
    collected.register(this, core.closeToken.bind(null, id));
  }
}

/**
 * The edits of one `Document.change` or `edit`, which apply whole or not at all. Each sees those before it.
 *
 * Paths are JSON Pointers, in which a list element is an index or its id. An edit that throws has changed nothing, so
 * the transaction may catch it and go on. An edit costs O(log n) for each step of its path and each thing it writes.
 */
export class Transaction {
  readonly #id: number;

  /** @internal */
  constructor(id: number) {
    this.#id = id;
  }

  /** Replaces all that is at a path, or only what a token's read saw. Objects become maps, and arrays lists. */
  set(where: string | Token, value: Input, options?: SyntaxOptions): void {
    if (where instanceof Token) core.setSeen(this.#id, where.id, value, options?.typed);
    else if (typeof value === "string") core.setString(this.#id, where, value);
    else core.set(this.#id, where, value, options?.typed);
  }

  /** Edits what the token's read saw, only where `value` differs, and joins the result. The token then stands for `value`. */
  update(token: Token, value: Input, options?: ImportOptions): void {
    core.update(this.#id, token.id, value, options?.typed, options?.keys ?? []);
  }

  /** The same, only where `value` differs from `base`, which is the part of that read that the program knows. */
  updateChanges(token: Token, base: Input, value: Input, options?: ImportOptions): void {
    core.updateChanges(this.#id, token.id, base, value, options?.typed, options?.keys ?? []);
  }

  /** Sets a value, taken whole, of which concurrent writes show only the latest. */
  setLatest(path: string, value: Input): void {
    core.setLatest(this.#id, path, value);
  }

  /** Removes all that is at and under `path`. Throws `not_found` if there is nothing. */
  remove(path: string): void {
    core.remove(this.#id, path);
  }

  /** Adds to a counter. Concurrent increments add up. */
  increment(path: string, amount: number | bigint = 1): void {
    core.increment(this.#id, path, amount);
  }

  /** Takes a counter back to 0, apart from concurrent increments. */
  reset(path: string): void {
    core.reset(this.#id, path);
  }

  /** Adds a value, taken whole, to a set. It beats a concurrent `discard`. */
  add(path: string, member: Input): void {
    core.add(this.#id, path, member);
  }

  discard(path: string, member: Input): void {
    core.discard(this.#id, path, member);
  }

  /** `path` ends in the new element's index, in the id of the element that it goes before, or in `-` to append. */
  insert(path: string, value: Input, options?: SyntaxOptions): void {
    core.insert(this.#id, path, value, options?.typed);
  }

  /**
   * Moves the element at `path` so that its index is `to`. It keeps its id, and the edits made inside it.
   *
   * As a path, `to` may be anywhere in a node's tree. It names the array as it is before the move, and ends as for
   * `insert`, with the final index.
   */
  move(path: string, to: number | string): void {
    if (typeof to === "string") core.moveTo(this.#id, path, to);
    else core.move(this.#id, path, to);
  }

  /** Deletes `deleted` UTF-16 units of a text at `at`, and inserts `text` there. It refuses to split a code point. */
  splice(path: string, at: number, deleted: number, text = ""): void {
    core.splice(this.#id, path, at, deleted, text);
  }

  /** Gives the UTF-16 units of a text from `from` up to `to` a mark. It replaces the marks of that name there. */
  mark(path: string, from: number, to: number, name: string, value: Input = true, options?: MarkOptions): void {
    core.mark(this.#id, path, from, to, name, value, options?.expand);
  }

  /** Takes it away, as a `value` of null does too. Give the `expand` that `mark` was given. */
  unmark(path: string, from: number, to: number, name: string, options?: MarkOptions): void {
    this.mark(path, from, to, name, null, options);
  }

  /** Makes `path` equal to `value`, writing only what differs and keeping kinds. O(both). */
  importJson(path: string, value: Input, options?: ImportOptions): void {
    core.importJson(this.#id, path, value, options?.typed, options?.keys ?? []);
  }

  /** The same from JSON text, in less time and memory, and with exact 64-bit integers. */
  importJsonText(path: string, json: string, options?: ImportOptions): void {
    core.importJsonText(this.#id, path, json, options?.typed, options?.keys ?? []);
  }

  /**
   * Applies what differs between `base` and `value`, so that others' edits stay, in place or as conflicts. Returns the
   * paths that one side removed and the other changed, and that therefore stay.
   */
  importChanges(path: string, base: Input, value: Input, options?: ImportOptions): string[] {
    return core.importChanges(this.#id, path, base, value, options?.typed, options?.keys ?? []) as string[];
  }

  /** Applies RFC 6902 operations, and `incr`, `splice`, `mark`, `unmark` and `format`. It takes an event's too. */
  patch(operations: readonly Operation[]): void {
    core.patch(this.#id, operations);
  }

  /**
   * Settles a conflict by keeping the value at `index` in `get`. Throws `not_found` if there is no conflict.
   * For a "moved" conflict, it moves the node to that one of the parents.
   */
  keep(path: string, index: number): void {
    core.keep(this.#id, path, index);
  }

  /** Settles it by a rule, or by what a function makes of the values. */
  resolve(path: string, how: "max" | "min" | "sum" | ((values: Json[]) => Input)): void {
    if (typeof how !== "function") {
      core.resolve(this.#id, path, how);
    } else {
      const values = this.get(path);
      core.resolveAs(this.#id, path, values.length > 1 ? how(values) : null);
    }
  }

  /** Settles a removal's conflict by showing the remains again. */
  restore(path: string): void {
    core.restore(this.#id, path);
  }

  /** The same, with all that the conflict says it `was`, in its old place. Throws `not_found` if it has no `was`. */
  restoreWhole(path: string): void {
    core.restoreWhole(this.#id, path);
  }

  /** Settles it by forgetting them, or a "moved" conflict by leaving the node where it stands. */
  drop(path: string): void {
    core.drop(this.#id, path);
  }

  /**
   * Makes `path` what it was in `past`, an earlier state of this document. Elements and nodes come back with their ids, and
   * edits that this replica has not seen will stay. Throws `not_found` if neither has the path, and `invalid_input` if `past`
   * is no earlier state. O(both).
   */
  revert(path: string, past: Document): void {
    const id = (past as Partial<Document> | undefined)?.id;
    if (typeof id !== "number")
      throw new AunarError("invalid_input", "a transaction reverts to a Document, as History.at gives");
    core.revert(this.#id, path, id);
  }

  /** As `Document`'s, with the edits so far. */
  get(path: string, options?: SyntaxOptions): Json[] {
    return core.getSoFar(this.#id, path, options?.typed) as Json[];
  }

  toJson(path = "", options?: JsonOptions): Json {
    return core.toJsonSoFar(this.#id, path, options?.onConflict, options?.typed) as Json;
  }

  size(path: string): number {
    return core.sizeSoFar(this.#id, path) as number;
  }

  spans(path: string): Span[] {
    return core.spansSoFar(this.#id, path) as Span[];
  }
}
