// The two scripts run in different worlds, which share only the DOM and its events.
export const askEvent = "rote:timers?";
export const answerEvent = "rote:timers";
/** Has the timers that it names run now. */
export const advanceEvent = "rote:advance";
/** Says that the engine has scrolled, which is input like any other. */
export const inputEvent = "rote:input";
/** Carries a marker as its related target, and comes again once the marker is in a new shadow root. */
export const shadowEvent = "rote:shadow";

export interface Timers {
  /** One-shot timers short enough to be part of the page's reaction, such as a debounce. */
  soon: number;
  /** One-shot timers that may yet bring something that is being waited for. */
  later: number;
  /** Whether the page does anything at intervals. */
  repeating: boolean;
  /** The timers that have fired twice since the last input and been set again, by name, with the milliseconds since the first time. */
  ticking: Record<string, number>;
  /** Callbacks and promises that the browser owes the page. */
  open: number;
  /** Whether the page can change for a reason that cannot be seen coming, as at a worker's message. */
  opaque: boolean;
}
