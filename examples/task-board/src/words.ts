// Puts names, titles and times into sentences, and tells the user what has just happened.

import type { Signature } from "./cards.js";
import { element, find } from "./dom.js";

const longestQuote = 60;
const noticeMilliseconds = 6000;

const letters = new Intl.Segmenter();
const minutes = new Intl.DateTimeFormat([], { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
const days = new Intl.DateTimeFormat([], { dateStyle: "medium" });

export const lettersOf = (text: string): string[] => Array.from(letters.segment(text), ({ segment }) => segment);

/** A template's tag. Each string in it is set apart, so that one written from right to left leaves the rest in order. */
export function phrase(words: TemplateStringsArray, ...parts: (Node | string)[]): Node {
  const made = new DocumentFragment();
  words.forEach((word, index) => {
    const part = parts[index] ?? new DocumentFragment();
    made.append(word, typeof part === "string" ? element("bdi", {}, part) : part);
  });
  return made;
}

export function quoted(title: string): Node {
  const all = lettersOf(title);
  return phrase`“${all.length > longestQuote ? `${all.slice(0, longestQuote).join("")}…` : title}”`;
}

export function who({ authors, own }: Signature, unknown: string): Node {
  const [first = unknown, ...others] = authors;
  if (own) return authors.length > 0 ? phrase`${first} (you)` : phrase`you`;
  return others.reduce((names, name) => phrase`${names}, ${name}`, phrase`${first}`);
}

export function when(time: string): string {
  const date = new Date(time);
  if (Number.isNaN(date.getTime())) return time;
  return (date.getFullYear() === new Date().getFullYear() ? minutes : days).format(date);
}

/** Such as "Ana · Mar 3, 2:15 PM". */
export function byline(signature: Signature): Node {
  const { time } = signature;
  const names = element("span", { className: "names" }, who(signature, "someone else"));
  return time === undefined ? names : phrase`${names} ${element("time", { dateTime: time }, phrase`· ${when(time)}`)}`;
}

let fading: number | undefined;

/** Shows it for a while, and has screen readers say it. */
export function announce(news: Node): void {
  const notice = find("notice", HTMLElement);
  notice.replaceChildren(news);
  notice.className = "fresh";
  clearTimeout(fading);
  fading = setTimeout(() => (notice.className = ""), noticeMilliseconds);
}
