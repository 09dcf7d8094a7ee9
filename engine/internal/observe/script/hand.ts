// What a person's pointer and keys are on.
import { listed, roleOf, splitBoxes } from "./controls";
import { closest, contains, descendants, focused, hitAt, is, lineage, toViewport, visible } from "./dom";
import { stateOf } from "./input";
import { floats } from "./layers";
import { editorOf, surface } from "./surface";
import { isShown, line, text } from "./text";
import type { Point } from "./ticket";

/** Elements are kept under names that the engine gives, past any listing. */
const kept = new Map<string, HTMLElement>();
let shownBefore: WeakSet<HTMLElement> | null = null;

const onShow = (el: HTMLElement): boolean => el.isConnected && visible(surface(el) ?? el) && isShown(surface(el) ?? el);
const isFrame = (el: HTMLElement): boolean => el.matches("iframe, frame");

/** Notes what is on show, to tell later what the pointer or the focus has brought up. */
export function noteShown(): void {
  shownBefore = new WeakSet(descendants(document).filter((el) => visible(el) && isShown(el)));
}

function elementAt(point: Point): HTMLElement | null {
  let hit = hitAt(document, point);
  while (hit && isFrame(hit)) {
    const inner = (hit as HTMLIFrameElement).contentDocument;
    if (!inner) break;
    const offset = toViewport(inner.documentElement, new DOMRect());
    hit = hitAt(inner, { x: point.x - offset.x, y: point.y - offset.y });
  }
  return hit;
}

/** The native list that a script has drawn el in the place of. */
function listBehind(el: HTMLElement): HTMLElement | undefined {
  const lists = [el.previousElementSibling, ...el.children].filter((at) => at && is(at, "select")) as HTMLElement[];
  return lists.find((list) => surface(list) === el);
}

function controlAt(hit: HTMLElement): HTMLElement {
  const around = lineage(hit);
  const own = around
    .map((at) => (is(at, "label") && at.control) || (roleOf(at) ? at : null))
    .find((el): el is HTMLElement => !!el);
  if (own && (is(own, "select") || own.matches("a[href], button, [type=checkbox], [type=radio]"))) return own;
  const near = around.slice(0, 8);
  const editor = near
    .flatMap((at) => [...at.querySelectorAll<HTMLElement>(":scope > textarea, :scope > * > textarea")])
    .find((field) => contains(editorOf(field) ?? field, hit));
  return near.slice(0, 5).map(listBehind).find(Boolean) ?? editor ?? own ?? hit;
}

/** The entry of an open list that hit is in. */
function optionAt(hit: HTMLElement): HTMLElement | null {
  const declared = closest(hit, "[role=option]");
  if (declared || !shownBefore || shownBefore.has(hit) || !lineage(hit).some(floats)) return declared;
  return closest(hit, "li, [data-value], [class*=item], [class*=option], [class*=suggestion]");
}

function radiosOf(el: HTMLInputElement): string[] {
  const all = [...(el.getRootNode() as Document).querySelectorAll<HTMLInputElement>("input[type=radio]")];
  return all
    .filter((other) => other.name === el.name && other.form === el.form && !other.disabled)
    .map((other) => (other.labels?.[0] ? line(other.labels[0]) : ""));
}

function factsOf(el: HTMLElement, hit: HTMLElement) {
  const input = is(el, "input") ? el : null;
  const attribute = (name: string): string => el.getAttribute(name) ?? "";
  const option = optionAt(hit);
  const state = roleOf(el) ? stateOf(el) : null;
  const secret = input?.type === "password" || /(current|new)-password/.test(attribute("autocomplete"));
  const [isList, isEditor] = [is(el, "select"), editorOf(el) !== null];
  return {
    role: roleOf(el),
    type: input?.type ?? "",
    called: ["name", "id", "autocomplete"].map(attribute).join(" "),
    text: el.childElementCount <= 20 && !el.matches("html, body") ? line(hit).slice(0, 300) : "",
    option: option ? line(option) : "",
    fresh: !!shownBefore && !shownBefore.has(surface(el) ?? el),
    floating: lineage(hit).some(floats),
    secret,
    editor: isEditor,
    multiline: is(el, "textarea") || el.isContentEditable || isEditor,
    readOnly: el.matches("[readonly], [aria-readonly=true]"),
    native: isList && surface(el) === el,
    listy: isList || el.matches("[role=combobox], [aria-autocomplete], [aria-haspopup=listbox]"),
    multiple: is(el, "select") && el.multiple,
    checked: state?.checked ?? false,
    disabled: state?.disabled ?? false,
    value: secret ? "" : isEditor || isList ? (state?.shown ?? "") : (state?.value ?? ""),
    options: is(el, "select")
      ? [...el.options].filter((o) => !o.matches(":disabled")).map((o) => o.label)
      : input?.type === "radio"
        ? radiosOf(input)
        : [],
    blank: is(el, "select") ? [...el.options].filter((o) => o.value === "").map((o) => o.label) : [],
    ...Object.fromEntries(["min", "max", "step", "pattern", "maxlength", "inputmode"].map((a) => [a, attribute(a)])),
  };
}

/** Keeps the control at a point, or with null the one that has the focus. "inner" is a frame of another origin. */
export function touch(name: string, point: Point | null): object | null {
  const hit = point ? elementAt(point) : focused();
  if (!hit || (!point && window.parent !== window && !document.hasFocus())) return null;
  if (isFrame(hit)) return { inner: true };
  const control = controlAt(hit);
  const el = splitBoxes(control)[0] ?? control;
  kept.set(name, el);
  kept.set(`${name} hit`, hit);
  return factsOf(el, hit);
}

/** The facts of a kept control as they are now. */
export function retouch(name: string): object | null {
  const el = kept.get(name);
  return el?.isConnected ? factsOf(el, el) : null;
}

export function keepAs(from: string, name: string): void {
  for (const part of ["", " hit"]) {
    const el = kept.get(from + part);
    if (el) kept.set(name + part, el);
  }
}

export function keptAlike(one: string, other: string): boolean {
  return kept.has(one) && kept.get(one) === kept.get(other);
}

/** Whether the very element that was hit is on show. */
export function keptShown(name: string): boolean {
  const el = kept.get(`${name} hit`);
  return !!el && onShow(el);
}

export function focusKept(name: string): void {
  kept.get(name)?.focus();
}

/** The ref under which the latest listing has a kept control, or else the nearest around it; or 0. */
export function keptRef(name: string): number {
  const refs = new Map([...listed].map(([ref, { el }]) => [el, ref]));
  const el = kept.get(name) ?? null;
  return lineage(el, el && roleOf(el) ? 1 : 3).flatMap((at) => refs.get(at) ?? [])[0] ?? 0;
}

/** The words that were hit, and the whole line that they are in. */
export function keptWords(name: string): { own: string; line: string } {
  const hit = kept.get(`${name} hit`);
  if (!hit) return { own: "", line: "" };
  const block = lineage(hit).find((at) => getComputedStyle(at).display !== "inline") ?? hit;
  return { own: text(hit).slice(0, 2000), line: text(block).slice(0, 2000) };
}

/** The headers and first rows of the table that was hit. */
export function keptTable(name: string): string[][] {
  const hit = kept.get(`${name} hit`);
  const table = hit && closest(hit, "table, [role=table], [role=grid], [role=treegrid]");
  const cells = "td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]";
  return (table ? descendants(table) : [])
    .filter((el) => el.matches("tr, [role=row]"))
    .slice(0, 3)
    .map((row) =>
      descendants(row)
        .filter((el) => el.matches(cells))
        .map((cell) => line(cell)),
    );
}
