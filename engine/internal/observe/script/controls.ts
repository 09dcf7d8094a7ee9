import { isDrawnBox } from "./boxes";
import { closest, contains, focused, hasOwnWords, is, lineage, parent, visible } from "./dom";
import { iconNames } from "./icons";
import { dialogOf, isOpenModal, modalOver } from "./layers";
import { hintsOf, namesOf, uncounted } from "./names";
import { groupName } from "./nearby";
import { disclosure } from "./openers";
import { editorOf, surface } from "./surface";
import { isShown, letters, line, text } from "./text";
import { iconDigest, tipOf } from "./tips";
import { walk } from "./walk";

export interface Control {
  ref: number;
  role: string;
  names: string[];
  hints: string[];
  clues: string[];
  uncounted: string[];
  /** A digest of its icon, if only a tooltip that a script draws could name it, and whether the pointer has looked for that. */
  icon: string;
  hovered: boolean;
  sections: string[];
  /** The listed controls that it lies within. */
  around: number[];
  field: string;
  id: string;
  testId: string;
  link: string;
  form: string;
  /** The address that it asks for, if it is no link and says so. */
  action: string;
  /** An input's or a button's type, and what a box or a named button sends. */
  type: string;
  value: string;
  /** The same for the controls of one form, dialog or bar, and 0 for the rest. */
  group: number;
  /** It is "open" or "shut" if it says that it opens something. */
  disclosure: string;
  password: boolean;
  inDialog: boolean;
  behindModal: boolean;
  /** Whether it belongs to the form that the flow last filled in. */
  inActiveForm: boolean;
  focused: boolean;
}

const ariaRoles = new Set(
  `button link tab menuitem menuitemcheckbox menuitemradio option treeitem checkbox radio switch combobox
  textbox searchbox spinbutton slider listbox`.split(/\s+/),
);
const groupers = "dialog, nav, header, [role=dialog], [role=form], [role=toolbar], [role=menu], [role=tablist]";
const fieldRoles = new Set(["textbox", "select", "combobox", "listbox", "slider"]);

/** The controls of the latest listing, by ref, each with what it was when listed. */
export const listed = new Map<number, { el: HTMLElement; identity: string; still?: () => boolean }>();
let nextRef = 1;
let activeForm: HTMLFormElement | null = null;

/** Keeps the refs of one frame apart from those of the others. */
export function startRefsAt(first: number): void {
  nextRef = first;
}

export function noteFilled(el: HTMLElement): void {
  activeForm = formOf(el);
}

export const isActiveForm = (form: HTMLFormElement | null): boolean => form !== null && form === activeForm;

export function formOf(el: HTMLElement): HTMLFormElement | null {
  return (el as HTMLInputElement).form ?? (closest(el, "form") as HTMLFormElement | null);
}

/** Makes el something that a ticket can be had for. */
export function enlist(el: HTMLElement): number {
  listed.set(nextRef, { el, identity: identity(el) });
  return nextRef++;
}

/** Lists what a person could act on, or, given a selector, the visible elements that match it. */
export function controls(css: string): Control[] {
  listed.clear();
  if (css) return list((el) => (el.matches(css) ? roleOf(el) || "element" : ""));
  return list((el) => (splitBoxes(el).indexOf(el as HTMLInputElement) > 0 ? "" : roleOf(el)));
}

/** Whether the container that a selector starts with is there, and holds no more than one line, which is no item. */
export function emptied(css: string): boolean {
  const outer = /^([^,]*[^\s>,])(\s*>\s*|\s+)[^\s>,\])]+$/.exec(css.trim())?.[1];
  const holders = outer ? [...document.querySelectorAll<HTMLElement>(outer)] : [];
  return (
    holders.length > 0 &&
    holders.every((el) => !text(el).includes("\n") && !el.querySelector("li, tr, a, button, input"))
  );
}

/** Adds to the listing what has no role and may be called name. A script can make anything take a click. */
export function texts(name: string): Control[] {
  const wanted = letters(name) || name;
  const says = (words: string | null): boolean => !!words && (letters(words) || words.trim()) === wanted;
  const holders = new Set<HTMLElement>();
  walk((el) => {
    const drawn = el.childElementCount === 0 || el.localName === "svg";
    if (["aria-label", "title", "alt"].some((a) => says(el.getAttribute(a))) || (drawn && iconNames(el).some(says)))
      holders.add(el);
    if (!hasOwnWords(el) || el.childElementCount > 20) return;
    const holder = lineage(el, 3).find((at) => at.childElementCount <= 20 && says(at.textContent));
    // A word that is stressed within a longer text is not a text of its own.
    const outer = holder && getComputedStyle(holder).display === "inline" ? parent(holder) : null;
    if (holder && !(outer && hasOwnWords(outer) && holder.matches("b, strong, em, mark"))) holders.add(holder);
  });
  return list((el) => (holders.has(el) && !roleOf(el) && isShown(el) ? "text" : ""));
}

function list(kindOf: (el: HTMLElement) => string): Control[] {
  const found: { el: HTMLElement; shown: HTMLElement; role: string; sections: string[] }[] = [];
  const modals: HTMLElement[] = [];
  walk((el, sections) => {
    if (isOpenModal(el)) modals.push(el);
    const role = kindOf(el);
    const shown = role && surface(el);
    if (shown) found.push({ el, shown, role, sections: sections() });
  });
  const active = focused();
  const refs = new Map<HTMLElement, number>();
  const groups = new Map<HTMLElement, number>();
  return found.flatMap(({ el, shown, role, sections }) => {
    const behindModal = modalOver(shown, modals) !== undefined;
    if (!behindModal && closest(el, "[inert]")) return [];
    const names = namesOf(el, shown, isField(el, role));
    const { hints, clues } = hintsOf(el, shown, isField(el, role), names);
    const around = lineage(el).flatMap((at) => refs.get(at) ?? []);
    const [form, ref] = [formOf(el), nextRef++];
    const group = is(el, "input") && el.type === "radio" && el.name ? groupName(el) : "";
    const holder = form ?? closest(el, groupers);
    if (holder && !groups.has(holder)) groups.set(holder, ref);
    listed.set(ref, { el, identity: identity(el, role === roleOf(el) ? names : undefined) });
    if (!el.matches("[type=checkbox], [type=radio], [type=file]")) refs.set(shown, ref);
    return {
      ref,
      role,
      names: role === "text" ? [...names, el.getAttribute("alt") ?? ""].filter(Boolean) : names,
      hints,
      clues: role === "text" ? iconNames(el) : clues,
      uncounted: uncounted(el, names),
      icon:
        /^(button|link|clickable)$/.test(role) && names.length === 0 && hints.every((hint) => hint === tipOf(el))
          ? iconDigest(el)
          : "",
      hovered: tipOf(el) !== undefined,
      sections: group && !sections.includes(group) ? [group, ...sections] : sections,
      around,
      field: el.getAttribute("name") ?? "",
      id: el.getAttribute("id") ?? "",
      testId: ["data-testid", "data-test", "data-qa", "data-cy"].map((a) => el.getAttribute(a)).find(Boolean) ?? "",
      link: is(el, "a") && !/^(#?$|javascript:)/.test(el.getAttribute("href") ?? "") ? String(el.href) : "",
      // A form's own properties can be shadowed by its fields' names.
      form: form?.getAttribute("action") ?? "",
      action: actionOf(el, form),
      type: is(el, "input") || (is(el, "button") && form) ? el.type : is(el, "textarea") ? "textarea" : "",
      value: el.matches("[type=checkbox], [type=radio], button[name]") ? (el.getAttribute("value") ?? "") : "",
      group: (holder && groups.get(holder)) ?? 0,
      disclosure: disclosure(el),
      password: is(el, "input") && el.type === "password",
      inDialog: dialogOf(el) !== null,
      behindModal,
      inActiveForm: isActiveForm(form),
      focused: el === active,
    };
  });
}

const addressed = ["formaction", "data-url", "data-href", "data-action", "hx-get", "hx-post", "hx-put", "hx-delete"];

/** A button that is all there is to a form stands for the form's hidden fields. */
function actionOf(el: HTMLElement, form: HTMLFormElement | null): string {
  const own = addressed.map((name) => el.getAttribute(name)).find(Boolean);
  if (own || !form || form.childElementCount > 12) return own ?? "";
  const fields = [...form.querySelectorAll<HTMLInputElement>("input, select, textarea, button, a, [role]")];
  const others = fields.filter((field) => !field.contains(el) && !el.contains(field));
  if (others.some((field) => field.type !== "hidden")) return "";
  return `${form.getAttribute("action") ?? ""}?${new URLSearchParams(others.map((field) => [field.name, field.value]))}`;
}

function isField(el: HTMLElement, role: string): boolean {
  if (is(el, "input")) return role !== "button";
  return fieldRoles.has(role) || (/^(checkbox|radio|switch)$/.test(role) && line(el) === "");
}

/** What must not change between the listing of a control and its input. */
export function identity(el: HTMLElement, names = namesOf(el, surface(el) ?? el, isField(el, roleOf(el)))): string {
  return JSON.stringify([names, el.getAttribute("name"), el.getAttribute("href"), el.getAttribute("type")]);
}

export function roleOf(el: HTMLElement): string {
  if (is(el, "input")) {
    if (["submit", "button", "reset", "image"].includes(el.type)) return "button";
    if (el.type === "hidden") return "";
    if (el.type === "range") return "slider";
    return ["checkbox", "radio", "file"].includes(el.type) ? el.type : "textbox";
  }
  if (is(el, "select")) return "select";
  const editable = el.isContentEditable && !(el.parentElement?.isContentEditable && !is(el, "body")) && !is(el, "html");
  if (is(el, "textarea") || editable || editorOf(el)) return "textbox";
  const role = el.getAttribute("role") ?? "";
  if (ariaRoles.has(role)) return role;
  if (is(el, "button") || is(el, "summary")) return "button";
  if (is(el, "a") && el.hasAttribute("href")) return "link";
  if (is(el, "label") && el.control) return "";
  if (is(el, "canvas")) return "canvas";
  if (isDrawnBox(el)) return "checkbox";
  return el.matches("[onclick], [ondblclick], [draggable=true]") || startsPointer(el) ? "clickable" : "";
}

function startsPointer(el: HTMLElement): boolean {
  const outer = parent(el);
  return getComputedStyle(el).cursor === "pointer" && !!outer && getComputedStyle(outer).cursor !== "pointer";
}

/** The boxes of one character each that el is one of, which together are one field. */
export function splitBoxes(el: HTMLElement): HTMLInputElement[] {
  const box = "input[maxlength='1']";
  if (!el.matches(box)) return [];
  const group = lineage(parent(el), 3).find((at) => at.querySelectorAll(box).length >= 4);
  const boxes = [...(group?.querySelectorAll<HTMLInputElement>(box) ?? [])].filter(visible);
  return group && contains(group, el) && boxes.length <= 12 ? boxes : [];
}
