// Finds the documents that match a filter. The core decides, and an index only says which need not be looked at.

import { checked, type Found, orderOf, type QueryOptions, selected, type Selection } from "../collections.js";
import { type Call, core } from "../core.js";
import { AunarError } from "../error.js";
import { indexKey } from "../storage/catalogue.js";
import type { Database } from "../storage/database.js";
import type { Key } from "../storage/medium.js";
import { compare, keyOf, Sorted } from "../storage/sorted.js";
import type { Tables } from "../storage/tables.js";
import type { Input, Json } from "../values.js";

/** How many of an index's paths narrow a search, and the ranges of its keys that every match has one in. */
type Plan = [paths: number, ranges: [low: Uint8Array, high: Uint8Array][]];

/** Makes one of the core's reads of a document, on one that is held. */
export function read(store: number, name: string, call: Call, ...values: unknown[]): unknown {
  const document = core.storedDocument(store, name);
  try {
    return call(document, ...values);
  } finally {
    core.closeDocument(document);
  }
}

export const jsonOf = (store: number, name: string): Json => read(store, name, core.toJson, "", "mark", false) as Json;

export const textOf = (store: number, name: string, typed = false): string =>
  read(store, name, core.toJsonText, "", "mark", typed, 0) as string;

/** Within a job: the selected documents that are not empty, sorted. */
export function namesIn(store: number, { migrated, catalogue }: Database, selection: Selection): string[] {
  if (migrated) return catalogue.select(selection, ({ empty }) => !empty);
  return selected(core.documents(store) as string[], selection);
}

/** A query. It must be closed. */
export class Search {
  readonly selection: Selection;
  readonly limit: number;
  readonly #store: number;
  readonly #database: Database;
  readonly #filter: number;
  readonly #sort: string;
  readonly #descending: boolean;

  /** Throws `invalid_input`. */
  constructor(store: number, database: Database, filter: Input, options: QueryOptions) {
    const { documents, prefix } = checked(options);
    const { sort = "", descending = false, limit = Infinity } = options;
    if (limit !== Infinity && !(Number.isSafeInteger(limit) && limit >= 0)) {
      throw new AunarError("invalid_input", "a limit must be a whole number, and not negative");
    }
    this.selection = { documents: documents && [...documents], prefix };
    this.limit = limit;
    this.#store = store;
    this.#database = database;
    this.#sort = sort;
    this.#descending = Boolean(descending);
    this.#filter = core.newFilter(filter, sort) as number;
  }

  /** What a document that is held sorts by, or nothing if it does not match. */
  rank(name: string): Key | undefined {
    const key = core.rank(this.#filter, this.#store, name, this.#sort, this.#descending) as Uint8Array | null;
    return key ? [keyOf(key), orderOf(name)] : undefined;
  }

  /** The selected documents that no index rules out, sorted. */
  async candidates(tables: Tables): Promise<string[]> {
    const { documents, prefix = "" } = this.selection;
    let best: { index: string; plan: Plan } | undefined;
    for (const [index, { paths, prefix: covered }] of tables.migrated ? this.#database.catalogue.indexes : []) {
      const covers = prefix.startsWith(covered) || documents?.every((name) => name.startsWith(covered));
      const plan = covers ? (core.plan(this.#filter, paths) as Plan | null) : null;
      if (plan && plan[0] > (best?.plan[0] ?? 0)) best = { index, plan };
    }
    if (!best) return namesIn(this.#store, this.#database, this.selection);
    const { index, plan } = best;
    const found = plan[1].map(([low, high]) => tables.withKeys(indexKey(index, low), indexKey(index, high)));
    return selected((await Promise.all(found)).flat(), this.selection);
  }

  /** It holds no more values than the limit. */
  async find(tables: Tables): Promise<Found[]> {
    const best = new Sorted<Found>();
    await this.#database.loader.each(tables, await this.candidates(tables), (name) => {
      const worst = best.entries.length < this.limit ? undefined : (best.entries.at(-1)?.[0] ?? "");
      if (worst !== undefined && (this.#sort === "" || this.limit === 0)) return false;
      const key = this.rank(name);
      if (key === undefined || (worst !== undefined && compare(key, worst) > 0)) return;
      if (worst !== undefined) best.entries.pop();
      best.set(key, { name, value: jsonOf(this.#store, name) });
    });
    return best.entries.map(([, found]) => found);
  }

  close(): void {
    core.closeFilter(this.#filter);
  }
}
