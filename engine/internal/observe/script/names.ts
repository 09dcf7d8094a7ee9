import { is, isElement, parent, referenced } from "./dom";
import { iconName, line } from "./text";

const fields = "input:not([type=hidden]), select, textarea";

/** Names are what a control is called. Hints are weaker: a placeholder, a tooltip, text beside it. */
export function namesOf(el: HTMLElement, isField: boolean): { names: string[]; hints: string[] } {
  const names: string[] = [];
  const hints = ["placeholder", "aria-placeholder", "title"].map((name) => el.getAttribute(name) ?? "");
  for (const label of (el as HTMLInputElement).labels ?? []) {
    names.push(line(label, { skip: (part) => part.matches("a, button") }), line(label));
    hints.push(line(label, { hidden: true }));
  }
  if (is(el, "input") && ["submit", "button", "reset", "image"].includes(el.type)) {
    names.push(el.alt || el.value || { submit: "Submit", reset: "Reset" }[el.type] || "");
  } else if (!isField) {
    names.push(line(el));
  }
  names.push(line(referenced(el, "aria-labelledby"), { hidden: true }), el.getAttribute("aria-label") ?? "");
  if (!names.some(Boolean)) {
    if (isField) hints.unshift(textBeside(el));
    else names.push(line(el, { hidden: true }), ...[...el.querySelectorAll("img, svg")].map(iconName));
  }
  return { names: tidy(names), hints: tidy(hints) };
}

/** A control's text without its badge or "(3)". A bare number stays: "Invoice 12" is not "Invoice". */
export function uncounted(el: HTMLElement, names: string[]): string[] {
  if (!/\d/.test(names[0] ?? "")) return [];
  const isBadge = (part: HTMLElement): boolean =>
    part !== el && /^\s*\(?\d[\d.,]*[k+]?\)?\s*$/.test(part.textContent ?? "");
  return [line(el, { skip: isBadge }).replace(/ \(\d+\)$/, "")];
}

function tidy(names: string[]): string[] {
  return [...new Set(names.map((name) => name.trim().slice(0, 300)).filter(Boolean))];
}

/** The text before a field, or after a checkbox, that no other field can claim. */
function textBeside(el: HTMLElement): string {
  const after = el.matches("[type=checkbox], [type=radio]");
  const step = (node: Node): Node | null => (after ? node.nextSibling : node.previousSibling);
  let at: HTMLElement | null = el;
  for (let level = 0; at && level < 3; level++) {
    for (let node = step(at); node; node = step(node)) {
      if (isElement(node) && (node.matches(fields) || node.querySelector(fields))) return "";
      const words = line(node);
      if (words) return words.length <= 80 ? words : "";
    }
    at = parent(at);
    if (at?.querySelectorAll(fields).length !== 1) break;
  }
  return "";
}
