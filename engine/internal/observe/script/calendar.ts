// A date picker's calendar, known by what every one shows: a month, a year, and days that count from 1.
import { enlist, roleOf } from "./controls";
import { classOf, closest, contains, hasOwnWords, is, lineage } from "./dom";
import { opened } from "./options";
import { line, shownValue } from "./text";

export interface Calendar {
  /** The months on show, each counted from January of the year 0. */
  months: number[];
  /** The day that was asked for, and the controls that turn one month. Each is a ref, or 0. */
  day: number;
  previous: number;
  next: number;
}

export function calendar(month: number, day: number): Calendar {
  const parts = opened();
  const isWeekNumber = (el: HTMLElement): boolean =>
    lineage(el, 2).some((at) => at.matches("th, [role=rowheader]") || /week-?(n|col)|\b(cw|wk)\b/i.test(classOf(at)));
  const cells = parts.filter((el) => hasOwnWords(el) && /^\d\d?$/.test(line(el)) && !isWeekNumber(el));
  const found: Calendar = { months: [], day: 0, previous: turner(parts, backward), next: turner(parts, forward) };
  for (const days of runs(cells)) {
    const last = days.at(-1) ?? null;
    const shown = lineage(days[0] ?? null)
      .filter((at) => parts.includes(at) && contains(at, last))
      .map((at) => monthsIn(parts.filter((el) => contains(at, el) && !cells.includes(el))))
      .find((months) => months.length > 0);
    // Where one header names several months, they are in the order of their days.
    const own = shown?.find((other) => !found.months.includes(other));
    if (own === undefined) continue;
    found.months.push(own);
    const cell = days[day - 1];
    if (own === month && cell) found.day = enlist(cell);
  }
  return found;
}

/** The days of each month. Those of the months before and after, which fill its weeks, make no whole run. */
function runs(cells: HTMLElement[]): HTMLElement[][] {
  const all: HTMLElement[][] = [];
  for (const cell of cells) {
    if (Number(line(cell)) === 1) all.push([]);
    if (Number(line(cell)) === (all.at(-1)?.length ?? -1) + 1) all.at(-1)?.push(cell);
  }
  return all.filter((days) => days.length >= 28);
}

function monthNames(): Map<string, number> {
  const names = new Map<string, number>();
  const language = /^[a-z]{2,3}/i.exec(document.documentElement.lang)?.[0] ?? "en";
  for (const locale of ["en", navigator.language, language]) {
    for (const style of ["long", "short"] as const) {
      const format = new Intl.DateTimeFormat(locale, { month: style });
      for (let i = 0; i < 12; i++)
        names.set(
          format
            .format(new Date(2000, i, 15))
            .toLowerCase()
            .replace(".", ""),
          i,
        );
    }
  }
  return names;
}

function monthsIn(parts: HTMLElement[]): number[] {
  const said = parts.filter((el) => !closest(el, "select") || is(el, "select"));
  const words = said.map((el) => shownValue(el) ?? (hasOwnWords(el) ? line(el) : "")).join(" ");
  const names = monthNames();
  const tokens = words.toLowerCase().match(/\d{1,2}[月월]|\d+|\p{L}+/gu) ?? [];
  const years = tokens.filter((token) => /^(19|20)\d\d$/.test(token)).map(Number);
  // The row of weekdays comes after the month, and in some languages one of them looks like a month.
  const months = [...new Set(tokens.flatMap((token) => names.get(token) ?? []))];
  return years.length === 0 ? [] : months.map((month, i) => 12 * (years[i] ?? years[0] ?? 0) + month);
}

const backward = /prev|back|left|earlier|zurück|vorig|précédent|anterior|[‹<←◀«]/i;
const forward = /next|forward|right|later|weiter|nächst|suivant|siguiente|[›>→▶»]/i;

function turner(parts: HTMLElement[], way: RegExp): number {
  const said = (el: HTMLElement): string =>
    [line(el), el.getAttribute("aria-label"), el.title, classOf(el), classOf(el.firstElementChild ?? el)].join(" ");
  const all = parts.filter((el) => line(el).length < 16 && !/\d/.test(line(el)) && way.test(said(el)));
  // What holds both controls is neither.
  const other = way === forward ? backward : forward;
  const inner = all.filter((el) => !(way.test(line(el)) && other.test(line(el))));
  const rank = (el: HTMLElement): number =>
    (/year|jahr|super|double|[«»]|<<|>>/i.test(said(el)) ? 2 : 0) + (roleOf(el) ? 0 : 1);
  const [best] = inner.sort((a, b) => rank(a) - rank(b));
  return best ? enlist(best) : 0;
}
