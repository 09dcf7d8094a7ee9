import { pageText } from "./text";
import { answerEvent, askEvent, type Timers } from "./timer-events";

/** The engine defines this while it waits for a write's confirmation. */
declare const roteReport: ((text: string) => void) | undefined;

export interface Activity extends Timers {
  url: string;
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
  new MutationObserver(() => {
    changedAt = performance.now();
    report();
  }).observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  addEventListener("pageshow", report);
}

/** A page may act when its frame has loaded, which can be well after the frame's last byte. */
function framesLoading(): boolean {
  const frames = [...document.querySelectorAll("iframe")];
  return frames.some((frame) => (frame.contentDocument?.readyState ?? "complete") !== "complete");
}

export function activity(): Activity {
  let timers: Timers = { soon: 0, later: 0, repeating: false };
  const hear = (event: Event): void => {
    timers = JSON.parse((event as CustomEvent<string>).detail);
  };
  addEventListener(answerEvent, hear);
  dispatchEvent(new Event(askEvent));
  removeEventListener(answerEvent, hear);
  return {
    ...timers,
    url: location.href,
    readyState: document.readyState === "complete" && framesLoading() ? "interactive" : document.readyState,
    language: document.documentElement?.lang ?? "",
    quiet: performance.now() - changedAt,
  };
}
