import type { Key } from "./medium.js";

const rankOf = (key: Key): number => (typeof key === "number" ? 0 : typeof key === "string" ? 1 : 2);

/** As IndexedDB does. */
export function compare(a: Key, b: Key): number {
  if (rankOf(a) !== rankOf(b)) return rankOf(a) - rankOf(b);
  if (!Array.isArray(a) || !Array.isArray(b)) return a < b ? -1 : a > b ? 1 : 0;
  for (let at = 0; at < a.length && at < b.length; at++) {
    const order = compare(a[at] as Key, b[at] as Key);
    if (order !== 0) return order;
  }
  return a.length - b.length;
}

/** Bytes as a string of one unit each, which sorts as they do. */
export const keyOf = (bytes: Uint8Array): string => bytes.reduce((text, byte) => text + String.fromCharCode(byte), "");

/** A map in the order of its keys. */
export class Sorted<Value> {
  readonly entries: [Key, Value][] = [];

  get(key: Key): Value | undefined {
    const entry = this.entries[this.#find(key)];
    return entry && compare(entry[0], key) === 0 ? entry[1] : undefined;
  }

  /** Undefined deletes it. */
  set(key: Key, value: Value | undefined): void {
    const at = this.#find(key);
    const entry = this.entries[at];
    const replaced = entry && compare(entry[0], key) === 0 ? 1 : 0;
    if (value === undefined) this.entries.splice(at, replaced);
    else this.entries.splice(at, replaced, [key, value]);
  }

  /** From `low` on, and before `high`. */
  between(low: Key, high: Key): [Key, Value][] {
    return this.entries.slice(this.#find(low), this.#find(high));
  }

  /** How many keys are less. */
  #find(key: Key): number {
    let [low, high] = [0, this.entries.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (compare((this.entries[middle] as [Key, Value])[0], key) < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
