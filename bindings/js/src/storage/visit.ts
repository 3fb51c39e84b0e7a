// A visit is a run of pages and workers of one origin, each of which starts before the last has ended. Whatever is on disk
// may be a restored copy, but no profile is restored in the middle of a visit. So only memory may prove that one goes on:
// a Web Lock that another context holds, or a farewell that this tab's last page wrote after this page had begun to load.

const prefix = "aunar/visit/";

interface Farewell<Luggage> {
  visit: string;
  time: number;
  luggage: Luggage[];
}

export const randomId = (): string => crypto.getRandomValues(new BigUint64Array(2)).join();

/** A worker has no sessionStorage, and a page's may be barred. */
function takeFarewells<Luggage>(): Farewell<Luggage>[] {
  try {
    const keys = Object.keys(sessionStorage).filter((key) => key.startsWith(prefix));
    const texts = keys.map((key) => sessionStorage.getItem(key) as string);
    for (const key of keys) sessionStorage.removeItem(key);
    return texts
      .map((text) => JSON.parse(text) as Farewell<Luggage>)
      .filter(({ time }) => time >= Math.floor(performance.timeOrigin) && time <= Date.now());
  } catch {
    return [];
  }
}

/** An insecure context has no Web Locks, and a sandbox refuses them. */
async function lockedVisits(): Promise<string[]> {
  try {
    const { held = [] } = await navigator.locks.query();
    return held.flatMap(({ name }) => (name?.startsWith(prefix) ? name.slice(prefix.length) : []));
  } catch {
    return [];
  }
}

/** This context's part in a visit. `Luggage` is JSON that a page leaves to the rest of it, which may get it many times. */
export class Visit<Luggage> {
  #id: string | undefined;
  #unlock: (() => void) | undefined;
  readonly #channel = new BroadcastChannel("aunar:visit");
  readonly #receive: (luggage: Luggage[]) => void;

  constructor(receive: (luggage: Luggage[]) => void) {
    this.#receive = receive;
    this.#channel.onmessage = ({ data }: MessageEvent<Luggage[]>) => receive(data);
    (this.#channel as { unref?: () => void }).unref?.(); // Node, with a stand-in for IndexedDB, must still exit.
  }

  /** Gives the visits that are known to go on, this context's first. Pages that start at one moment may begin one each. */
  async join(): Promise<[string, ...string[]]> {
    const farewells = takeFarewells<Luggage>();
    for (const { luggage } of farewells) this.#receive(luggage);
    this.#id ??= farewells[0]?.visit;
    const others = [...farewells.map(({ visit }) => visit), ...(await lockedVisits())];
    this.#id ??= others[0] ?? randomId();
    if (!this.#unlock) this.#lock(this.#id).catch(() => undefined);
    return [this.#id, ...others];
  }

  /** For `pagehide`. It lets the lock go, which would keep the page out of the back-forward cache. */
  leave(luggage: Luggage[]): void {
    this.#unlock?.();
    this.#unlock = undefined;
    this.#channel.postMessage(luggage);
    try {
      sessionStorage.setItem(prefix + randomId(), JSON.stringify({ visit: this.#id, time: Date.now(), luggage }));
    } catch {
      // The next page begins a visit of its own.
    }
  }

  async #lock(id: string): Promise<void> {
    const left = new Promise<void>((resolve) => (this.#unlock = resolve));
    await navigator.locks.request(prefix + id, { mode: "shared" }, () => left);
  }
}
