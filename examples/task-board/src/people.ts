// Who else is here, from the link's presence.

import type { Link } from "aunar";
import { isBlank } from "./cards.js";
import { assign, element, listIn, type View, write } from "./dom.js";
import { lettersOf } from "./words.js";

export interface Person {
  id: string;
  name: string;
  /** The id of the card that they have open. */
  editing?: string;
}

export function othersOn(link: Link): Person[] {
  return link.presence("board").map(({ client, value }) => {
    const { name, editing } = Object(value) as Record<string, unknown>;
    return {
      id: String(client),
      name: typeof name === "string" && !isBlank(name) ? name : "Guest",
      editing: typeof editing === "string" ? editing : undefined,
    };
  });
}

/** One person, or all those for whom there is no room. */
interface Avatar {
  id: string;
  names: string[];
}

function avatarView(): View<Avatar> {
  const root = element("span", { role: "img" });
  const show = ({ names }: Avatar): void => {
    const label = names.join(", ");
    if (root.title === label) return;
    const hue = Array.from(label).reduce((sum, letter) => (sum * 31 + (letter.codePointAt(0) ?? 0)) % 360, 0);
    assign(root, { className: names.length > 1 ? "avatar more" : "avatar", title: label, ariaLabel: label });
    root.style.setProperty("--hue", String(hue));
    write(root, names.length > 1 ? `+${names.length}` : (lettersOf(label.trim())[0] ?? ""));
  };
  return { root, show };
}

/** Gives a function that shows people in `parent`, as `room` avatars at most. */
export function avatarsIn(parent: HTMLElement, room: number): (people: Person[]) => void {
  const show = listIn(parent, avatarView);
  return (people) => {
    const alone = people.length > room ? room - 1 : room;
    const rest = people.slice(alone).map(({ name }) => name);
    const avatars = people.slice(0, alone).map(({ id, name }) => ({ id, names: [name] }));
    show(rest.length > 0 ? [...avatars, { id: "rest", names: rest }] : avatars);
  };
}
