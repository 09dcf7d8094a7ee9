import { answerEvent, askEvent, type Timers } from "./events";
import { watch, watchRoots } from "./roots";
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
}

let changedAt = performance.now();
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

export function watchPage(): void {
  watchRoots(() => {
    changedAt = performance.now();
    report();
  });
  addEventListener("pageshow", report);
}

/** This document, and those of the frames in it that are of its origin. */
function documents(doc: Document): Document[] {
  const frames = [...doc.querySelectorAll<HTMLIFrameElement>("iframe, frame")];
  return [watch(doc), ...frames.flatMap((frame) => (frame.contentDocument ? documents(frame.contentDocument) : []))];
}

/** A dialog that fades in or a menu that slides open is not yet where it will be. A spinner never ends. */
function animating(doc: Document): boolean {
  return doc.getAnimations().some((animation) => {
    const end = Number(animation.effect?.getComputedTiming().endTime);
    const moves = !/color|shadow|background|border|outline|fill|stroke/.test(
      (animation as CSSTransition).transitionProperty ?? "",
    );
    return animation.playState === "running" && end <= 1000 && moves;
  });
}

export function activity(): Activity {
  const timers: Timers = { soon: 0, later: 0, repeating: false };
  const hear = (event: Event): void => {
    const heard: Timers = JSON.parse((event as CustomEvent<string>).detail);
    timers.soon += heard.soon;
    timers.later += heard.later;
    timers.repeating ||= heard.repeating;
  };
  const all = documents(document);
  for (const { defaultView: view } of all) {
    view?.addEventListener(answerEvent, hear);
    view?.dispatchEvent(new Event(askEvent));
    view?.removeEventListener(answerEvent, hear);
  }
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
    quiet: all.some(animating) ? 0 : performance.now() - changedAt,
  };
}

export function changedSince(moment: number): boolean {
  return changedAt > moment;
}
