// The options of a custom list, which may be drawn anywhere in the page once it is open.
import { enlist, roleOf } from "./controls";
import {
  classOf,
  closest,
  contains,
  descendants,
  focused,
  hasOwnWords,
  is,
  lineage,
  parent,
  referenced,
  visible,
} from "./dom";
import { floats } from "./layers";
import { scrollerOf } from "./scroll";
import { surface } from "./surface";
import { isBadge, isShown, line, text } from "./text";
import { isDisabled, ticketElement } from "./ticket";

export interface Offer {
  ref: number;
  label: string;
  /** Its title, where a note or a count stands with that. */
  lead: string;
  /** Whether that note is in the title's line, where it may be a part of the name. */
  inLine: boolean;
  value: string;
  disabled: boolean;
  /** Whether it is ticked in a list that takes several, so that a click would undo that. */
  ticked: boolean;
}

const optionRoles = "[role=option], [role^=menuitem], [role=treeitem]";
const inputs = "input:not([type=hidden], [type=checkbox], [type=radio]), select, textarea, [role=combobox]";

let opener: HTMLElement | null = null;
let widget: HTMLElement | null = null;
let before = new WeakSet<HTMLElement>();
let items: HTMLElement[] = [];
let option: HTMLElement | null = null;

/** Notes what the page shows before the ticket's control is opened. */
export function beforeOpening(): void {
  opener = ticketElement();
  const shown = opener && (surface(opener) ?? opener);
  const alone = (at: HTMLElement): boolean =>
    !at.matches("body, form, main, tr") &&
    at.offsetHeight <= (shown?.offsetHeight ?? 0) + 80 &&
    ![...at.querySelectorAll(inputs)].some((other) => other !== opener && !shown?.contains(other) && visible(other));
  const around = lineage(shown, 4);
  widget = around.findLast((_, level) => around.slice(1, level + 1).every(alone)) ?? shown;
  before = new WeakSet(descendants(document).filter((el) => visible(el) && isShown(el)));
  items = [];
}

/** The visible elements that belong to the open list: by its markup, or because they have come up over the page. */
export function opened(): HTMLElement[] {
  const from = opener;
  if (!from) return [];
  const owners = [from, focused() ?? from, closest(from, "[role=combobox]") ?? from];
  const lists = owners.flatMap((el) => [...referenced(el, "aria-controls"), ...referenced(el, "aria-owns")]);
  if (from.matches("[role=listbox]")) lists.push(from);
  const popup = (at: HTMLElement): boolean =>
    !contains(at, from) && (floats(at) || at.matches("[role=listbox], [role=menu]"));
  return descendants(document).filter((el) => {
    if (!visible(el)) return false;
    const around = lineage(el);
    if (lists.some((list) => around.includes(list))) return isShown(el);
    const own = !!widget && around.includes(widget);
    // A list that opened when its field took the focus was there before the click.
    const near = own ? !before.has(el) || el.matches(optionRoles) : !before.has(el) && around.some(popup);
    return near && isShown(el);
  });
}

function itemOf(el: HTMLElement, scope: Set<HTMLElement>): HTMLElement {
  const around = lineage(el, 6).filter((at) => scope.has(at));
  const isItem = (at: HTMLElement): boolean =>
    at.matches("li, a, label, [data-value]") || /(^|[\s_-])(item|option|suggestion)($|\s)/i.test(classOf(at));
  const block = around.find((at) => getComputedStyle(at).display !== "inline" && !at.matches("b, mark, strong, em"));
  return around.find((at) => at.matches(optionRoles)) ?? around.find(isItem) ?? block ?? el;
}

/** An option's label without what stands apart from it: under it, in other type, or as a count. */
function leadOf(item: HTMLElement): { lead: string; inLine: boolean } {
  const stressed = (el: HTMLElement): boolean => el.matches("b, mark, strong, em, [class*=highlight], [class*=match]");
  const [start, ...rest] = [item, ...descendants(item)].filter((el) => hasOwnWords(el) && isShown(el));
  const first = lineage(start ?? null).find((el) => !stressed(el) || el === item);
  if (!start || !first) return { lead: "", inLine: false };
  const type = (el: HTMLElement): string => `${getComputedStyle(el).fontSize} ${getComputedStyle(el).color}`;
  const below = (el: HTMLElement): boolean =>
    el.getBoundingClientRect().top >= start.getBoundingClientRect().top + parseFloat(getComputedStyle(start).fontSize);
  const beside = (el: HTMLElement): boolean =>
    !stressed(el) &&
    !/^[-–—/|,]/.test(line(el)) &&
    (type(el) !== type(first) || /^\(\d+\)$/.test(line(el)) || isBadge(el));
  const notes = rest.filter((el) => !contains(el, start) && (below(el) || beside(el)));
  return {
    lead: line(item, { skip: (el) => notes.includes(el) }),
    inLine: notes.some((el) => !below(el) && !isBadge(el)),
  };
}

function isMarked(item: HTMLElement): boolean {
  const ticked = "[aria-checked=true], :checked";
  return item.matches(ticked) || item.querySelector(ticked) !== null || /(^|[\s-])checked(\s|$)/.test(classOf(item));
}

function isSelected(item: HTMLElement): boolean {
  return isMarked(item) || item.matches("[aria-selected=true]") || /selected/.test(classOf(item));
}

export function offers(): Offer[] {
  const scope = new Set(opened());
  items = [...new Set([...scope].filter(hasOwnWords).map((el) => itemOf(el, scope)))];
  // A note within an option is not another option. A tree's branch holds its own.
  const all = new Set(items);
  items = items.filter(
    (item) => item.matches(`${optionRoles}, li, a`) || !lineage(parent(item), 4).some((at) => all.has(at)),
  );
  return items.map((item) => ({
    ref: enlist(item),
    label: line(item),
    ...leadOf(item),
    value: ["data-value", "value", "data-id", "data-key"].map((a) => item.getAttribute(a)).find(Boolean) ?? "",
    disabled: isDisabled(item) || /disabled/.test(classOf(item)),
    ticked: isMarked(item) || (isSelected(item) && closest(item, "[aria-multiselectable=true]") !== null),
  }));
}

/** The field that narrows the open list, as a ref, or 0. */
export function searchField(): number {
  const takesText = (el: HTMLElement | null): el is HTMLElement =>
    !!el && roleOf(el) === "textbox" && !el.matches("[readonly]") && surface(el) !== null;
  const active = focused();
  const own = [...opened(), ...(widget ? descendants(widget) : []), opener].filter(takesText);
  const field = own.find((el) => el === active) ?? own[0];
  return field ? enlist(field) : 0;
}

/** Shows the list's next options, and reports whether there were any. */
export function scrollOffers(): boolean {
  const last = items.at(-1);
  const scroller = last && scrollerOf(last);
  if (!scroller || (opener && contains(scroller, opener) && scroller !== opener)) return false;
  const top = scroller.scrollTop;
  scroller.scrollBy({ top: scroller.clientHeight * 0.9, behavior: "instant" });
  return scroller.scrollTop !== top;
}

/** What the list's control shows after the ticket's option was clicked. It is null if the page has replaced it. */
export function afterChoice(): { shown: string[]; open: boolean; marked: boolean } | null {
  if (!widget?.isConnected || !visible(widget)) return null;
  if (ticketElement() !== opener) option = ticketElement();
  const stillShown = items.filter((item) => item.isConnected && visible(item) && isShown(item));
  const open = !!option && stillShown.includes(option) && !opener?.matches("[role=listbox]");
  const fields = [widget, ...descendants(widget)].flatMap((el) => (is(el, "input") && !open ? [el.value] : []));
  return {
    shown: [text(widget, { skip: (el) => stillShown.includes(el) }), ...fields],
    open,
    marked: !!option && stillShown.includes(option) && isSelected(option),
  };
}

export function relistOpener(): number {
  return opener ? enlist(opener) : 0;
}
