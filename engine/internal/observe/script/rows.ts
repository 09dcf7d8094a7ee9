// Finds where a key stands on the page, and which controls share a record with it. The engine judges the keys.
import { listed } from "./controls";
import { children, closest, contains, is, isElement, parent } from "./dom";
import { headerOf, isHeaderRow } from "./tables";
import { concealed, line, shownValue } from "./text";
import { walk } from "./walk";

export interface Keyed {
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

const tableRow = "tr, [role=row]";
const item = `${tableRow}, li, article, [role=listitem], [role=article], [role=option], [role=treeitem]`;
const cardClass = /(^|[\s_-])(card|item|tile|entry|record)(\s|$)/i;
const interactive = "a, button, input, select, textarea, label, summary, [role=button], [role=menuitem], [onclick]";

/** The records of the latest search, each with the element that holds its key. */
const found = new Map<number, { record: HTMLElement; holder: HTMLElement; text: string }>();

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
    const texts = textsOf(record);
    const slot = texts.findIndex((el) => contains(el, holder) || contains(holder, el));
    const { column, headers } = headerOf(holder, record);
    const sameSlot = (other: HTMLElement): string => {
      const theirs = textsOf(other);
      return theirs.length === texts.length && theirs[slot] ? shown(theirs[slot]) : "";
    };
    found.set(found.size, { record, holder, text: shown(holder) });
    return {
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

function letters(words: string): string {
  return words
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
}

/** The smallest visible elements whose text has the key's letters. */
function holders(key: string): { holder: HTMLElement; sections: string[] }[] {
  const wanted = letters(key);
  const all: { holder: HTMLElement; sections: string[] }[] = [];
  const mentions = (node: Node): boolean => letters(node.textContent ?? "").includes(wanted);
  walk((el, sections) => {
    const field = el.matches("input[type=text], input:not([type])") && closest(el, tableRow) !== null;
    const own = children(el).some((child) => !isElement(child) && mentions(child));
    // A key may be spread over inline elements, as when a search marks a part of it.
    const spread = (): boolean =>
      el.childElementCount < 10 && mentions(el) && ![...el.children].some(mentions) && !el.matches(item);
    if (!(field || own || spread()) || el.matches("script, style, option, title")) return;
    const holder = wholeWord(el);
    if (letters(shown(holder)).includes(wanted) && isShown(holder) && all.length < 2000)
      all.push({ holder, sections: sections() });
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

function isShown(el: HTMLElement): boolean {
  for (let at: HTMLElement | null = el; at; at = parent(at)) if (concealed(at, getComputedStyle(at))) return false;
  return getComputedStyle(el).visibility === "visible";
}

/** The record that a key stands in: its table row, or the smallest block around it that has such a control. */
function recordOf(holder: HTMLElement, inside: Map<HTMLElement, unknown[]>): HTMLElement | null {
  let without: HTMLElement | null = null;
  for (let at: HTMLElement | null = holder; at && !at.matches("body, main, html"); at = parent(at)) {
    if (at.matches(tableRow)) return inside.has(at) ? at : (without ?? at);
    if (!inside.has(at)) {
      if (isRecordLike(at) || neighbours(at).some((other) => inside.has(other) && hasOwnText(other))) without = at;
      continue;
    }
    // The record is beside those that have the control, and lacks it.
    if (without && neighbours(without).some((other) => inside.has(other) && hasOwnText(other)) && isListed(without))
      return without;
    for (let whole: HTMLElement | null = at; whole && inside.get(whole)?.length === inside.get(at)?.length; ) {
      if (whole.matches("body, main, html")) break;
      if (whole.matches(item) || neighbours(whole).some((other) => inside.has(other))) return whole;
      whole = parent(whole);
    }
    return at;
  }
  return without;
}

function isRecordLike(el: HTMLElement): boolean {
  return el.matches(item) || cardClass.test(el.getAttribute("class") ?? "");
}

/** Whether el is one of a list's records rather than a part of one: it has several texts, or says what it is. */
function isListed(el: HTMLElement): boolean {
  return isRecordLike(el) || (firstClass(el) !== "" && !/^(row|col)\b/.test(firstClass(el)) && textsOf(el).length > 1);
}

/** A table's header is no record, although it may have a checkbox. */
function isHead(el: Element): boolean {
  return el.matches(tableRow) && el.querySelector("th, [role=columnheader]") !== null && isHeaderRow(el as HTMLElement);
}

function kind(el: HTMLElement): string {
  return `${el.localName}.${firstClass(el)}`;
}

function firstClass(el: Element): string {
  return [...el.classList].find((name) => !/\d|odd|even|active|selected/.test(name)) ?? "";
}

/** The nearest siblings that look like el. */
function neighbours(el: HTMLElement): HTMLElement[] {
  const alike: HTMLElement[] = [];
  for (const way of ["nextElementSibling", "previousElementSibling"] as const) {
    let other = el[way];
    for (let tries = 0; other && tries < 12; tries++, other = other[way]) {
      if (
        other.localName === el.localName &&
        !isHead(other) &&
        (el.matches(item) || firstClass(other) === firstClass(el))
      )
        alike.push(other as HTMLElement);
    }
  }
  return alike;
}

/** A grid with pinned columns draws each row as several elements of one index. */
function parts(record: HTMLElement): HTMLElement[] {
  const index = record.getAttribute("aria-rowindex");
  const grid = closest(record, "[role=grid], [role=treegrid], [role=table]");
  if (!grid || !/^\d+$/.test(index ?? "")) return [record];
  return [...grid.querySelectorAll<HTMLElement>(`[role=row][aria-rowindex="${index}"]`)];
}

function hasOwnText(el: HTMLElement): boolean {
  return line(el, { skip: (part) => part.matches(interactive) }) !== "" || el.querySelectorAll("a[href]").length > 1;
}

/** Whether a control belongs to a record of its own within this one, which does not have the key. */
function inOtherRecord(control: HTMLElement, record: HTMLElement, holder: HTMLElement): boolean {
  if (!contains(record, control)) return false;
  for (let at = parent(control); at && at !== record && !contains(at, holder); at = parent(at)) {
    if (isRecordLike(at) && line(at, { skip: (part) => part.matches(interactive) }) !== "") return true;
  }
  return false;
}

/** The elements of a record that have words of their own, other than its buttons. */
function textsOf(record: HTMLElement): HTMLElement[] {
  const texts: HTMLElement[] = [];
  const visit = (el: HTMLElement): void => {
    if (el.matches("button, [role=button], script, style") || concealed(el, getComputedStyle(el))) return;
    const nodes = children(el);
    if (nodes.some((node) => node.nodeType === Node.TEXT_NODE && node.nodeValue?.trim())) texts.push(el);
    if (texts.length < 200) nodes.filter(isElement).forEach(visit);
  };
  visit(record);
  return texts;
}

/** The tags down to a key and to its control, from the smallest block around both. */
function outline(holder: HTMLElement, control: HTMLElement): string {
  let around: HTMLElement | null = holder;
  while (around && !contains(around, control)) around = parent(around);
  return around ? `${path(around, holder)} | ${path(around, control)}` : "";
}

function path(from: HTMLElement, to: HTMLElement): string {
  const tags: string[] = [];
  for (let at: HTMLElement | null = to; at && at !== from; at = parent(at)) tags.unshift(at.localName);
  return tags.join(">");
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
    // A list that reuses its elements may show another record in this one by the time of the click.
    entry.still = () => contains(record, holder) && holder.isConnected && shown(holder) === text;
  }
  const record = chosen?.record ?? closest(entry.el, item) ?? entry.el;
  const neighbour = neighbours(record)[0];
  return { own: parts(record).flatMap(valuesOf), neighbour: neighbour ? valuesOf(neighbour) : null };
}

const telling = /^(data-|hx-(post|put|patch|delete|vals)|(id|href|action|formaction|onclick|row-id|value)$)/;

function valuesOf(record: HTMLElement): [string, string][] {
  const values: [string, string][] = [];
  for (const el of [record, ...record.querySelectorAll<HTMLElement>("*")].slice(0, 500)) {
    const name = el.getAttribute("name");
    if (name && (is(el, "input") || is(el, "select") || is(el, "button") || is(el, "textarea")))
      values.push([`field ${name}`, el.value]);
    for (const { name: attribute, value } of el.attributes) {
      if (telling.test(attribute) && value.length <= 500) values.push([attribute, value]);
    }
    if (el.matches("td, th, [role=cell], [role=gridcell]"))
      values.push([`column ${headerOf(el, record).column}`, line(el)]);
  }
  return values;
}
