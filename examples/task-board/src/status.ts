// Says whether the user's changes are safe: on the server, and on this device.

import type { LinkStatus } from "aunar";
import { assign, find, write } from "./dom.js";

const status = find("status", HTMLElement);
const trouble = find("trouble", HTMLElement);

const states = {
  offline: "Offline · changes stay on this device",
  syncing: "Syncing…",
  synced: "All changes are on the server",
};

export function showStatus({ state, error }: LinkStatus): void {
  assign(status, { className: state, title: error?.message ?? "" });
  write(
    status,
    error?.code === "denied" ? "The server refuses your changes · they stay on this device" : states[state],
  );
}

/** With no error, saving works. */
export function showTrouble(error?: Error): void {
  write(find("cause", HTMLElement), error ? `This device could not save: ${error.message}` : "");
  assign(trouble, { hidden: !error });
}
