import { currentIdentity, listed, noteFilled, roleOf, surface } from "./controls";
import { type Box, closest, contains, focused, frameOf, is, toViewport } from "./dom";
import { line, text } from "./text";

export interface Ticket {
  /** Why the control cannot take input now; empty if it can. */
  refusal: string;
  disabled: boolean;
  x: number;
  y: number;
  box: Box;
  origin: string;
  checked: boolean;
  value: string;
  /** Whether the field has no keyboard entry that is the same in every locale. */
  picker: boolean;
  options: { label: string; value: string; disabled: boolean }[];
}

let current: HTMLElement | null = null;
let still: (() => boolean) | undefined;
let disarm = (): void => {};
let missed = false;

/** Checks a listed control on the live page. A ref works once. */
export function ticket(ref: number, editing: boolean): Partial<Ticket> {
  const entry = listed.get(ref);
  listed.delete(ref);
  current = null;
  if (!entry?.el.isConnected) return { refusal: "it has left the page" };
  const { el } = entry;
  const target = surface(el);
  if (!target) return { refusal: "it is hidden" };
  if (currentIdentity(el) !== entry.identity) return { refusal: "it has changed" };
  if (entry.still?.() === false) return { refusal: "its row has changed" };
  if (el.matches(":disabled, .disabled, li.disabled > *") || closest(el, "[aria-disabled=true]"))
    return { refusal: "it is disabled", disabled: true };
  if (editing && el.matches("[readonly], [aria-readonly=true]")) return { refusal: "it is read-only" };

  still = entry.still;
  // A file is not given by a click, so its field need not be reachable by one.
  let spot = el.matches("[type=file]") ? { x: 0, y: 0 } : reach(el, target);
  if ("cover" in spot) {
    target.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    spot = reach(el, target);
  }
  if ("cover" in spot)
    return { refusal: spot.cover ? `it is covered by ${describe(spot.cover)}` : "it is out of view" };
  current = el;
  return {
    ...spot,
    box: toViewport(target, target.getBoundingClientRect()),
    origin: el.ownerDocument.defaultView?.origin ?? "",
    checked: isChecked(el),
    value: el.matches("[type=checkbox], [type=radio]") ? (el as HTMLInputElement).value : "",
    picker: is(el, "input") && ["date", "time", "datetime-local", "month", "week", "color", "range"].includes(el.type),
    options: is(el, "select")
      ? [...el.options].map((o) => ({ label: o.label, value: o.value, disabled: o.matches(":disabled") }))
      : [],
  };
}

/** Finds a point of the viewport at which a click would reach el, or else what is in the way. */
function reach(el: HTMLElement, target: HTMLElement): { x: number; y: number } | { cover: Element | null } {
  let cover: Element | null = null;
  for (const rect of target.getClientRects()) {
    for (const across of [0.5, 0.1, 0.9, 0.02]) {
      const local = { x: rect.x + rect.width * across, y: rect.y + rect.height / 2, width: 0, height: 0 };
      let hit = deepHit(target.ownerDocument, local);
      if (reaches(el, hit)) {
        const { x, y } = toViewport(target, local);
        let frame = frameOf(target);
        while (frame && frameOf(frame)) frame = frameOf(frame);
        hit = frame && deepHit(document, { x, y });
        if (hit === frame) return { x, y };
      }
      cover ??= hit;
    }
  }
  return { cover };
}

function deepHit(doc: Document, at: { x: number; y: number }): Element | null {
  let hit = doc.elementFromPoint(at.x, at.y);
  while (hit?.shadowRoot) {
    const inner = hit.shadowRoot.elementFromPoint(at.x, at.y);
    if (!inner || inner === hit) break;
    hit = inner;
  }
  return hit;
}

/** Whether input at hit goes to el, and not to another control nested in it or in its label. */
function reaches(el: HTMLElement, hit: Element | null): boolean {
  if (!hit) return false;
  // Slotted text is hit as its host.
  if (hit.shadowRoot?.contains(el) && el.querySelector("slot")) return true;
  const owner = [el, ...((el as HTMLInputElement).labels ?? [])].find((part) => contains(part, hit));
  if (!owner) {
    const label = closest(hit, "label") as HTMLLabelElement | null;
    return is(el, "input") && label !== null && !label.control && label === el.nextElementSibling;
  }
  const inner = closest(hit, "a[href], button");
  return !inner || contains(inner, owner) || line(inner) === line(owner);
}

function describe(el: Element): string {
  const words = line(el).slice(0, 60);
  return words ? `"${words}"` : `<${el.localName}>`;
}

function isChecked(el: HTMLElement): boolean {
  return is(el, "input") ? el.checked : el.getAttribute("aria-checked") === "true";
}

const pointerEvents = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick"];

/** Swallows the next click if the page has moved something else under it. */
export function guardClick(): void {
  disarm();
  const el = current;
  const view = el?.ownerDocument.defaultView;
  if (!el || !view) return;
  let decided = false;
  missed = false;
  const guard = (event: Event): void => {
    if (!event.isTrusted) return;
    if (!decided) missed = !reaches(el, event.composedPath()[0] as Element) || still?.() === false;
    decided = true;
    if (!missed) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of pointerEvents) view.addEventListener(type, guard, true);
  disarm = () => {
    for (const type of pointerEvents) view.removeEventListener(type, guard, true);
  };
}

export function clickMissed(): boolean {
  disarm();
  const result = missed;
  missed = false;
  return result;
}

/** Focuses the ticket's field with all of its text selected. */
export function beginTyping(): boolean {
  const el = current;
  if (!el || roleOf(el) !== "textbox") return false;
  noteFilled(el);
  el.focus();
  if (is(el, "input") || is(el, "textarea")) el.select();
  else el.ownerDocument.getSelection()?.selectAllChildren(el);
  return focused() === el;
}

/** Sets a picker's value, or chooses a list's option by its index. */
export function assign(value: string, index: number): void {
  const el = current;
  if (!el) return;
  noteFilled(el);
  el.focus();
  if (is(el, "select")) el.selectedIndex = index;
  else if (is(el, "input")) el.value = value;
  for (const type of ["input", "change"]) el.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

/** Gives the ticket's field a file, whose content is in base64. */
export function attach(name: string, type: string, content: string): boolean {
  const el = current;
  if (!el || !is(el, "input")) return false;
  noteFilled(el);
  const chosen = new DataTransfer();
  chosen.items.add(new File([Uint8Array.from(atob(content), (c) => c.charCodeAt(0))], name, { type }));
  el.files = chosen.files;
  const taken = el.files?.length === 1;
  for (const kind of ["input", "change"]) el.dispatchEvent(new Event(kind, { bubbles: true, composed: true }));
  return taken;
}

/** What the ticket's control holds now, or null if the page has replaced it. */
export function readBack(): { value: string; checked: boolean } | null {
  const el = current;
  if (!el?.isConnected) return null;
  noteFilled(el);
  const value = is(el, "input") || is(el, "textarea") || is(el, "select") ? el.value : text(el);
  return { value, checked: isChecked(el) };
}

export function ticketElement(): HTMLElement | null {
  return current?.isConnected ? current : null;
}
