// Reads cards out of the document. The board is a tree, whose top nodes are the columns and their children the cards:
// {"columns": [{"name": …, "children": [{"title": …, "votes": …}]}]}.
//
// Other programs may write anything there, so nothing here relies on that shape.

import type { Conflict, Document, Json } from "aunar";

/** Who wrote something, as far as that is known. */
export interface Signature {
  authors: string[];
  time: string | undefined;
  /** Whether this device did. */
  own: boolean;
}

/** One side of a conflict. */
export interface Choice extends Signature {
  value: string;
}

export interface Card {
  id: string;
  /** Several, if people wrote different ones at once. */
  titles: string[];
  votes: number;
  changed: Signature;
  /** The sides of its open conflicts: titles, and the ids of columns. */
  renamedTo: Choice[];
  movedTo: Choice[];
}

/** A card that one person deleted while another changed it. */
export interface Remains {
  id: string;
  /** Whether this device knows all that the card held, and not just the change. */
  whole: boolean;
  title: string | undefined;
  renamedTo: string | undefined;
  changed: Signature;
}

/** An id reaches its node at any depth. */
export const pathOf = (id: string): string => `/columns/${id}`;
export const isBlank = (text: string): boolean => /^[\s\p{Default_Ignorable_Code_Point}]*$/u.test(text);
export const titleOf = (card: Card): string => card.titles[0] ?? "Untitled";

const isText = (json: Json | undefined): json is string => typeof json === "string" && !isBlank(json);
const member = (json: Json | undefined, key: string): Json | undefined => (Object(json) as Record<string, Json>)[key];
const sidesOf = (json: Json | undefined): (Json | undefined)[] => [member(json, "$conflict") ?? json].flat();

function titlesIn(card: Json | undefined): string[] {
  // In some stored boards, a card's only name is in its `label`.
  return sidesOf(member(card, "title") ?? member(member(card, "label"), "title")).filter(isText);
}

function signatureOf(document: Document, conflict: Conflict, side: number): Signature {
  const { author, time } = conflict.sides?.[side] ?? {};
  return { authors: author ? [author] : [], time: time ?? undefined, own: document.ownSides(conflict).includes(side) };
}

function choicesIn(document: Document, conflict: Conflict | undefined): Choice[] {
  if (!conflict) return [];
  return conflict.values.flatMap((value, side) =>
    typeof value === "string" ? [{ value, ...signatureOf(document, conflict, side) }] : [],
  );
}

/** Times are to the minute, so several people may have been the last. */
function lastChange(document: Document, path: string): Signature {
  const writes = document.blame(path);
  const times = writes.flatMap(({ time }) => time ?? []);
  const time = times.sort().at(-1);
  const authors = writes.flatMap((write) => (write.time === time ? (write.author ?? []) : []));
  return { authors: [...new Set(authors)], time, own: false };
}

export function readCard(document: Document, id: string): Card {
  const path = pathOf(id);
  const json = document.toJson(path);
  const votes = member(json, "votes");
  const renamed = document.conflicts(`${path}/title`).find(({ kind }) => kind === "values");
  const moved = document.conflicts(path).find(({ kind, path }) => kind === "moved" && document.elementId(path) === id);
  return {
    id,
    titles: titlesIn(json),
    votes: typeof votes === "number" ? votes : 0,
    changed: lastChange(document, path),
    renamedTo: choicesIn(document, renamed),
    movedTo: choicesIn(document, moved),
  };
}

export function readRemains(document: Document): Remains[] {
  return document.conflicts("/columns").flatMap((conflict) => {
    const { kind, path, values, was } = conflict;
    const id = /^\/columns\/(@[^/]*)$/.exec(path)?.[1];
    if (kind !== "removed" || id === undefined) return [];
    const [written] = titlesIn(values[0]);
    const [title = written] = titlesIn(was);
    const renamedTo = written === title ? undefined : written;
    return [{ id, whole: was !== undefined, title, renamedTo, changed: signatureOf(document, conflict, 0) }];
  });
}

export const readName = (document: Document, column: string): string =>
  document.get(`${pathOf(column)}/name`).find(isText) ?? "Untitled";
