// Draws the board. Users' text only ever becomes text nodes.

import type { LinkStatus } from "aunar";
import { type Board, type Card, columnOf, type Remains, titleOf } from "./board.js";

export interface Person {
  name: string;
  /** The id of the card that they have open. */
  editing: string | undefined;
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function avatar({ name }: Person): HTMLElement {
  const [initial] = new Intl.Segmenter().segment(name);
  const made = element(
    "span",
    { className: "avatar", title: name, role: "img", ariaLabel: name },
    initial?.segment ?? "?",
  );
  const hue = Array.from(name).reduce((sum, letter) => (sum * 31 + (letter.codePointAt(0) ?? 0)) % 360, 0);
  made.style.setProperty("--hue", String(hue));
  return made;
}

function question(text: string, answers: [label: string, choose: () => void][]): HTMLElement {
  const buttons = answers.map(([label, onclick]) => element("button", { dir: "auto", onclick }, label));
  return element(
    "div",
    { className: "conflict", role: "group", ariaLabel: "Conflict" },
    element("p", {}, text),
    ...buttons,
  );
}

export function cardView(board: Board, card: Card, people: Person[], edit: () => void): HTMLElement {
  const { id } = card;
  const ask = (text: string, field: "title" | "column", values: string[]): HTMLElement[] =>
    values.length > 1
      ? [
          question(
            text,
            values.map((value) => [value, () => board.choose(id, field, value)]),
          ),
        ]
      : [];
  const made = element(
    "li",
    { className: "card", draggable: true, ondragstart: (event) => event.dataTransfer?.setData("text/x-card", id) },
    element(
      "button",
      { id: `edit-${id}`, className: "title", dir: "auto", title: "Edit", onclick: edit },
      titleOf(card),
    ),
    ...ask("This card was renamed on two devices. Which name stays?", "title", card.titles),
    ...ask(
      `It was moved on two devices, and shows in “${columnOf(card)}” for now. Where does it go?`,
      "column",
      card.columns,
    ),
    element(
      "footer",
      {},
      element(
        "button",
        { id: `vote-${id}`, className: "votes", title: "Vote", onclick: () => board.vote(id) },
        `▲ ${String(card.votes)}`,
      ),
      ...people
        .filter((person) => person.editing === id)
        .map((person) => element("span", { className: "editing" }, "editing", avatar(person))),
    ),
  );
  made.dataset.rank = String(card.rank);
  return made;
}

export function remainsView(board: Board, { id, title }: Remains): HTMLElement {
  const card = title === undefined ? "A card" : `“${title}”`;
  return question(`${card} was deleted on one device while it was changed on another.`, [
    ["Keep the card", () => board.settle(id, "restore")],
    ["Leave it deleted", () => board.settle(id, "drop")],
  ]);
}

export function statusText({ state, error }: LinkStatus): string {
  if (error?.code === "denied") return "The server refuses your changes · they stay on this device";
  return {
    offline: "Offline · changes stay on this device",
    syncing: "Syncing…",
    synced: "All changes are on the server",
  }[state];
}
