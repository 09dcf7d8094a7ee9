// The page in reading order, with a mark where each listed control stands.
import { listed } from "./controls";
import { children, is, isElement, lineage, parent } from "./dom";
import { stateOf } from "./input";
import { dialogs, isCookieNotice } from "./layers";
import { surface } from "./surface";
import { line, text } from "./text";
import { headings } from "./walk";

interface Holding {
  ref: number;
  shown: string;
  checked: boolean;
  disabled: boolean;
  /** Whether it is the current one of its kind, as a tab may be. */
  current: boolean;
  options: string[];
}

const rows = "tr, [role=row]";
const cells = "td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]";
const currents = "[aria-selected=true], [aria-pressed=true], [aria-current]:not([aria-current=false])";

/** Mark stands on both sides of each ref, and of the words "dialog" and "end". The page cannot know it. */
export function outline(mark: string): { text: string; holdings: Holding[] } {
  const drawn = new Map<HTMLElement, string>();
  const holdings: Holding[] = [];
  for (const [ref, { el }] of listed) {
    const shown = surface(el) ?? el;
    drawn.set(shown, `${drawn.get(shown) ?? ""} ${mark}${ref}${mark} `);
    const options = is(el, "select") ? [...el.options].filter((o) => !o.disabled).map((o) => o.label) : [];
    const state = stateOf(el);
    const holds = el.matches("[type=password]") && state.value !== "" ? "•••" : state.shown.slice(0, 2000);
    holdings.push({ ...state, ref, shown: holds, current: el.matches(currents), options });
  }
  const flat = (inner: string): string => inner.replace(/\s+/g, " ").trim();
  // A grid with pinned columns draws each row in parts, one below the other in the text. They are joined in the first one's place.
  const joined: string[] = [];
  const firstParts = new Map<Element, Map<string, number>>();
  const join = (el: HTMLElement, cellsOf: string): string | undefined => {
    const [grid, index] = [el.closest("[role=grid], [role=treegrid]"), el.getAttribute("aria-rowindex")];
    if (!grid || !index || !el.matches(rows)) return undefined;
    const firsts = firstParts.get(grid) ?? new Map<string, number>();
    const first = firsts.get(index);
    if (first !== undefined) {
      joined[first] += ` | ${cellsOf}`;
      return "";
    }
    firstParts.set(grid, firsts.set(index, joined.length));
    return `\n${mark}row${joined.push(cellsOf) - 1}${mark}\n`;
  };
  const plain = (el: HTMLElement, inner: string): string => {
    if (inner.trim() === "") return el.matches(cells) && inner !== "" ? " | " : inner;
    if (el.matches(dialogs) && !isCookieNotice(el)) return `\n${mark}dialog${mark}\n${inner}\n${mark}end${mark}\n`;
    if (el.matches(headings)) return `\n# ${flat(inner)}\n`;
    // A table that lays a page out keeps its lines.
    const short = inner.length < (el.matches(`${rows}, ${cells}`) ? 1500 : 500) && !inner.includes("\n# ");
    if (!short || el.querySelector(`${rows}, ${dialogs}`)) return inner;
    if (el.matches(cells)) return ` ${flat(inner)} | `;
    const whole = flat(inner).replace(/ ?\|$/, "");
    return join(el, whole) ?? (inner.startsWith("\n") ? `\n${whole}\n` : inner);
  };
  const wrap = (el: HTMLElement): ((inner: string) => string) | undefined => {
    const marks = drawn.get(el);
    if (!marks && !el.matches(`${headings}, ${dialogs}, ${cells}`) && !isRecord(el)) return undefined;
    return (inner) => {
      if (!marks) return plain(el, inner);
      // A control's name says a short text of its own.
      const own = inner.includes(mark) || flat(inner).length > 80 ? inner : "";
      const gap = inner.startsWith("\n") ? "\n" : "";
      return plain(el, gap + marks + own + gap);
    };
  };
  const all = text(document.documentElement, { wrap });
  return { text: all.replace(new RegExp(`${mark}row(\\d+)${mark}`, "g"), (_, n) => joined[Number(n)] ?? ""), holdings };
}

/** Whether el is a row, an item, or a block beside one of its like. */
function isRecord(el: HTMLElement): boolean {
  if (el.matches(`${rows}, li`)) return true;
  const like = (other: Element | null): boolean =>
    other?.localName === el.localName && other.getAttribute("class") === el.getAttribute("class");
  return el.hasAttribute("class") && (like(el.previousElementSibling) || like(el.nextElementSibling));
}

let picked: HTMLElement | null = null;

/** Remembers a listed control past the next listing, and returns the texts of the records around it, the innermost first. */
export function pick(ref: number): string[] {
  picked = listed.get(ref)?.el ?? null;
  const found = new Set<string>();
  for (const record of lineage(picked && parent(picked), 8)
    .filter(isRecord)
    .slice(0, 2)) {
    const visit = (el: HTMLElement): void => {
      if (el === picked || el.matches("button, select, [role=button]") || found.size >= 30) return;
      const parts = children(el).filter(isElement);
      if (parts.length === 0 || el.matches(cells) || children(el).some((n) => !isElement(n) && n.nodeValue?.trim()))
        found.add(line(el));
      parts.forEach(visit);
    };
    visit(record);
  }
  return [...found].filter((words) => words !== "" && words.length <= 200);
}

export function isPicked(ref: number): boolean {
  return picked !== null && listed.get(ref)?.el === picked;
}
