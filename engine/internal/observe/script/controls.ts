import { closest, focused, is, parent, visible } from "./dom";
import { namesOf, uncounted } from "./names";
import { walk } from "./walk";

export interface Control {
  ref: number;
  role: string;
  names: string[];
  hints: string[];
  uncounted: string[];
  sections: string[];
  field: string;
  id: string;
  testId: string;
  link: string;
  form: string;
  password: boolean;
  inDialog: boolean;
  /** Whether it belongs to the form that the flow last filled in. */
  inActiveForm: boolean;
  focused: boolean;
}

const ariaRoles = new Set(
  `button link tab menuitem menuitemcheckbox menuitemradio option treeitem checkbox radio switch combobox
  textbox searchbox spinbutton`.split(/\s+/),
);
const fieldRoles = new Set(["textbox", "select", "combobox"]);

/** The controls of the latest listing, by ref, each with what it was when listed. */
export const listed = new Map<number, { el: HTMLElement; identity: string; still?: () => boolean }>();
let nextRef = 1;
let activeForm: HTMLFormElement | null = null;

export function noteFilled(el: HTMLElement): void {
  activeForm = formOf(el);
}

export function formOf(el: HTMLElement): HTMLFormElement | null {
  return (el as HTMLInputElement).form ?? (closest(el, "form") as HTMLFormElement | null);
}

/** Lists what a person could act on, or, given a selector, the visible elements that match it. */
export function controls(css: string): Control[] {
  listed.clear();
  const found: Control[] = [];
  const active = focused();
  walk((el, sections) => {
    if (css && !el.matches(css)) return;
    const role = roleOf(el) || (css ? "element" : "");
    if (!role || !surface(el) || closest(el, "[inert]")) return;
    const { names, hints } = named(el, role);
    const form = formOf(el);
    const ref = nextRef++;
    listed.set(ref, { el, identity: identity(el, names) });
    found.push({
      ref,
      role,
      names,
      hints,
      uncounted: uncounted(el, names),
      sections: sections(),
      field: el.getAttribute("name") ?? "",
      id: el.getAttribute("id") ?? "",
      testId: ["data-testid", "data-test", "data-qa", "data-cy"].map((a) => el.getAttribute(a)).find(Boolean) ?? "",
      link: is(el, "a") && !/^(#?$|javascript:)/.test(el.getAttribute("href") ?? "") ? el.href : "",
      // A form's own properties can be shadowed by its fields' names.
      form: form?.getAttribute("action") ?? "",
      password: is(el, "input") && el.type === "password",
      inDialog: closest(el, "dialog[open], [role=dialog], [role=alertdialog]") !== null,
      inActiveForm: form !== null && form === activeForm,
      focused: el === active,
    });
  });
  return found;
}

function named(el: HTMLElement, role: string): { names: string[]; hints: string[] } {
  return namesOf(el, fieldRoles.has(role) || is(el, "input"));
}

function identity(el: HTMLElement, names: string[]): string {
  return JSON.stringify([names, el.getAttribute("name"), el.getAttribute("href"), el.getAttribute("type")]);
}

export function currentIdentity(el: HTMLElement): string {
  return identity(el, named(el, roleOf(el)).names);
}

export function roleOf(el: HTMLElement): string {
  if (is(el, "input")) {
    if (["submit", "button", "reset", "image"].includes(el.type)) return "button";
    if (el.type === "hidden") return "";
    return ["checkbox", "radio", "file"].includes(el.type) ? el.type : "textbox";
  }
  if (is(el, "select")) return "select";
  if (is(el, "textarea") || (el.isContentEditable && !parent(el)?.isContentEditable)) return "textbox";
  const role = el.getAttribute("role") ?? "";
  if (ariaRoles.has(role)) return role;
  if (is(el, "button") || is(el, "summary")) return "button";
  if (is(el, "a") && el.hasAttribute("href")) return "link";
  if (is(el, "label") && el.control) return "";
  return el.hasAttribute("onclick") || el.hasAttribute("ondblclick") || startsPointer(el) ? "clickable" : "";
}

function startsPointer(el: HTMLElement): boolean {
  const outer = parent(el);
  return getComputedStyle(el).cursor === "pointer" && !!outer && getComputedStyle(outer).cursor !== "pointer";
}

/** What a person would click to reach el: el itself, or the label that is drawn in place of a hidden checkbox or file field. */
export function surface(el: HTMLElement): HTMLElement | null {
  if (visible(el)) return el;
  if (!is(el, "input") || !["checkbox", "radio", "file"].includes(el.type)) return null;
  const drawn = [...(el.labels ?? [])].find(visible);
  if (drawn) return drawn;
  const outer = parent(el);
  if (el.type === "file") return outer && visible(outer) ? outer : null;
  return outer && visible(outer) && el.checkVisibility({ visibilityProperty: true }) ? el : null;
}
