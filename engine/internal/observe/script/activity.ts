import { closest } from "./dom";
import { needFrame } from "./drawing";
import { advanceEvent, answerEvent, askEvent, type Timers } from "./events";
import { animations, watch, watchRoots } from "./roots";
import { pageText } from "./text";

/** The engine defines this while it waits for a write's confirmation. */
declare const roteReport: ((text: string) => void) | undefined;

export interface Activity extends Timers {
  url: string;
  title: string;
  /** The status that the document came with, or 0. */
  status: number;
  readyState: string;
  language: string;
  /** Milliseconds since the page last changed. */
  quiet: number;
  /** When that was, in milliseconds since 1970. */
  changedAt: number;
  /** Milliseconds since a change did more than write a text over itself, or reword a time. */
  unaltered: number;
}

let changedAt = performance.now();
let alteredAt = changedAt;
let reported = "";
let nextReport = 0;

/** Sends the page's text on each change, so that a message shown only briefly is not missed. */
function report(): void {
  // Until the page has loaded, its styles and scripts may not have hidden what they will hide.
  if (typeof roteReport !== "function" || document.readyState !== "complete") return;
  const start = performance.now();
  if (start < nextReport) return;
  const text = pageText(false);
  if (text !== reported) roteReport(text);
  reported = text;
  const cost = performance.now() - start;
  nextReport = cost > 20 ? start + 4 * cost : 0;
}

/** Whether a change only writes a text over itself, or rewords a time. */
function rewrites({ target, addedNodes: [added, more], removedNodes: [removed, others] }: MutationRecord): boolean {
  const same = added?.nodeType === Node.TEXT_NODE && added.nodeValue === removed?.nodeValue && !more && !others;
  return same || closest(target, "[datetime]") !== null;
}

export function watchPage(): void {
  watchRoots((changes) => {
    changedAt = performance.now();
    if (!changes.every(rewrites)) alteredAt = changedAt;
    needFrame();
    report();
  });
  addEventListener("pageshow", report);
}

/** This document, and those of the frames in it that are of its origin. */
function documents(doc: Document): Document[] {
  const frames = [...doc.querySelectorAll<HTMLIFrameElement>("iframe, frame")];
  return [watch(doc), ...frames.flatMap((frame) => (frame.contentDocument ? documents(frame.contentDocument) : []))];
}

/** A spinner never ends, and is left out. */
function isEnding(animation: Animation): boolean {
  return animation.playState === "running" && Number(animation.effect?.getComputedTiming().endTime) <= 1000;
}

/** A dialog that fades in or a menu that slides open is not yet where it will be. */
function moves(animation: Animation): boolean {
  return !/color|shadow|background|border|outline|fill|stroke/.test(
    (animation as CSSTransition).transitionProperty ?? "",
  );
}

/** Clocks name the timers that are not waited for. */
export function activity(clocks: string[] | null): Activity {
  const timers: Timers = { soon: 0, later: 0, repeating: false, open: 0, opaque: false, ticking: {} };
  const hear = (event: Event): void => {
    const heard: Timers = JSON.parse((event as CustomEvent<string>).detail);
    timers.soon += heard.soon;
    timers.later += heard.later;
    timers.repeating ||= heard.repeating;
    timers.open += heard.open;
    Object.assign(timers.ticking, heard.ticking);
    timers.opaque ||= heard.opaque;
  };
  const all = documents(document);
  for (const { defaultView: view } of all) {
    view?.addEventListener(answerEvent, hear);
    view?.dispatchEvent(new CustomEvent(askEvent, { detail: clocks?.join() }));
    view?.removeEventListener(answerEvent, hear);
  }
  const ending = animations().filter(isEnding);
  const moving = ending.some(moves);
  timers.opaque ||= ending.length > 0;
  // A frame of another origin can send messages.
  timers.opaque ||= all.reduce((sum, doc) => sum + (doc.defaultView?.length ?? 0), 1) > all.length;
  // A page may act when its frame has loaded, which can be well after the frame's last byte.
  const framesLoading = all.some((doc) => doc.readyState !== "complete");
  const [arrival] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return {
    ...timers,
    url: location.href,
    title: document.title,
    status: arrival?.responseStatus ?? 0,
    readyState: document.readyState === "complete" && framesLoading ? "interactive" : document.readyState,
    language: document.documentElement?.lang ?? "",
    quiet: moving ? 0 : performance.now() - changedAt,
    changedAt: performance.timeOrigin + changedAt,
    unaltered: performance.now() - alteredAt,
  };
}

/** Runs the named timers ahead of their time. */
export function advance(clocks: string[]): void {
  for (const doc of documents(document))
    doc.defaultView?.dispatchEvent(new CustomEvent(advanceEvent, { detail: clocks.join() }));
}

export function changedSince(moment: number): boolean {
  return changedAt > moment;
}
