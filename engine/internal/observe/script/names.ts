import { isDrawnBox } from "./boxes";
import { is, lineage, referenced } from "./dom";
import { iconNames } from "./icons";
import { textBeside, textNear, textOver, textsAround } from "./nearby";
import { iconName, isBadge, line } from "./text";
import { tipOf } from "./tips";

const tooltips = ["title", "data-tooltip", "data-tooltip-content", "data-original-title", "data-bs-original-title"];

/** What a control is called: its label or its text. Shown is what is drawn for it. */
export function namesOf(el: HTMLElement, shown: HTMLElement, isField: boolean): string[] {
  const names = labelsOf(el, shown).flatMap((label) => [
    line(label, { skip: (part) => part === shown || part.matches("a, button") }),
    line(label),
  ]);
  if (is(el, "input") && ["submit", "button", "reset", "image"].includes(el.type)) {
    names.push(el.alt || el.value || { submit: "Submit", reset: "Reset" }[el.type] || "");
  } else if (!isField) {
    names.push(line(el));
  }
  const parts = referenced(el, "aria-labelledby");
  // A custom list is often labelled by its label and by its own value.
  if (isField)
    names.push(
      line(
        parts.filter((part) => part !== el && !shown.contains(part)),
        { hidden: true },
      ),
    );
  names.push(parts.map((part) => line(part, { hidden: true })).join(" "), el.getAttribute("aria-label") ?? "");
  if (!isField && !names.some(Boolean))
    names.push(line(el, { hidden: true }), ...[...el.querySelectorAll("img, svg, [role=img]")].map(iconName));
  return tidy(names);
}

/** The labels of el, with those that the DOM does not count: of a block that is no field, or of the field that an editor hides. */
function labelsOf(el: HTMLElement, shown: HTMLElement): HTMLElement[] {
  const own = [...((el as HTMLInputElement).labels ?? [])];
  if (own.length > 0 || el.matches("a, button")) return own;
  const isEditor = shown !== el || el.isContentEditable;
  for (const at of lineage(el, isEditor ? 8 : 1)) {
    const root = at.getRootNode() as Document;
    const label = at.id && root.querySelector<HTMLElement>(`label[for="${CSS.escape(at.id)}"]`);
    if (label) return [label];
    const hidden = at.previousElementSibling;
    if (isEditor && hidden && is(hidden, "textarea") && !hidden.checkVisibility()) return [...hidden.labels];
  }
  return [];
}

/** Hints are weaker than names: a placeholder or a tooltip. Clues are weaker still: an icon's name, or a text nearby. */
export function hintsOf(
  el: HTMLElement,
  shown: HTMLElement,
  isField: boolean,
  names: string[],
): { hints: string[]; clues: string[] } {
  const named = names.length > 0;
  const attributes = ["placeholder", "aria-placeholder", "data-placeholder", ...tooltips];
  const hints = attributes.map((name) => el.getAttribute(name) ?? "");
  hints.push(...labelsOf(el, shown).map((label) => line(label, { hidden: true })));
  if (!isField && /\d/.test(names[0] ?? ""))
    hints.push(line(el, { skip: (part) => part !== el && isBadge(part) }).replace(names[0] ?? "", ""));
  const clues: string[] = [];
  if (isField) {
    const isBox =
      isDrawnBox(el) || el.matches("[type=checkbox], [type=radio], [role=checkbox], [role=radio], [role=switch]");
    if (!named) hints.unshift(textBeside(shown, isBox, isBox ? 3 : 7) || (isBox ? "" : textNear(shown)));
    else if (!isBox && labelsOf(el, shown).length === 0) clues.push(textBeside(shown, false));
    if (isBox && !hints[0] && !named) clues.push(textBeside(shown, false, 3));
    // A custom list shows its prompt or its value where a field has a placeholder.
    if (!is(el, "textarea") && !el.isContentEditable && !isBox) clues.push(line(shown));
    clues.push(textOver(el));
  } else if (!/[\p{L}\p{N}]/u.test(line(el))) {
    const titled = el.querySelector(tooltips.map((name) => `[${name}]`).join());
    hints.push(...tooltips.map((name) => titled?.getAttribute(name) ?? ""), tipOf(el) ?? "");
    clues.push(...iconNames(el), ...textsAround(el));
  } else if (el.matches("[aria-haspopup], [aria-expanded], [class*=select i], [class*=dropdown i]")) {
    clues.push(textBeside(el, false, 3));
  }
  // A list's button often says its label and then its value: "State: Active".
  if (el.matches("[role=combobox], [aria-haspopup], [aria-expanded]"))
    clues.push(...names.map((name) => /^([^:,]+)[:,] \S/.exec(name)?.[1] ?? ""));
  return { hints: tidy(hints), clues: tidy(clues) };
}

/** A control's text without its badge or "(3)". A bare number stays: "Invoice 12" is not "Invoice". */
export function uncounted(el: HTMLElement, names: string[]): string[] {
  if (!/\d/.test(names[0] ?? "")) return [];
  const isCount = (part: HTMLElement): boolean =>
    part !== el && /^\s*\(?\d[\d.,]*[k+]?\)?\s*$/.test(part.textContent ?? "");
  return [line(el, { skip: isCount }).replace(/ \(\d+\)$/, "")];
}

function tidy(names: string[]): string[] {
  return [...new Set(names.map((name) => name.trim().slice(0, 300)).filter(Boolean))];
}
