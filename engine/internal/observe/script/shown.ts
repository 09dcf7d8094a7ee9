// The lists that were read last, and scrolling them for more rows.
import { lineage, parent } from "./dom";
import { inputEvent } from "./events";
import { drawn } from "./scroll";

export interface Shown {
  root: HTMLElement;
  /** What its offsets are measured in, and the selector of its rows. */
  base: HTMLElement;
  rows: string;
  observer: MutationObserver;
  changed: boolean;
}

export let shown: Shown[] = [];

export function forgetLists(): void {
  for (const { observer } of shown) observer.disconnect();
  shown = [];
}

const clips = (el: HTMLElement): boolean =>
  !el.matches("html, body") && /auto|scroll/.test(getComputedStyle(el).overflowY);

/** A list with a scrollbar of its own making hides its overflow. */
function overflows(el: HTMLElement): boolean {
  if (el === el.ownerDocument.scrollingElement || clips(el)) return el.scrollHeight > el.clientHeight + 1;
  return !el.matches("html") && getComputedStyle(el).overflowY !== "visible" && el.scrollHeight > el.clientHeight + 100;
}

function baseOf(row: HTMLElement): HTMLElement {
  return lineage(parent(row)).find((at) => at.matches("html") || clips(at) || overflows(at)) ?? row;
}

function originOf(base: HTMLElement): number {
  return base.getBoundingClientRect().top - (base === base.ownerDocument.scrollingElement ? 0 : base.scrollTop);
}

/** Returns the function that gives a row's offset, which stays the same as the list is scrolled. Its fraction tells cards in one line apart. */
export function offsetsIn(first: HTMLElement): (row: HTMLElement) => number {
  const origin = originOf(baseOf(first));
  return (row) => {
    const { top, left } = row.getBoundingClientRect();
    return Math.round(top - origin) + Math.max(0, Math.round(left)) / 1e4;
  };
}

/** Keeps a list for later calls, and watches it for changes. */
export function follow(root: HTMLElement, first: HTMLElement, rows: string): { index: number; scrolls: boolean } {
  const observer = new MutationObserver(() => {
    list.changed = true;
    observer.disconnect();
  });
  const list: Shown = { root, base: baseOf(first), rows, observer, changed: false };
  // The next batch of cards may come in a block of its own.
  observer.observe(parent(root) ?? root, { childList: true, characterData: true, subtree: true });
  return { index: shown.push(list) - 1, scrolls: lineage(list.base).some(overflows) };
}

export function listChanged(index: number): boolean {
  return shown[index]?.changed !== false || !shown[index].root.isConnected;
}

/** Scrolls a list so that an offset is at the top, or with null to its end. It reports whether anything moved. */
export function scrollList(index: number, at: number | null): Promise<boolean> | boolean {
  const base = shown[index]?.base;
  if (!base?.isConnected) return false;
  const scrollers = lineage(base).filter(overflows);
  const before = scrollers.map((scroller) => scroller.scrollTop).join();
  base.ownerDocument.defaultView?.dispatchEvent(new Event(inputEvent));
  for (const scroller of scrollers.filter((one) => one.ownerDocument === base.ownerDocument)) {
    const top = at === null ? scroller.scrollHeight : originOf(base) + at - originOf(scroller);
    scroller.scrollTo({ top, behavior: "instant" });
    // Only what is in view mounts its rows, so the outer ones just have to show the innermost.
    if (scroller === scrollers[0] && scroller !== base.ownerDocument.scrollingElement) {
      scroller.scrollIntoView({ block: "nearest", behavior: "instant" });
      break;
    }
  }
  return scrollers.map((scroller) => scroller.scrollTop).join() !== before && drawn(true);
}
