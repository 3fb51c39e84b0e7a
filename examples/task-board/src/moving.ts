// Moves cards: with the arrow keys on a card's grip, with a finger on the grip, or with a mouse anywhere on the card.

import type { Board, Place } from "./board.js";
import { titleOf } from "./cards.js";
import { element } from "./dom.js";
import { announce, phrase, quoted } from "./words.js";

/** In pixels: how far a press moves before it is a drag, and how near the window's edge a drag scrolls. */
const slack = 6;
const edge = 48;

const arrows: Record<string, [columns: number, cards: number]> = {
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
};

export function letCardsMove(within: HTMLElement, board: Board): void {
  within.onkeydown = (event) => {
    const card = (event.target as Element).closest(".grip")?.closest(".card");
    const arrow = arrows[event.key];
    if (!card || !arrow || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    step(board, card.id, ...arrow);
  };
  within.onpointerdown = (event) => {
    const target = event.target as Element;
    const card = (event.pointerType === "mouse" ? target : target.closest(".grip"))?.closest<HTMLElement>(".card");
    if (card && event.isPrimary && event.button === 0) drag(within, board, card, event);
  };
}

function step(board: Board, id: string, across: number, down: number): void {
  const columns = board.columns();
  const from = board.find(id);
  const column = from && columns[columns.findIndex(({ id }) => id === from.column) + across];
  if (!column) return;
  board.move(id, { column: column.id, index: from.index + down });
  const number = String((board.find(id)?.index ?? 0) + 1);
  announce(phrase`${quoted(titleOf(from.card))} is number ${number} in ${column.name}.`);
  requestAnimationFrame(() => document.activeElement?.scrollIntoView({ block: "nearest" }));
}

/** Where a card would go if it were dropped at a point, and the element that it would go above. */
function targetAt({ x, y }: PointerEvent, id: string): (Place & { above: Element | null }) | undefined {
  // A column reaches down to the next one, or to the end of the page.
  const column = Array.from(document.querySelectorAll("section")).findLast((each) => {
    const { left, right, top } = each.getBoundingClientRect();
    return left <= x && x <= right && top <= y;
  });
  if (!column) return undefined;
  const others = Array.from(column.querySelectorAll<HTMLElement>(".card")).filter((card) => card.id !== id);
  const above = others.find((card) => y < card.getBoundingClientRect().top + card.offsetHeight / 2);
  const index = above ? others.indexOf(above) : others.length;
  return { column: column.id, index, above: above ?? column.querySelector("form") };
}

function drag(within: HTMLElement, board: Board, card: HTMLElement, start: PointerEvent): void {
  const title = card.querySelector(".title")?.textContent ?? "";
  const ghost = element("div", { id: "ghost", dir: "auto" }, title);
  const ending = new AbortController();
  const { signal } = ending;
  let pointer = start;
  let marked: Element | null | undefined;

  const mark = (above: typeof marked): void => {
    if (above === marked) return;
    marked?.classList.remove("target");
    above?.classList.add("target");
    marked = above;
  };
  const follow = (): void => {
    if (signal.aborted) return;
    const { x, y } = pointer;
    ghost.style.translate = `${x}px ${y}px`;
    scrollBy(0, (Math.min(0, y - edge) + Math.max(0, y - innerHeight + edge)) / 3);
    mark(targetAt(pointer, card.id)?.above);
    requestAnimationFrame(follow);
  };
  const move = (event: PointerEvent): void => {
    pointer = event;
    if (ghost.isConnected || Math.hypot(event.x - start.x, event.y - start.y) < slack) return;
    within.setPointerCapture(start.pointerId); // The button that the drag began on then gets no click.
    document.body.append(ghost);
    card.classList.add("lifted");
    follow();
  };
  const end = (): void => {
    ending.abort();
    mark(undefined);
    ghost.remove();
    card.classList.remove("lifted");
  };
  const drop = (event: PointerEvent): void => {
    const target = ghost.isConnected ? targetAt(event, card.id) : undefined;
    end();
    if (!target) return;
    if (board.find(card.id)) board.move(card.id, target);
    else announce(phrase`${quoted(title)} was deleted while you were moving it.`);
  };

  addEventListener("pointermove", (event) => event.pointerId === start.pointerId && move(event), { signal });
  addEventListener("pointerup", (event) => event.pointerId === start.pointerId && drop(event), { signal });
  addEventListener("pointercancel", end, { signal });
  addEventListener("keydown", ({ key }) => key === "Escape" && end(), { signal });
}
