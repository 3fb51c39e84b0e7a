// Puts each conflict to the user as a question, with who wrote each side.

import type { Board } from "./board.js";
import type { Card, Remains, Signature } from "./cards.js";
import { element, listIn, type View, write } from "./dom.js";
import { byline, phrase, quoted, when, who } from "./words.js";

export interface Question {
  id: string;
  text: Node | string;
  detail?: Node | string;
  answers: Answer[];
}

interface Answer {
  id: string;
  label: string;
  by?: Signature;
  choose: () => void;
}

export function questionsAbout(board: Board, card: Card): Question[] {
  const titles = card.renamedTo.map((side): Answer => {
    const title = side.value;
    return { id: title, label: title, by: side, choose: () => board.chooseTitle(card.id, title) };
  });
  const places = (card.movedTo.length > 0 ? board.columns() : []).flatMap(({ id, name }): Answer[] => {
    const side = card.movedTo.find(({ value }) => value === id);
    return side ? [{ id, label: name, by: side, choose: () => board.chooseColumn(card, id) }] : [];
  });
  return [
    { id: `renamed-${card.id}`, text: "This card was renamed on two devices. Which name stays?", answers: titles },
    { id: `moved-${card.id}`, text: "This card was moved on two devices. Where does it go?", answers: places },
  ].filter(({ answers }) => answers.length > 0);
}

export function questionAboutRemains(board: Board, remains: Remains): Question {
  const { id, whole, title, renamedTo, changed } = remains;
  const card = title === undefined ? phrase`A card` : quoted(title);
  const change = renamedTo === undefined ? phrase`changed it` : phrase`renamed it to ${quoted(renamedTo)}`;
  const time = changed.time === undefined ? phrase`` : phrase` on ${when(changed.time)}`;
  return {
    id: `deleted-${id}`,
    text: phrase`${card} was deleted while ${who(changed, "someone")} ${change}${time}.`,
    detail: whole ? "" : "This device has only that change. One that had the card can bring all of it back.",
    answers: [
      { id: "keep", label: whole ? "Keep the card" : "Keep what is left", choose: () => board.keep(remains) },
      { id: "leave", label: "Leave it deleted", choose: () => board.leaveDeleted(remains) },
    ],
  };
}

function answerView(id: string): View<Answer> {
  const label = element("span", { className: "answer", dir: "auto" });
  const signature = element("small", {});
  const root = element("button", { id }, label, signature);
  const show = (answer: Answer): void => {
    write(label, answer.label);
    write(signature, answer.by ? byline(answer.by) : "");
    root.onclick = answer.choose;
  };
  return { root, show };
}

export function questionView(id: string): View<Question> {
  const [text, detail] = [element("span", {}), element("small", {})];
  const answers = element("div", { className: "answers" });
  const showAnswers = listIn(answers, (answer) => answerView(`${id}-${answer}`));
  const words = element("p", { id: `about-${id}` }, text, detail);
  const root = element("div", { id, className: "conflict", role: "group", tabIndex: -1 }, words, answers);
  root.setAttribute("aria-labelledby", words.id);
  const show = (question: Question): void => {
    write(text, question.text);
    write(detail, question.detail ?? "");
    showAnswers(question.answers);
  };
  return { root, show };
}
