// Draws the columns and their cards.

import type { Board } from "./board.js";
import { type Card, isBlank, titleOf } from "./cards.js";
import type { Column } from "./columns.js";
import { assign, element, listIn, type View, write } from "./dom.js";
import { avatarsIn, type Person } from "./people.js";
import { questionsAbout, questionView } from "./questions.js";
import { byline } from "./words.js";

type OpenCard = Card & { editors?: Person[] };
type Edit = (id: string) => void;

function cardView(board: Board, edit: Edit, id: string): View<OpenCard> {
  const title = element("button", { id: `edit-${id}`, className: "title", dir: "auto", title: "Edit" });
  const grip = element("button", { id: `move-${id}`, className: "grip", title: "Move: drag, or use the arrow keys" });
  const votes = element("button", { id: `vote-${id}`, className: "votes", title: "Vote" });
  const changed = element("small", { className: "changed" });
  const editing = element("span", { className: "editing" });
  const questions = element("div", { className: "questions" });
  const footer = element("footer", {}, votes, changed, editing);
  const root = element("li", { id, className: "card", tabIndex: -1 }, title, grip, questions, footer);
  title.onclick = () => edit(id);
  votes.onclick = () => board.vote(id);

  const showQuestions = listIn(questions, questionView);
  const showEditors = avatarsIn(editing, 3);
  const show = (card: OpenCard): void => {
    write(title, titleOf(card));
    write(votes, `▲ ${card.votes}`);
    write(changed, card.changed.authors.length > 0 ? byline(card.changed) : "");
    assign(changed, { title: changed.textContent && `Last changed by ${changed.textContent}` });
    showQuestions(questionsAbout(board, card));
    showEditors(card.editors ?? []);
  };
  return { root, show };
}

function columnView(board: Board, edit: Edit, id: string): View<Column> {
  const heading = element("h2", { dir: "auto" });
  const count = element("span", { className: "count" });
  const list = element("ol", {});
  const field = element("input", { placeholder: "Add a card", dir: "auto", enterKeyHint: "done" });
  const form = element("form", {}, field);
  const root = element("section", { id, tabIndex: -1 }, element("header", {}, heading, count), list, form);
  form.onsubmit = (event) => {
    event.preventDefault();
    if (!isBlank(field.value)) board.add(id, field.value.trim().toWellFormed());
    field.value = "";
    requestAnimationFrame(() => field.scrollIntoView({ block: "nearest" }));
  };

  const showCards = listIn(list, (card) => cardView(board, edit, card));
  const show = ({ name, cards }: Column): void => {
    write(heading, name);
    write(count, String(cards.length));
    assign(root, { ariaLabel: name });
    assign(field, { ariaLabel: `Add a card to ${name}` });
    showCards(cards);
  };
  return { root, show };
}

/** Gives a function that draws them in `parent`. The elements of columns and cards have those ids. */
export function columnsIn(parent: HTMLElement, board: Board, edit: Edit): (people: Person[]) => void {
  const show = listIn(parent, (id) => columnView(board, edit, id));
  return (people) => {
    const editorsOf = Map.groupBy(people, ({ editing }) => editing);
    const withEditors = (card: Card): OpenCard =>
      editorsOf.has(card.id) ? { ...card, editors: editorsOf.get(card.id) } : card;
    show(board.columns().map((column) => ({ ...column, cards: column.cards.map(withEditors) })));
  };
}
