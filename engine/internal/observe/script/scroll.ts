import { descendants, hasOwnWords, lineage, visible } from "./dom";
import { isShown, letters, line } from "./text";
import { ticketElement } from "./ticket";

function scrolls(el: HTMLElement): boolean {
  if (el.scrollHeight <= el.clientHeight + 1) return false;
  if (el === el.ownerDocument.scrollingElement) return true;
  return !el.matches("html, textarea") && /auto|scroll/.test(getComputedStyle(el).overflowY);
}

export function scrollerOf(el: HTMLElement): HTMLElement | undefined {
  return lineage(el).find(scrolls);
}

/** The page's scrollers, the largest first. */
function scrollers(): HTMLElement[] {
  const area = (el: HTMLElement): number => el.clientWidth * el.clientHeight;
  return descendants(document)
    .filter((el) => scrolls(el) && visible(el))
    .sort((a, b) => area(b) - area(a));
}

function move(el: HTMLElement, way: string): boolean {
  const from = el.scrollTop;
  const page = 0.8 * el.clientHeight;
  const top = { down: from + page, up: from - page, bottom: el.scrollHeight }[way] ?? 0;
  el.scrollTo({ top, behavior: "instant" });
  return el.scrollTop !== from;
}

/** Waits for the page to be drawn, which is when it hears of a scroll. */
export function drawn<T>(result: T): Promise<T> {
  return new Promise((resolve) => {
    requestAnimationFrame(() => requestAnimationFrame(() => resolve(result)));
    setTimeout(() => resolve(result), 500);
  });
}

/** Scrolls the ticket's scroller, or the page's main one, "up", "down", to the "top" or to the "bottom". */
export function scroll(way: string, own: boolean): Promise<boolean> {
  const el = ticketElement();
  const scroller = own ? el && (descendants(el).find(scrolls) ?? scrollerOf(el)) : scrollers()[0];
  return drawn(!!scroller && move(own && el && scrolls(el) ? el : scroller, way));
}

/** Moves every scroller, and reports whether any had further to go. */
export function scrollAll(way: string): Promise<boolean> {
  return drawn(scrollers().filter((el) => move(el, way)).length > 0);
}

/** Brings the shortest text that has the words into view. */
export function reveal(words: string): Promise<boolean> {
  const [holder] = descendants(document)
    .filter((el) => hasOwnWords(el) && letters(el.textContent ?? "").includes(letters(words)) && isShown(el))
    .sort((a, b) => line(a).length - line(b).length);
  holder?.scrollIntoView({ block: "center", behavior: "instant" });
  return drawn(holder !== undefined);
}
