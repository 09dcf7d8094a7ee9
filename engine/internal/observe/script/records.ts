// What a record is, in tables, grids, lists and cards, and what it holds.
import { children, closest, contains, is, isElement, parent } from "./dom";
import { headerOf, isHeaderRow } from "./tables";
import { concealed, line } from "./text";

export const tableRow = "tr, [role=row]";
export const item = `${tableRow}, li, article, [role=listitem], [role=article], [role=option], [role=treeitem]`;
const cardClass = /(^|[\s_-])(card|item|tile|entry|record)(\s|$)/i;
const interactive = "a, button, input, select, textarea, label, summary, [role=button], [role=menuitem], [onclick]";

/** The record that a key stands in: its table row, or the smallest block around it that has such a control. */
export function recordOf(holder: HTMLElement, inside: Map<HTMLElement, unknown[]>): HTMLElement | null {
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

export function isRecordLike(el: HTMLElement): boolean {
  return el.matches(item) || cardClass.test(el.getAttribute("class") ?? "");
}

/** Whether el is one of a list's records rather than a part of one: it has several texts, or says what it is. */
function isListed(el: HTMLElement): boolean {
  return isRecordLike(el) || (firstClass(el) !== "" && !/^(row|col)\b/.test(firstClass(el)) && textsOf(el).length > 1);
}

/** A table's header is no record, although it may have a checkbox. */
export function isHead(el: Element): boolean {
  return el.matches(tableRow) && el.querySelector("th, [role=columnheader]") !== null && isHeaderRow(el as HTMLElement);
}

export function kind(el: HTMLElement): string {
  return `${el.localName}.${firstClass(el)}`;
}

function firstClass(el: Element): string {
  return [...el.classList].find((name) => !/\d|odd|even|active|selected/.test(name)) ?? "";
}

/** The nearest siblings that look like el. */
export function neighbours(el: HTMLElement): HTMLElement[] {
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
export function parts(record: HTMLElement): HTMLElement[] {
  const index = record.getAttribute("aria-rowindex");
  const grid = closest(record, "[role=grid], [role=treegrid], [role=table]");
  if (!grid || !/^\d+$/.test(index ?? "")) return [record];
  return [...grid.querySelectorAll<HTMLElement>(`[role=row][aria-rowindex="${index}"]`)];
}

function hasOwnText(el: HTMLElement): boolean {
  return line(el, { skip: (part) => part.matches(interactive) }) !== "" || el.querySelectorAll("a[href]").length > 1;
}

/** Whether a control belongs to a record of its own within this one, which does not have the key. */
export function inOtherRecord(control: HTMLElement, record: HTMLElement, holder: HTMLElement): boolean {
  if (!contains(record, control)) return false;
  for (let at = parent(control); at && at !== record && !contains(at, holder); at = parent(at)) {
    if (isRecordLike(at) && line(at, { skip: (part) => part.matches(interactive) }) !== "") return true;
  }
  return false;
}

/** The elements of a record that have words of their own, other than its buttons. */
export function textsOf(record: HTMLElement): HTMLElement[] {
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
export function outline(holder: HTMLElement, control: HTMLElement): string {
  let around: HTMLElement | null = holder;
  while (around && !contains(around, control)) around = parent(around);
  return around ? `${path(around, holder)} | ${path(around, control)}` : "";
}

function path(from: HTMLElement, to: HTMLElement): string {
  const tags: string[] = [];
  for (let at: HTMLElement | null = to; at && at !== from; at = parent(at)) tags.unshift(at.localName);
  return tags.join(">");
}

const telling = /^(data-|hx-(post|put|patch|delete|vals)|(id|href|action|formaction|onclick|row-id|value)$)/;

export function valuesOf(record: HTMLElement): [string, string][] {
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
