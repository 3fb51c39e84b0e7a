// The dialog in which a card is renamed, placed or deleted. Others go on editing while it is open.

import type { Token } from "aunar";
import type { Board, Place } from "./board.js";
import { isBlank, titleOf } from "./cards.js";
import { find, write } from "./dom.js";
import { announce, phrase, quoted } from "./words.js";

const dialog = find("editor", HTMLDialogElement);
const form = find("fields", HTMLFormElement);
const title = find("title", HTMLTextAreaElement);
const column = find("column", HTMLSelectElement);
const position = find("position", HTMLInputElement);
const warning = find("warning", HTMLElement);

/** What the user saw, so that saving changes only what they did. */
interface Draft extends Place {
  id: string;
  text: string;
  seen: Token;
  /** All the titles that they have been shown. */
  titles: string[];
}

export class Editor {
  #draft: Draft | undefined;

  /** `toggled` is called when it has opened or closed. */
  constructor(
    private readonly board: Board,
    private readonly toggled: () => void,
  ) {
    title.oninput = () => this.#check();
    title.onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      form.requestSubmit();
    };
    column.onchange = () => this.#offerPosition();
    form.onsubmit = (event) => {
      event.preventDefault();
      if (this.#draft) this.#save(this.#draft);
    };
    find("delete", HTMLButtonElement).onclick = () => this.#draft && this.#delete(this.#draft);
    find("cancel", HTMLButtonElement).onclick = dialog.oncancel = () => this.#close();
  }

  /** The id of the card that is open. */
  get editing(): string | undefined {
    return this.#draft?.id;
  }

  open(id: string): void {
    const found = this.board.find(id);
    if (!found) return;
    const { card, ...place } = found;
    title.value = card.titles[0] ?? "";
    this.#draft = { id, ...place, text: title.value, seen: this.board.seeTitle(id), titles: card.titles };
    column.replaceChildren(...this.board.columns().map(({ id, name }) => new Option(name, id)));
    column.value = place.column;
    write(warning, "");
    this.#offerPosition();
    this.#check();
    dialog.showModal();
    this.toggled();
  }

  #check(): void {
    title.setCustomValidity(isBlank(title.value) ? "Give the card a title." : "");
  }

  /** Where the card stands, or the end of another column. */
  #offerPosition(): void {
    const last = this.board.columns().find(({ id }) => id === column.value)?.cards.length ?? 0;
    position.valueAsNumber = 1 + (column.value === this.#draft?.column ? this.#draft.index : last);
  }

  #save(draft: Draft): void {
    const text = title.value.trim().toWellFormed();
    const to = { column: column.value, index: position.valueAsNumber - 1 };
    const renamed = text !== draft.text.trim();
    const moved = to.column !== draft.column || to.index !== draft.index;
    this.#close();
    this.board.save(draft.id, { title: renamed ? { seen: draft.seen, text } : undefined, to: moved ? to : undefined });
    if (!this.board.find(draft.id)) announce(phrase`${quoted(draft.text)} was deleted while you had it open.`);
  }

  /** Nobody deletes a title that they have not seen. */
  #delete(draft: Draft): void {
    const card = this.board.find(draft.id)?.card;
    const unseen = card?.titles.find((each) => !draft.titles.includes(each));
    if (unseen !== undefined) {
      draft.titles = [...draft.titles, unseen];
      return write(warning, phrase`It was renamed to ${quoted(unseen)} meanwhile. To delete it anyway, press again.`);
    }
    this.#close();
    if (!card) return;
    this.board.remove(card.id);
    announce(phrase`Deleted ${quoted(titleOf(card))}.`);
  }

  #close(): void {
    dialog.close();
    // The browser gives the focus back only if nobody has moved the card to another column.
    document.getElementById(`edit-${this.editing}`)?.focus({ preventScroll: true });
    this.#draft = undefined;
    this.toggled();
  }
}
