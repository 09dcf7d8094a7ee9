// Checkboxes that are only drawn: they have no input and no role, and a class says whether they are checked.
import { classOf, lineage } from "./dom";

const boxClass = /(^|\s)(\S*[-_])?check-?box(\s|$)/i;
const real = "input, [role=checkbox], [role=switch], [aria-checked], label, button";

export function isDrawnBox(el: HTMLElement): boolean {
  if (!boxClass.test(classOf(el)) || el.hasAttribute("role") || el.textContent?.trim() || el.offsetWidth > 40)
    return false;
  return (
    !el.querySelector(real) &&
    !lineage(el, 3).some((at) => at.matches(real)) &&
    !el.parentElement?.querySelector("input")
  );
}

export function looksChecked(box: Element): boolean {
  return /(^|[\s_-])(checked|selected|on)(\s|$)/i.test(classOf(box).replace(/\S*\bnot[-_]\S*/gi, ""));
}

/** Whether some box of this kind looks checked, so that one which does not is known to be empty. */
export function isLegible(box: HTMLElement): boolean {
  const kind = [...box.classList].find((name) => boxClass.test(name)) ?? "";
  return [...(box.getRootNode() as Document).querySelectorAll(`.${CSS.escape(kind)}`)].some(looksChecked);
}
