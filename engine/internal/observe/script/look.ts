// Tells that a page looks as it did, which is far cheaper than listing its controls again. A form that is only typed into does.
import { isOneTree } from "./roots";

export interface Look {
  stirs: number;
  /** The box of each element, whether it is on show, and whether its cursor makes it a control. Styles can change those with no change of the DOM. */
  measures: number[];
}

/** A page with more elements is seldom unchanged, and costly to measure. */
const maxElements = 1500;

let stirs = 0;

/** Notes what may change a listing and no box: a change of the DOM, input that sets off styles, or a tooltip that has been read. */
export function noteStir(): void {
  stirs++;
}

function measure(): number[] | null {
  const elements = document.querySelectorAll("*");
  if (!isOneTree() || document.querySelector("iframe, frame") || elements.length > maxElements) return null;
  const measures: number[] = [];
  for (const el of elements) {
    if (el.checkVisibility({ visibilityProperty: true, opacityProperty: true })) {
      const { x, y, width, height } = el.getBoundingClientRect();
      measures.push(x, y, width, height, Number(getComputedStyle(el).cursor === "pointer"));
    } else measures.push(Number.POSITIVE_INFINITY);
  }
  return measures;
}

/** Returns the page's look, or null if a change of it might go unseen. */
export function look(): Look | null {
  const measures = measure();
  return measures && { stirs, measures };
}

export function stillHas(before: Look | null): boolean {
  const now = before?.stirs === stirs && measure();
  return !!now && now.length === before.measures.length && now.every((value, i) => value === before.measures[i]);
}
