// Finds where a key stands on the page, and which controls share a record with it. The engine judges the keys.
import { listed } from "./controls";
import { children, closest, contains, isElement, parent } from "./dom";
import {
  inOtherRecord,
  isHead,
  isRecordLike,
  item,
  kind,
  neighbours,
  outline,
  parts,
  recordOf,
  tableRow,
  textsOf,
  valuesOf,
} from "./records";
import { headerOf } from "./tables";
import { isShown, letters, line, shownValue } from "./text";
import { walk } from "./walk";

export interface Keyed {
  /** What choose knows it by. */
  index: number;
  /** The smallest text that holds the key, and the same text of the neighbouring records. */
  text: string;
  others: string[];
  column: string;
  /** The headers of its table. */
  headers: string[];
  slot: number;
  slots: number;
  /** Its tag and class, and its place among the record's texts that have those. */
  kin: string;
  /** Its own runs of text, without the elements in it. */
  runs: string[];
  /** Records in one list have the same group. */
  record: number;
  group: number;
  sections: string[];
  /** The asked-for controls in the record. */
  refs: number[];
  /** Empty for a row, a list item, or a block with look-alikes that have such a control. */
  doubt: string;
  outline: string;
}

/** The records of the latest search, each with the element that holds its key. */
const found = new Map<number, { record: HTMLElement; holder: HTMLElement; text: string }>();

/** The record that the flow last picked by its key. */
export let picked: HTMLElement | null = null;

export function keyed(key: string, refs: number[]): Keyed[] {
  found.clear();
  const controls = refs.flatMap((ref) => (listed.has(ref) ? [{ ref, el: listed.get(ref)?.el as HTMLElement }] : []));
  // Each control is noted on all that is around it, so that a climb from a key is linear.
  const inside = new Map<HTMLElement, typeof controls>();
  for (const control of controls) {
    for (let at: HTMLElement | null = control.el; at; at = parent(at)) {
      if (inside.get(at)?.push(control) === undefined) inside.set(at, [control]);
    }
  }
  const ids = new Map<HTMLElement | null, number>();
  const idOf = (el: HTMLElement | null): number => ids.get(el) ?? ids.set(el, ids.size + 1).size;

  return holders(key).flatMap(({ holder, sections }) => {
    const record = recordOf(holder, inside);
    if (!record || isHead(record)) return [];
    const own = parts(record)
      .flatMap((part) => inside.get(part) ?? [])
      .filter(({ el }) => !inOtherRecord(el, record, holder));
    const around = neighbours(record).filter((other) => inside.has(other));
    // What holds the list is no record of it, although it may have the key in its pager and a checkbox for all rows.
    const others = (inside.get(record)?.length ?? 0) - own.length;
    if (others > 1 && around.length === 0 && !isRecordLike(record)) return [];
    const texts = textsOf(record);
    const slot = texts.findIndex((el) => contains(el, holder) || contains(holder, el));
    const { column, headers } = headerOf(holder, record);
    const sameSlot = (other: HTMLElement): string => {
      const theirs = textsOf(other);
      return theirs.length === texts.length && theirs[slot] ? shown(theirs[slot]) : "";
    };
    found.set(found.size, { record, holder, text: shown(holder) });
    return {
      index: found.size - 1,
      text: shown(holder),
      others: around.slice(0, 5).map(sameSlot).filter(Boolean),
      column,
      headers,
      slot: slot + 1,
      slots: texts.length,
      kin: `${kind(holder)} ${texts.slice(0, slot + 1).filter((el) => kind(el) === kind(holder)).length}`,
      runs: children(holder).flatMap((node) => (isElement(node) ? [] : [node.nodeValue ?? ""])),
      record: idOf(record),
      group: idOf(parent(record)),
      sections,
      refs: own.map(({ ref }) => ref),
      doubt: record.matches(item) || around.length > 0 ? "" : "it has no neighbours",
      outline: own[0] ? outline(holder, own[0].el) : "",
    };
  });
}

function shown(el: HTMLElement): string {
  return shownValue(el) ?? line(el, { skip: (part) => part !== el && part.matches("button, [role=button]") });
}

/** The smallest visible elements whose text has the key's letters. */
function holders(key: string): { holder: HTMLElement; sections: string[] }[] {
  const wanted = letters(key);
  const all: { holder: HTMLElement; sections: string[] }[] = [];
  const mentions = (node: Node): boolean => letters(node.textContent ?? "").includes(wanted);
  const numbers = (words: string): string[] => words.normalize("NFKC").match(/\d+/g) ?? [];
  // Without its numbers being whole, the key 1 would be in every row.
  const hasKey = (words: string): boolean =>
    letters(words).includes(wanted) && numbers(key).every((n) => numbers(words).includes(n));
  walk((el, sections) => {
    const field = el.matches("input[type=text], input:not([type])") && closest(el, tableRow) !== null;
    const own = children(el).some((child) => !isElement(child) && mentions(child));
    // A key may be spread over inline elements, as when a search marks a part of it.
    const spread = (): boolean =>
      el.childElementCount < 10 && mentions(el) && ![...el.children].some(mentions) && !el.matches(item);
    if (!(field || own || spread()) || el.matches("script, style, option, title")) return;
    const holder = wholeWord(el);
    if (hasKey(shown(holder)) && isShown(holder)) all.push({ holder, sections: sections() });
  });
  return all;
}

/** Widens an inline element until it splits no word, so that a marked 104 within 1042 is seen for what it is. */
function wholeWord(el: HTMLElement): HTMLElement {
  const outer = parent(el);
  if (!outer || getComputedStyle(el).display !== "inline" || outer.matches(item)) return el;
  const [own, all] = [line(el), line(outer)];
  const joined = all !== own && !` ${all} `.includes(` ${own} `);
  return joined || (all !== own && isEmphasis(el)) ? wholeWord(outer) : el;
}

/** Whether el only stresses some of a text's words, as a search does with those that it found. */
function isEmphasis(el: HTMLElement): boolean {
  const words = (node: Node | null): boolean => !!node && !isElement(node) && letters(node.nodeValue ?? "") !== "";
  return el.matches("mark, em, b, strong, [class*=highlight]") && [el.previousSibling, el.nextSibling].some(words);
}

export interface Held {
  /** Pairs of a place and what is there: in the record, and in its neighbour if it has one. */
  own: [string, string][];
  neighbour: [string, string][] | null;
}

/** Ties a control to the record at an index of the latest search, or with -1 to itself, and says what that holds. */
export function choose(index: number, ref: number): Held | null {
  const entry = listed.get(ref);
  if (!entry) return null;
  const chosen = found.get(index);
  if (chosen) {
    const { record, holder, text } = chosen;
    picked = record;
    // A list that reuses its elements may show another record in this one by the time of the click.
    entry.still = () => contains(record, holder) && holder.isConnected && shown(holder) === text;
  }
  const record = chosen?.record ?? closest(entry.el, item) ?? entry.el;
  const neighbour = neighbours(record)[0];
  return { own: parts(record).flatMap(valuesOf), neighbour: neighbour ? valuesOf(neighbour) : null };
}
