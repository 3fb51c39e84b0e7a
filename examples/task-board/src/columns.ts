// Keeps the columns as they were last read, so that a change costs only the cards that its event names.

import type { ChangeEvent, Conflict, Document } from "aunar";
import { type Card, pathOf, readCard, readName } from "./cards.js";

export interface Column {
  id: string;
  name: string;
  /** A card is the same object until it changes. */
  cards: Card[];
}

/** A card that has to be read again is undefined. */
type Known = Omit<Column, "cards"> & { cards: (Card | undefined)[] };

export class Columns {
  readonly #document: Document;
  #known: Known[] | undefined;

  constructor(document: Document) {
    this.#document = document;
    document.subscribe("", (event) => this.#follow(event));
  }

  /** Do not call it from a listener, which may run before the events of later changes have come. */
  read(): Column[] {
    const document = this.#document;
    this.#known ??= this.#outline();
    return this.#known.map(({ id, name, cards }) => {
      const read = (index: number): Card => readCard(document, document.elementId(`${pathOf(id)}/children/${index}`));
      return { id, name, cards: cards.map((card, index) => card ?? (cards[index] = read(index))) };
    });
  }

  #outline(): Known[] {
    const document = this.#document;
    const tree = document.read("/columns").values.at(-1);
    if (tree?.kind !== "tree") return [];
    return Array.from({ length: document.size("/columns") }, (_, index) => {
      const id = document.elementId(`/columns/${index}`);
      const cards = Array.from({ length: document.size(`${pathOf(id)}/children`) }, () => undefined);
      return { id, name: readName(document, id), cards };
    });
  }

  /** The paths of conflicts that closed are from before the edits, and those of conflicts that opened from after. */
  #follow({ closed, edits, opened }: ChangeEvent): void {
    const touch = ({ kind, path }: Conflict): void => {
      if (kind !== "removed") this.#forget("replace", path);
    };
    closed.forEach(touch);
    for (const edit of edits) {
      if (edit.op === "move") this.#forget("remove", edit.from);
      this.#forget(edit.op === "move" ? "add" : edit.op, edit.path);
    }
    opened.forEach(touch);
  }

  #forget(op: "add" | "remove" | "replace" | "splice", path: string): void {
    const [, column, index, inside] = /^\/columns\/(\d+)\/children\/(\d+)(\/.*)?$/s.exec(path) ?? [];
    const cards = this.#known?.[Number(column)]?.cards;
    if (!cards) this.#known = undefined;
    else if (op === "add" && !inside) cards.splice(Number(index), 0, undefined);
    else if (op === "remove" && !inside) cards.splice(Number(index), 1);
    else cards[Number(index)] = undefined;
  }
}
