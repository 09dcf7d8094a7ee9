// Counts the page's timers. A page that has put work
// off for a moment is not ready, although its network and DOM are quiet.
import { advanceEvent, answerEvent, askEvent, inputEvent } from "./events";
import { openWork } from "./work";

const soonMs = 1500;
const laterMs = 10_000;
/** What repeats this often may be drawing something bit by bit. */
const briskMs = 250;

interface Timer {
  delay: number;
  key: string;
  /** Whether it was set in answer to input. */
  prompted: boolean;
  /** Runs its callback, which does not count as its having fired. */
  call: () => unknown;
}

const pending = new Map<number, Timer>();
const intervals = new Map<number, number>();
/** How often each callback has run since the last input. Twice makes it a poll, which is never waited for. */
const fired = new Map<string, { times: number; firstAt: number }>();
const polls = new Set<string>();
/** A timer that is given as text cannot be followed. */
let scripted = false;
const prompts = /key|input|change|click|mouse|pointer|submit|focus|blur|scroll/;
const source = Function.prototype.toString;

window.setTimeout = new Proxy(window.setTimeout, {
  apply(original, self, [handler, delay, ...rest]) {
    scripted ||= typeof handler !== "function";
    if (typeof handler !== "function") return Reflect.apply(original, self, [handler, delay, ...rest]);
    const key = `${delay} ${source.call(handler).slice(0, 200)}`;
    const call = (): unknown => handler.apply(window, rest);
    const run = (): unknown => {
      pending.delete(id);
      if (fired.size > 1000) fired.clear();
      const { times, firstAt } = fired.get(key) ?? { times: 0, firstAt: performance.now() };
      fired.set(key, { times: times + 1, firstAt });
      return call();
    };
    const id: number = Reflect.apply(original, self, [run, delay]);
    if ((fired.get(key)?.times ?? 0) >= 2) polls.add(key);
    pending.set(id, { delay: Number(delay) || 0, key, prompted: prompts.test(window.event?.type ?? ""), call });
    return id;
  },
});

window.setInterval = new Proxy(window.setInterval, {
  apply(original, self, args) {
    const id: number = Reflect.apply(original, self, args);
    intervals.set(id, Number(args[1]) || 0);
    return id;
  },
});

for (const name of ["clearTimeout", "clearInterval"] as const) {
  window[name] = new Proxy(window[name], {
    apply(original, self, args) {
      pending.delete(args[0]);
      intervals.delete(args[0]);
      return Reflect.apply(original, self, args);
    },
  });
}

for (const type of ["pointerdown", "pointermove", "keydown", "input", inputEvent])
  addEventListener(type, () => fired.clear(), true);

/** Names a timer by its delay and its callback's text, or returns "" if it could not be told from others or is too brisk to leave alone. */
function clockName({ delay, key, prompted }: Timer): string {
  if (prompted || delay <= briskMs || delay > soonMs || key.includes("[native code]")) return "";
  let hash = 0x811c9dc5;
  for (let i = 0; i < key.length; i++) hash = Math.imul(hash ^ key.charCodeAt(i), 0x01000193);
  return `${Math.round(delay)} ms ${(hash >>> 0).toString(16)}`;
}

const clocksIn = (event: Event): string[] => String((event as CustomEvent<string>).detail).split(",");

addEventListener(advanceEvent, (event) => {
  const clocks = clocksIn(event);
  new Map(pending).forEach((timer, id) => {
    if (!pending.has(id) || polls.has(timer.key) || !clocks.includes(clockName(timer))) return;
    clearTimeout(id);
    try {
      timer.call();
    } catch (error) {
      reportError(error);
    }
  });
});

// The question lists the names of the timers that are known to be clocks. A page may have changed how JSON is made.
addEventListener(askEvent, (event) => {
  const clocks = clocksIn(event);
  let soon = 0;
  let later = 0;
  const periods = [...intervals.values()];
  const ticking: string[] = [];
  pending.forEach((timer) => {
    const { delay, key } = timer;
    const [name, run] = [clockName(timer), fired.get(key)];
    if (name && run && run.times >= 2) ticking.push(`"${name}":${performance.now() - run.firstAt}`);
    if (polls.has(key) || (name && clocks.includes(name))) periods.push(delay);
    else if (delay <= soonMs) soon++;
    else if (delay <= laterMs) later++;
  });
  const work = openWork();
  const opaque = work.opaque || scripted || periods.some((period) => period <= briskMs);
  const counts = `"soon":${soon},"later":${later},"open":${work.open}`;
  const detail = `{${counts},"repeating":${periods.length > 0},"opaque":${opaque},"ticking":{${ticking.join()}}}`;
  dispatchEvent(new CustomEvent(answerEvent, { detail }));
});
