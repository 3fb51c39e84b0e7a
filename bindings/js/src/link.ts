import { core, deliver } from "./core.js";
import { AunarError, type ErrorShape, tell } from "./error.js";
import { Servers } from "./socket.js";
import type { Follower, Store } from "./store.js";
import type { Input, Json } from "./values.js";

export interface LinkStatus {
  /** `synced`: all our changes are stored there, and all that the server has told us of is here. */
  state: "offline" | "syncing" | "synced";
  /** Why it is offline, or why it cannot finish syncing. */
  error: AunarError | null;
  sentBytes: number;
  receivedBytes: number;
}

/** Short-lived JSON, such as a name or a cursor, that another client of a document has set. */
export interface Presence {
  document: string;
  /** The server's number for that client's connection. */
  client: bigint;
  /** Null once it has gone. */
  value: Json;
}

export interface LinkOptions {
  token?: string;
  /** Syncs only these documents, of which there must be one at least, and only those whose names start with `prefix`. */
  documents?: string[];
  prefix?: string;
  /** How many milliseconds a connection may go without progress. It is 30,000 by default. */
  timeout?: number;
  /** The state or the error has changed. */
  onStatus?: (status: LinkStatus) => void;
  /** Another client's presence has come, changed or gone. */
  onPresence?: (presence: Presence) => void;
}

/** What ../core/sync.cpp gives for a poll. */
interface Effects {
  send: Uint8Array[];
  presence: Presence[];
  ended: ErrorShape | null;
  changed: boolean;
  wakeAt: number | null;
  connected: boolean;
  synced: boolean;
  refusal: ErrorShape | null;
}

const firstBackoff = 100;
const longestBackoff = 15_000;
const longestTimer = 2 ** 31 - 1;
const now = (): number => Math.floor(performance.now());

/** Keeps a store in sync with a server until it is closed. `connect` makes one. */
export class Link {
  readonly #store: Store;
  readonly #servers: Servers;
  readonly #options: LinkOptions;
  readonly #timeout: number;
  readonly #handle: number;
  readonly #follower: Follower = { changed: () => this.#changed(), close: () => this.close() };
  readonly #closing = new AbortController();
  readonly #status: LinkStatus = { state: "offline", error: null, sentBytes: 0, receivedBytes: 0 };
  readonly #present = new Map<string, Presence>();
  readonly #waiting = new Set<(synced: boolean) => void>();
  #socket: WebSocket | undefined;
  #open = false;
  /** For whichever comes next: a dial, giving up on one, or a poll. */
  #timer: ReturnType<typeof setTimeout> | undefined;
  #pollQueued = false;
  #dialing = false;
  #backoff = firstBackoff;
  #announced = "offline";

  /** @internal */
  constructor(store: Store, target: string, options: LinkOptions) {
    this.#store = store;
    this.#servers = new Servers(target, options.token);
    this.#options = options;
    this.#timeout = Math.round(Math.min(options.timeout ?? 30_000, longestTimer));
    if (!(this.#timeout >= 200)) throw new AunarError("invalid_input", "the timeout must be 200 ms at least");
    this.#handle = core.newLink(store.handle, options.documents ?? null, options.prefix ?? "", this.#timeout) as number;
    store.links.add(this.#follower);
    if ("addEventListener" in globalThis) {
      const { signal } = this.#closing;
      addEventListener("online", () => void this.#dial(), { signal });
      addEventListener("offline", () => this.#lose(new AunarError("io", "this device is offline")), { signal });
    }
    void this.#dial();
  }

  /** It never says `synced` while a change has yet to be looked at. */
  get status(): LinkStatus {
    this.#expectOpen();
    return { ...this.#status };
  }

  /** Waits until the link has synced, with every change made before this call. Says whether it did so in time. */
  async wait(timeout = Infinity): Promise<boolean> {
    if (this.status.state === "synced") return true;
    return new Promise((resolve) => {
      const finish = (synced: boolean): void => {
        clearTimeout(timer);
        this.#waiting.delete(finish);
        resolve(synced);
      };
      const timer = setTimeout(() => finish(false), Math.min(timeout, longestTimer));
      this.#waiting.add(finish);
    });
  }

  /** Shows up to 4 KB of JSON to a document's other clients while the link is up. Null clears it. It is never stored. */
  setPresence(document: string, value: Input): void {
    core.setPresence(this.#handle, document, value);
    this.#pollSoon();
  }

  /** The other clients of a document that have a presence. */
  presence(document = "main"): Presence[] {
    this.#expectOpen();
    return [...this.#present.values()].filter((presence) => presence.document === document);
  }

  close(): void {
    this.#closing.abort();
    this.#hangUp();
    this.#store.links.delete(this.#follower);
    core.closeLink(this.#handle);
    for (const finish of this.#waiting) finish(false);
  }

  get #closed(): boolean {
    return this.#closing.signal.aborted;
  }

  #expectOpen(): void {
    if (this.#closed) throw new AunarError("misuse", "this link is closed");
  }

  #after(delay: number, work: () => void): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(work, Math.min(delay, longestTimer));
  }

  async #dial(): Promise<void> {
    if (this.#socket || this.#dialing) return;
    const unreached = (cause: string): void =>
      this.#lose(new AunarError("io", `cannot reach ${this.#servers.shown}: ${cause}`));
    this.#dialing = true;
    const socket = await this.#servers.dial().catch((error: unknown) => unreached(String(error)));
    this.#dialing = false;
    if (!socket) return;
    this.#socket = socket;
    if (this.#closed) return this.#hangUp();
    this.#after(this.#timeout, () => unreached("timed out"));
    socket.onopen = () => {
      this.#open = true;
      core.connect(this.#handle);
      this.#poll();
    };
    socket.onmessage = ({ data }: MessageEvent<ArrayBuffer | string>) => {
      const frame = typeof data === "string" ? new TextEncoder().encode(data) : new Uint8Array(data);
      this.#status.receivedBytes += frame.length;
      core.receive(this.#handle, frame);
      this.#pollSoon();
    };
    // `close` follows. Node says why, and a browser does not.
    let cause = "it is not there, or does not let this page's origin in";
    socket.onerror = (event) => (cause = (event as Partial<ErrorEvent>).message || cause);
    socket.onclose = () => {
      if (!this.#open) return unreached(cause);
      this.#poll(); // Its last frame may say why.
      if (this.#socket === socket) this.#lose(new AunarError("io", `lost the connection to ${this.#servers.shown}`));
    };
  }

  #changed(): void {
    // `status` changes at once, but listeners are not called from inside an edit.
    if (this.#status.state === "synced") this.#status.state = "syncing";
    this.#pollSoon();
  }

  #pollSoon(): void {
    if (this.#pollQueued) return;
    this.#pollQueued = true;
    queueMicrotask(() => {
      this.#pollQueued = false;
      this.#poll();
    });
  }

  #poll(): void {
    if (!this.#open) return;
    const effects = core.poll(this.#handle, now()) as Effects;
    for (const frame of effects.send) {
      this.#status.sentBytes += frame.length;
      this.#socket?.send(frame as Uint8Array<ArrayBuffer>);
    }
    if (effects.changed) this.#store.changed(this.#follower);
    if (effects.wakeAt !== null) this.#after(effects.wakeAt - now(), () => this.#poll());
    const { ended, refusal } = effects;
    const synced = effects.synced && !refusal;
    if (synced) this.#backoff = firstBackoff;
    if (effects.connected)
      this.#set(synced ? "synced" : "syncing", refusal && new AunarError(refusal.code, refusal.message));
    deliver();
    this.#hear(effects.presence);
    if (ended) this.#lose(new AunarError(ended.code, `${this.#servers.shown}: ${ended.message}`));
    this.#announce();
  }

  #hear(news: Presence[]): void {
    for (const presence of news) {
      presence.client = BigInt(presence.client);
      const key = `${String(presence.client)}/${presence.document}`;
      if (presence.value === null) this.#present.delete(key);
      else this.#present.set(key, presence);
      if (!this.#closed) tell(this.#options.onPresence, presence);
    }
  }

  #set(state: LinkStatus["state"], error: AunarError | null): void {
    this.#status.state = state;
    this.#status.error = error;
  }

  #announce(): void {
    const { state, error } = this.#status;
    if (state === "synced") for (const finish of this.#waiting) finish(true);
    const summary = state + (error?.message ?? "");
    if (summary === this.#announced || this.#closed) return;
    this.#announced = summary;
    tell(this.#options.onStatus, this.status);
  }

  #hangUp(): void {
    clearTimeout(this.#timer);
    if (this.#socket) this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket?.close(1000);
    this.#socket = undefined;
    this.#open = false;
  }

  /** Ends the connection, and dials again: the next server at once, and the first after a jittered backoff. */
  #lose(error: AunarError): void {
    if (this.#closed) return;
    this.#hangUp();
    core.disconnect(this.#handle);
    const { presence } = core.poll(this.#handle, now()) as Effects;
    const pause = this.#servers.rotate() ? this.#backoff : 0;
    this.#backoff = Math.min(this.#backoff + pause, longestBackoff);
    this.#after((pause * (1 + Math.random())) / 2, () => void this.#dial());
    this.#set("offline", error);
    this.#hear(presence);
    this.#announce();
  }
}

/**
 * Starts to sync with a server at `ws://…` or `wss://…`, or with several that have commas between, in turn. After a
 * failure the link tries again. Throws `invalid_input` only if the target or the options are malformed.
 */
export function connect(store: Store, target: string | URL, options: LinkOptions = {}): Link {
  return new Link(store, String(target), options);
}
