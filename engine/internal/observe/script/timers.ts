// Counts the page's timers. A page that has put work
// off for a moment is not ready, although its network and DOM are quiet.
import { answerEvent, askEvent, inputEvent } from "./events";

const soonMs = 1500;
const laterMs = 10_000;

const pending = new Map<number, { delay: number; key: string }>();
const intervals = new Set<number>();
/** How often each callback has run since the last input. Twice makes it a poll, which is never waited for. */
const fired = new Map<string, number>();
const polls = new Set<string>();
const source = Function.prototype.toString;

window.setTimeout = new Proxy(window.setTimeout, {
  apply(original, self, [handler, delay, ...rest]) {
    if (typeof handler !== "function") return Reflect.apply(original, self, [handler, delay, ...rest]);
    const key = `${delay} ${source.call(handler).slice(0, 200)}`;
    const run = (...args: unknown[]): unknown => {
      pending.delete(id);
      if (fired.size > 1000) fired.clear();
      fired.set(key, (fired.get(key) ?? 0) + 1);
      return handler.apply(window, args);
    };
    const id: number = Reflect.apply(original, self, [run, delay, ...rest]);
    if ((fired.get(key) ?? 0) >= 2) polls.add(key);
    pending.set(id, { delay: Number(delay) || 0, key });
    return id;
  },
});

window.setInterval = new Proxy(window.setInterval, {
  apply(original, self, args) {
    const id: number = Reflect.apply(original, self, args);
    intervals.add(id);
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

addEventListener(askEvent, () => {
  let soon = 0;
  let later = 0;
  let repeating = intervals.size > 0;
  pending.forEach(({ delay, key }) => {
    if (polls.has(key)) repeating = true;
    else if (delay <= soonMs) soon++;
    else if (delay <= laterMs) later++;
  });
  dispatchEvent(new CustomEvent(answerEvent, { detail: `{"soon":${soon},"later":${later},"repeating":${repeating}}` }));
});
