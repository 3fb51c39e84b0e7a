// The board as a document: {"cards": {ID: {"title": …, "column": …, "rank": …, "votes": …, "label": …}}}.
//
// Each card names its column, so a move is one write. Two people who move one card get a conflict, never two cards.
// A deletion takes all that it saw, so each edit also writes a label, which says what card it was if only that edit remains.

import type { Document, Json, Token, Transaction } from "aunar";

export const columns = ["To do", "Doing", "Done"] as const;

export interface Card {
  id: string;
  /** Several, if people wrote different ones at once. */
  titles: string[];
  columns: string[];
  rank: number;
  votes: number;
}

/** A card that one person deleted while another changed it. */
export interface Remains {
  id: string;
  title: string | undefined;
}

/** What the user saw when they began to edit, so that saving replaces only that. */
export interface Draft {
  id: string;
  title: string;
  column: string;
  seen: Record<"title" | "column" | "label", Token>;
}

// Other programs may write anything into the document, so nothing here relies on its shape.
const fieldsOf = (json: Json | undefined): Record<string, Json | undefined> =>
  json !== null && typeof json === "object" && !Array.isArray(json) && !(json instanceof Uint8Array) ? json : {};
const numberOf = (json: Json | undefined): number => (typeof json === "number" ? json : 0);
const pathOf = (id: string): string => `/cards/${id.replaceAll("~", "~0").replaceAll("/", "~1")}`;

export class Board {
  constructor(readonly document: Document) {
    document.enableUndo();
  }

  cards(): Card[] {
    const { cards } = fieldsOf(this.document.toJson("", { onConflict: "pick" }));
    return Object.entries(fieldsOf(cards))
      .map(([id, card]) => ({
        id,
        titles: stringsOf(this.document, id, "title"),
        columns: stringsOf(this.document, id, "column"),
        rank: numberOf(fieldsOf(card).rank),
        votes: numberOf(fieldsOf(card).votes),
      }))
      .sort((one, other) => one.rank - other.rank);
  }

  remains(): Remains[] {
    return this.document.conflicts("/cards").flatMap(({ path, kind, values }) => {
      const id = /^\/cards\/([^/]*)$/.exec(path)?.[1]?.replaceAll("~1", "/").replaceAll("~0", "~");
      const { title } = fieldsOf(fieldsOf(values[0]).label);
      return kind === "removed" && id !== undefined
        ? [{ id, title: typeof title === "string" ? title : undefined }]
        : [];
    });
  }

  add(column: string, title: string): void {
    const path = pathOf(crypto.randomUUID());
    this.document.change((tx) => {
      tx.set(path, { title, column });
      tx.setLatest(`${path}/rank`, Date.now());
    });
  }

  /** Nobody minds which of two ranks wins, so a rank is a latest-wins value. */
  move(id: string, column: string, rank: number): void {
    this.document.change((tx) => {
      tx.importJson(`${pathOf(id)}/column`, column);
      tx.setLatest(`${pathOf(id)}/rank`, rank);
      label(tx, id);
    });
  }

  vote(id: string): void {
    this.document.change((tx) => {
      tx.increment(`${pathOf(id)}/votes`);
      label(tx, id);
    });
  }

  remove(id: string): void {
    if (this.document.get(pathOf(id)).length > 0) this.document.change((tx) => tx.remove(pathOf(id)));
  }

  draft(card: Card): Draft {
    const seen = (field: string): Token => this.document.read(`${pathOf(card.id)}/${field}`).token;
    return {
      id: card.id,
      title: titleOf(card),
      column: columnOf(card),
      seen: { title: seen("title"), column: seen("column"), label: seen("label") },
    };
  }

  /** A value that arrived while the user was typing stays, as a conflict. */
  save(draft: Draft, title: string, column: string): void {
    if (title === draft.title && column === draft.column) return;
    this.document.change((tx) => {
      if (title !== draft.title) tx.set(draft.seen.title, title);
      if (column !== draft.column) tx.set(draft.seen.column, column);
      tx.set(draft.seen.label, { $latest: { title, column } }, { typed: true });
    });
  }

  choose(id: string, field: "title" | "column", value: string): void {
    this.document.change((tx) => {
      tx.set(`${pathOf(id)}/${field}`, value);
      label(tx, id);
    });
  }

  settle(id: string, how: "restore" | "drop"): void {
    this.document.change((tx) => tx[how](pathOf(id)));
  }
}

function label(tx: Transaction, id: string): void {
  const first = (field: string): string | null => stringsOf(tx, id, field)[0] ?? null;
  tx.setLatest(`${pathOf(id)}/label`, { title: first("title"), column: first("column") });
}

function stringsOf(from: Document | Transaction, id: string, field: string): string[] {
  const own = from.get(`${pathOf(id)}/${field}`);
  const values = own.length > 0 ? own : from.get(`${pathOf(id)}/label`).map((json) => fieldsOf(json)[field]);
  return values.filter((value) => typeof value === "string");
}

export const titleOf = (card: Card): string => card.titles[0] ?? "Untitled";
export const columnOf = (card: Card): string => columns.find((column) => card.columns.includes(column)) ?? columns[0];
