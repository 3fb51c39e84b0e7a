// Joins the page to a store in IndexedDB, and the store to the server.

import { connect, Store } from "aunar";
import { Board } from "./board.js";
import { isBlank } from "./cards.js";
import { assign, find, keepingFocus, listIn } from "./dom.js";
import { Editor } from "./editor.js";
import { letCardsMove } from "./moving.js";
import { avatarsIn, othersOn } from "./people.js";
import { questionAboutRemains, questionView } from "./questions.js";
import { ignoreSlips } from "./slips.js";
import { showStatus, showTrouble } from "./status.js";
import { offerUndo } from "./undo.js";
import { columnsIn } from "./view.js";

const { server } = (await (await fetch("config.json")).json()) as { server: string };
/** If the database does not open, the board works from memory, and goes on saying so. */
let unopened: Error | undefined;
const store = await Store.open("task-board", { onError: showTrouble }).catch((error: Error) => {
  unopened = error;
  return Store.memory();
});
// The device that deletes a card can bring all of it back only from its history.
await store.keepHistory("30d").catch(showTrouble);

const board = new Board(store.document("board"));
const link = connect(store, server, { documents: ["board"], onStatus: showStatus, onPresence: drawSoon });
const editor = new Editor(board, introduce);

const name = find("name", HTMLInputElement);
const columns = find("columns", HTMLElement);
const showColumns = columnsIn(columns, board, (id) => editor.open(id));
const showRemains = listIn(find("remains", HTMLElement), questionView);
const showPeople = avatarsIn(find("people", HTMLElement), 5);
const showUndo = offerUndo(board);
let drawing = false;
/** The deleted cards that were in question at the last flush, by when the store has looked for them in its history. */
let lookedFor = new Set<string>();

function draw(): void {
  drawing = false;
  const people = othersOn(link);
  const remains = board.remains().filter(({ id, whole }) => whole || lookedFor.has(id));
  keepingFocus(() => {
    showColumns(people);
    showRemains(remains.map((each) => questionAboutRemains(board, each)));
  });
  showPeople(people);
  showUndo();
}

/** Draws once, after all the events that are waiting. */
function drawSoon(): void {
  if (!drawing) queueMicrotask(draw);
  drawing = true;
}

/** The store saves by itself. This learns how that went. */
async function flush(): Promise<void> {
  const ids = board.remains().map(({ id }) => id);
  await store.flush().then(() => showTrouble(unopened), showTrouble);
  lookedFor = new Set(ids);
  if (ids.length > 0) drawSoon();
}

/** The name goes with each edit from now on, and to whoever else is here. */
function introduce(): void {
  const author = isBlank(name.value) ? "" : name.value.trim().toWellFormed();
  store.setAuthor(author);
  link.setPresence("board", { name: author || "Guest", editing: editor.editing ?? null });
}

name.value = localStorage.getItem("name") ?? "";
name.oninput = () => {
  introduce();
  try {
    localStorage.setItem("name", name.value);
  } catch {
    // With no room for it, the name lasts for this visit.
  }
};
assign(find("retry", HTMLButtonElement), { onclick: flush, hidden: unopened !== undefined });
board.document.subscribe("", () => {
  drawSoon();
  void flush();
});
letCardsMove(columns, board);
ignoreSlips();
introduce();
showStatus(link.status);
draw();
await flush();

// The worker serves these when the network cannot.
const files = performance.getEntriesByType("resource").map((entry) => entry.name);
await navigator.serviceWorker.register("worker.js");
await (await caches.open("task-board")).addAll([...new Set(["./", ...files])]).catch(() => undefined);
document.body.dataset.ready = "";
