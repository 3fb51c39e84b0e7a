export { type ChangeOptions, Document, type Reading } from "./document.js";
export { AunarError, type ErrorCode } from "./error.js";
export type { Handle } from "./handle.js";
export type { History } from "./history.js";
export { connect, type Link, type LinkOptions, type LinkStatus, type Presence } from "./link.js";
export { Store, type StoreOptions } from "./store.js";
export type { Token, Transaction } from "./transaction.js";
export type * from "./values.js";
