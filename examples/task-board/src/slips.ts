// A press may put another control where the last one was: the editor's Delete, or the next question. The second half of
// a double click, a double tap or a held key is not meant for that.

/** Not every browser counts taps as it does clicks. */
const doubleTap = { milliseconds: 500, pixels: 40 };

const controlOf = (target: Element): Element => target.closest("button, label") ?? target;

export function ignoreSlips(): void {
  let touching = false;
  let last: { click: MouseEvent; control: Element } | undefined;

  const repeats = (click: MouseEvent, { detail, timeStamp, x, y }: MouseEvent): boolean => {
    const soon = timeStamp - click.timeStamp < doubleTap.milliseconds;
    const near = Math.hypot(x - click.x, y - click.y) < doubleTap.pixels;
    return detail > 1 || (touching && detail === 1 && soon && near);
  };
  const ignore = (event: Event): void => {
    event.preventDefault();
    event.stopPropagation();
  };
  const check = (event: MouseEvent): void => {
    const control = controlOf(event.target as Element);
    // Two votes are two votes, but Delete must not answer its own warning.
    const mayRepeat = control === last?.control && !control.matches(".danger");
    if (last && repeats(last.click, event) && !mayRepeat) ignore(event);
    else if (event.type === "click") last = { click: event, control };
  };

  const first = { capture: true };
  addEventListener("pointerdown", ({ pointerType }) => (touching = pointerType !== "mouse"), first);
  addEventListener("mousedown", check, first);
  addEventListener("click", check, first);
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && ignore(event), first);
}
