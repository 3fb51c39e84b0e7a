// Makes elements, and changes only what differs in them. So what a user is pressing, reading or typing in stays put.

export function find<Type extends HTMLElement>(id: string, type: new () => Type): Type {
  const found = document.getElementById(id);
  if (found instanceof type) return found;
  throw new Error(`the page has no #${id}`);
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Users' text only ever becomes text nodes. */
export function write(into: HTMLElement, content: Node | string): void {
  const text = typeof content === "string" ? content : content.textContent;
  if (into.textContent !== text) into.replaceChildren(content);
}

export function assign<Type extends HTMLElement>(to: Type, properties: Partial<Type>): void {
  for (const key in properties) if (to[key] !== properties[key]) Object.assign(to, { [key]: properties[key] });
}

/** An element that shows one item for as long as that exists. */
export interface View<Item> {
  root: HTMLElement;
  show(item: Item): void;
}

/** Gives a function that makes `parent` show a list. An item that is the same object as last time costs no DOM work. */
export function listIn<Item extends { id: string }>(
  parent: HTMLElement,
  viewOf: (id: string) => View<Item>,
): (items: Item[]) => void {
  const shown = new Map<string, { view: View<Item>; item?: Item }>();
  return (items) => {
    const ids = new Set(items.map(({ id }) => id));
    for (const [id, { view }] of shown) {
      if (ids.has(id)) continue;
      view.root.remove();
      shown.delete(id);
    }
    let next = parent.firstElementChild;
    for (const item of items) {
      const { view, item: last } = shown.get(item.id) ?? { view: viewOf(item.id) };
      if (item !== last) view.show(item);
      shown.set(item.id, { view, item });
      // An element that has moved down is passed over, and put in place when its turn comes.
      if (view.root === next || view.root === next?.nextElementSibling) next = view.root.nextElementSibling;
      else parent.insertBefore(view.root, next);
    }
  };
}

/**
 * If `draw` takes the focus away, this gives it to the element that now has the same id, or else to what held that or
 * stood beside it. So it never lands on another button, and nothing scrolls.
 */
export function keepingFocus(draw: () => void): void {
  const focused = document.activeElement;
  const heirs = [focused];
  for (let holder = focused?.parentElement; holder; holder = holder.parentElement) {
    if (holder.hasAttribute("tabindex")) heirs.push(holder, holder.nextElementSibling, holder.previousElementSibling);
  }
  draw();
  for (const heir of heirs) {
    if (document.activeElement !== document.body) return;
    if (heir?.id) document.getElementById(heir.id)?.focus({ preventScroll: true });
  }
}
