// All that a user can do to the board. Each is one transaction, and one step of undo.
//
// A card that moves keeps its id and everyone's edits. Two people who move one card get a conflict, never two cards.

import { Document, type Token, type Transaction } from "aunar";
import { type Card, pathOf, readRemains, type Remains } from "./cards.js";
import { type Column, Columns } from "./columns.js";

/** Every device merges this, so all share the same columns before they ever meet. */
const template = { columns: { $tree: [{ name: "To do" }, { name: "Doing" }, { name: "Done" }] } };

/** A column's id, and an index there. One that is past the end stands for the end. */
export interface Place {
  column: string;
  index: number;
}

export class Board {
  readonly #columns: Columns;

  constructor(readonly document: Document) {
    document.merge(Document.template(template, { typed: true }));
    document.enableUndo();
    this.#columns = new Columns(document);
  }

  columns(): Column[] {
    return this.#columns.read();
  }

  remains(): Remains[] {
    return readRemains(this.document);
  }

  /** Gives nothing if the card has been deleted. */
  find(id: string): (Place & { card: Card }) | undefined {
    for (const { id: column, cards } of this.columns()) {
      const card = cards.find((each) => each.id === id);
      if (card) return { card, column, index: cards.indexOf(card) };
    }
    return undefined;
  }

  add(column: string, title: string): void {
    const card = { title, votes: { $counter: 0 } };
    this.document.edit((tx) => tx.insert(`${pathOf(column)}/children/-`, card, { typed: true }));
  }

  vote(id: string): void {
    this.document.edit((tx) => tx.increment(`${pathOf(id)}/votes`));
  }

  move(id: string, to: Place): void {
    this.save(id, { to });
  }

  /** Stands for the titles that the card has now. */
  seeTitle(id: string): Token {
    return this.document.read(`${pathOf(id)}/title`).token;
  }

  /** A title that has arrived since `seen` stays, as a conflict. So does this one, if the card has been deleted. */
  save(id: string, { title, to }: { title?: { seen: Token; text: string }; to?: Place }): void {
    const path = to && this.#pathTo(id, to);
    if (!title && !path) return;
    this.document.edit((tx) => {
      if (path) tx.move(pathOf(id), path);
      if (title) tx.set(title.seen, title.text);
    });
  }

  remove(id: string): void {
    this.document.edit((tx) => tx.remove(pathOf(id)));
  }

  chooseTitle(id: string, title: string): void {
    this.document.edit((tx) => tx.set(`${pathOf(id)}/title`, title));
  }

  chooseColumn({ id, movedTo }: Card, column: string): void {
    const side = movedTo.findIndex(({ value }) => value === column);
    this.document.edit((tx) => tx.keep(pathOf(id), side));
  }

  keep({ id, whole }: Remains): void {
    const [first] = this.columns();
    const keepRemains = (tx: Transaction): void => {
      tx.restore(pathOf(id)); // That puts it at the top of the tree, among the columns.
      if (first) tx.move(pathOf(id), `${pathOf(first.id)}/children/-`);
    };
    this.document.edit((tx) => (whole ? tx.restoreWhole(pathOf(id)) : keepRemains(tx)));
  }

  leaveDeleted({ id }: Remains): void {
    this.document.edit((tx) => tx.drop(pathOf(id)));
  }

  /** Gives nothing if the card is there already, or if it or the column has gone. */
  #pathTo(id: string, to: Place): string | undefined {
    const from = this.find(id);
    const others = this.columns()
      .find(({ id }) => id === to.column)
      ?.cards.filter((card) => card.id !== id);
    if (!from || !others) return undefined;
    const index = Math.max(0, Math.min(to.index, others.length));
    return from.column === to.column && from.index === index ? undefined : `${pathOf(to.column)}/children/${index}`;
  }
}
