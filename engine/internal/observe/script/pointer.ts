// Guards a click, which the page may make miss between its check and its arrival.
import { changedSince } from "./activity";
import { frameOf, hitAt, lineage } from "./dom";
import { type Change, changedEntries, forgetBoxes, forgetEntries } from "./entries";
import { layerOf } from "./layers";
import { pageText } from "./text";
import { type Refusal, reaches, spend, ticketElement } from "./ticket";
import { pageValues } from "./values";

const pointerEvents = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick", "contextmenu"];

let listening = new AbortController();
let outcome: { missed: boolean; changes: Change[] } = { missed: false, changes: [] };
let pressedAt = 0;

function guard(view: Window | null | undefined, wrong: (event: MouseEvent) => boolean): void {
  const listener = (event: Event): void => {
    if (!event.isTrusted || !wrong(event as MouseEvent)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of pointerEvents) view?.addEventListener(type, listener, { capture: true, signal: listening.signal });
}

function missed(): boolean {
  outcome.missed = true;
  return true;
}

function rearm(): void {
  listening.abort();
  listening = new AbortController();
  outcome = { missed: false, changes: [] };
}

/** Swallows the next click that this frame gets, since it is meant for one within it. */
export function guardAround(): void {
  rearm();
  guard(window, missed);
}

/** Spends the ticket on the next click, and swallows that if something else has come under it. */
export function guardClick(): Refusal | null {
  rearm();
  const spent = spend();
  if ("refusal" in spent) return spent;
  const { el, still } = spent;
  if (el.matches("[type=checkbox], [type=radio]")) forgetBoxes();
  let decided = false;
  guard(el.ownerDocument.defaultView, (event) => {
    if (!decided) {
      pressedAt = performance.now();
      outcome.missed = !reaches(el, hitAt(el.ownerDocument, { x: event.clientX, y: event.clientY }));
      outcome.missed ||= still?.() === false;
    }
    decided = true;
    // By now the press has taken the focus from the field before, and that is when many throw a value away.
    if (event.type === "click" && !outcome.missed && outcome.changes.length === 0)
      outcome.changes = changedEntries((field) => !el.matches("[role=option]") && !layerOf(el, field));
    return outcome.missed || outcome.changes.length > 0;
  });
  for (let frame = frameOf(el); frame; frame = frameOf(frame)) guard(frame.ownerDocument.defaultView, missed);
  return null;
}

/** Ends the guard, and says whether it swallowed the click. */
export function endGuard(): typeof outcome {
  const result = outcome;
  rearm();
  // What the page does to its fields in answer to a click is meant.
  if (!result.missed && result.changes.length === 0 && !ticketElement()?.matches("input, textarea, select"))
    forgetEntries();
  return result;
}

/** Whether the page has changed since the last guarded click. */
export function answeredClick(): boolean {
  return changedSince(pressedAt);
}

let dragged: HTMLElement | null = null;

/** What a drag that is taken changes, and one that is refused does not. */
export function arrangement(begins: boolean): string {
  if (begins) dragged = ticketElement();
  if (!dragged?.isConnected) return "gone";
  const { x, y, width, height } = dragged.getBoundingClientRect();
  const scrolled = (way: "scrollLeft" | "scrollTop"): number => lineage(dragged).reduce((sum, at) => sum + at[way], 0);
  const place = [x + scrolled("scrollLeft"), y + scrolled("scrollTop"), width, height].map(Math.round);
  return `${place} ${document.querySelectorAll("svg *, img").length} ${pageText(false)} ${JSON.stringify(
    Object.entries(pageValues().values)
      .filter(([name]) => name[0] !== "(")
      .sort(),
  )}`;
}
