import { core } from "./core.js";
import { Document, Made } from "./document.js";
import { AunarError } from "./error.js";
import type { Work } from "./storage/timeline.js";
import type { HistoryEntry, Operation, When } from "./values.js";

function textOf(when: When): string {
  if (typeof when === "string") return when;
  if (Number.isSafeInteger(when) && (when as number) >= 0) return String(when);
  if (when instanceof Date && !Number.isNaN(when.getTime())) return when.toISOString();
  throw new AunarError(
    "invalid_input",
    "a past state is named by an entry's id, a label, a time, an age or a valid Date",
  );
}

/**
 * The past states of one document, as one store held them. A `When` that is malformed throws `invalid_input`. One that
 * names no state throws `not_found`, as does a time before the oldest entry.
 */
export class History {
  readonly #lend: <Result>(work: Work<Result>) => Promise<Result>;

  /** @internal */
  constructor(lend: <Result>(work: Work<Result>) => Promise<Result>) {
    this.#lend = lend;
  }

  /** The latest `limit` entries that changed something at or under `path`, newest first. */
  async log(path = "", limit = Infinity): Promise<HistoryEntry[]> {
    return this.#lend((id) => core.log(id, path, limit === Infinity ? undefined : limit) as HistoryEntry[]);
  }

  /** A replica of its own in that state, whose edits merge back as a branch's would. About O(size). */
  async at(when: When): Promise<Document> {
    const text = textOf(when);
    return this.#lend((id) => new Document(new Made(core.at(id, text) as number)));
  }

  /** Operations for `Transaction.patch` that lead from one state to the other, or with no `to` to the present. */
  async diff(from: When, to?: When): Promise<Operation[]> {
    const texts = [textOf(from), to === undefined ? to : textOf(to)];
    return this.#lend((id) => core.diff(id, ...texts) as Operation[]);
  }
}
