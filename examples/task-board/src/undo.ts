// Undo and Redo, which say what they did. The document passes over a step that others have since overwritten, so the
// words come from what changed, and not from a list of what the user did.

import type { Board } from "./board.js";
import { type Card, pathOf, titleOf } from "./cards.js";
import { assign, find } from "./dom.js";
import { announce, phrase, quoted } from "./words.js";

const buttons = { undo: find("undo", HTMLButtonElement), redo: find("redo", HTMLButtonElement) };
type Direction = keyof typeof buttons;

/** The cards by id, and the ids of the deleted ones that are in question. */
interface Scene {
  cards: Map<string, Card>;
  remains: Set<string>;
}

const sceneOf = (board: Board): Scene => ({
  cards: new Map(board.columns().flatMap(({ cards }) => cards.map((card) => [card.id, card]))),
  remains: new Set(board.remains().map(({ id }) => id)),
});

const questionsOn = (card: Card): number => card.renamedTo.length + card.movedTo.length;

/** The step that leads from one scene to the other. */
function stepBetween(from: Scene, to: Scene): Node | undefined {
  for (const [id, card] of to.cards) {
    const old = from.cards.get(id);
    if (old === card) continue;
    const title = quoted(titleOf(card));
    if (!old) return from.remains.has(id) ? phrase`keeping ${title}` : phrase`adding ${title}`;
    if (questionsOn(card) < questionsOn(old)) return phrase`your answer about ${title}`;
    if (card.titles.join() !== old.titles.join()) return phrase`renaming ${quoted(titleOf(old))} to ${title}`;
    return card.votes === old.votes ? phrase`moving ${title}` : phrase`your vote for ${title}`;
  }
  for (const [id, card] of from.cards) if (!to.cards.has(id)) return phrase`deleting ${quoted(titleOf(card))}`;
  return to.remains.size < from.remains.size ? phrase`leaving a card deleted` : undefined;
}

function revert(board: Board, direction: Direction): Node {
  const before = sceneOf(board);
  board.document[direction]();
  const after = sceneOf(board);

  // Undoing a card that others have written in takes only our part, which would leave it with no name.
  for (const [id, card] of before.cards) {
    const [title] = card.titles;
    if (title === undefined || after.cards.get(id)?.titles.length !== 0) continue;
    board.document.edit((tx) => tx.set(`${pathOf(id)}/title`, title), { undo: "none" });
    return phrase`${quoted(title)} stays, because someone else has changed it.`;
  }

  const step = direction === "undo" ? stepBetween(after, before) : stepBetween(before, after);
  if (!step) return phrase`Nothing changed, because others have edited that since.`;
  return direction === "undo" ? phrase`Undid ${step}.` : phrase`Redid ${step}.`;
}

/** Gives a function that brings the buttons up to date. */
export function offerUndo(board: Board): () => void {
  const can = (direction: Direction): boolean => board.document[direction === "undo" ? "canUndo" : "canRedo"];
  // A button that is `disabled` would drop the focus.
  const show = (): void => {
    assign(buttons.undo, { ariaDisabled: String(!can("undo")) });
    assign(buttons.redo, { ariaDisabled: String(!can("redo")) });
  };
  const press = (direction: Direction): void => {
    if (can(direction)) announce(revert(board, direction));
    show();
  };
  buttons.undo.onclick = () => press("undo");
  buttons.redo.onclick = () => press("redo");
  addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || event.altKey || (key !== "z" && key !== "y")) return;
    if ((event.target as Element).closest("input, dialog")) return; // Typing has its own undo.
    event.preventDefault();
    press(key === "y" || event.shiftKey ? "redo" : "undo");
  });
  return show;
}
