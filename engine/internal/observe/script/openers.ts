// Controls that show and hide a part of the page: of menus, tabs and sections.
import { listed } from "./controls";
import { descendants, hasOwnWords, is, lineage, referenced, visible } from "./dom";
import { isShown, line } from "./text";

export interface Opener {
  ref: number;
  /** Whether the markup says that it opens something. */
  declared: boolean;
  /** The texts and the controls' names, ids and links in what it hides, as far as the page has those yet. */
  hides: string[];
}

/** Whether el says that what it opens is "open" or "shut", or else "". */
export function disclosure(el: HTMLElement): string {
  if (is(el, "summary")) return (el.parentElement as HTMLDetailsElement).open ? "open" : "shut";
  const state = el.getAttribute(el.matches("[role=tab]") ? "aria-selected" : "aria-expanded");
  if (state) return state === "true" ? "open" : "shut";
  return el.matches("[aria-haspopup]:not([aria-haspopup=false], [aria-haspopup=dialog])") ? "shut" : "";
}

/** Those of the listed controls that keep something out of sight. */
export function openers(): Opener[] {
  return [...listed].flatMap(([ref, { el }]) => {
    if (el.matches("input, select, textarea, [role=combobox]") || disclosure(el) === "open") return [];
    const [declared, region] = [disclosure(el) === "shut", regionOf(el)];
    // A form's button that says nothing else sends it.
    if (!declared && (!region || (is(el, "button") && el.type === "submit" && el.form))) return [];
    return { ref, declared, hides: region ? contents(region) : [] };
  });
}

function regionOf(el: HTMLElement): HTMLElement | undefined {
  if (is(el, "summary")) return el.parentElement ?? undefined;
  const hidden = (part: Element | null): part is HTMLElement =>
    !!part && !part.matches("script, style, input") && !(hasBox(part) && isShown(part as HTMLElement));
  const pointers = ["href", "data-target", "data-bs-target"].map((name) => el.getAttribute(name) ?? "");
  const named = [
    ...referenced(el, "aria-controls"),
    ...referenced(el, "popovertarget"),
    ...pointers.map((to) => (/^#[\w-]+$/.test(to) ? el.ownerDocument.getElementById(to.slice(1)) : null)),
  ];
  // The block after it is its own only if it stands alone, or in a heading.
  const alone = lineage(el, 3).filter((at) => at.textContent?.trim() === el.textContent?.trim());
  const following = alone
    .map((at) => at.nextElementSibling)
    .filter((at) => !at?.matches("dialog, [role=dialog], .modal"));
  return [...named, ...following].find(hidden);
}

/** A wrapper with `display: contents` has no box of its own, and hides nothing. */
function hasBox(el: Element): boolean {
  return visible(el) || (getComputedStyle(el).display === "contents" && [...el.children].some(hasBox));
}

function contents(region: HTMLElement): string[] {
  const attributes = ["name", "id", "data-testid", "aria-label", "placeholder", "title", "href"];
  const all = [...region.querySelectorAll<HTMLElement>("*"), region]
    .slice(0, 2000)
    .filter((el) => !el.matches("script, style, option, textarea *") && !(is(el, "summary") && visible(el)))
    .flatMap((el) => [
      hasOwnWords(el) && !is(el, "textarea") ? (el.textContent ?? "") : "",
      ...attributes.map((name) => el.getAttribute(name) ?? ""),
    ]);
  return short(all);
}

/** The short texts on show, any of which may be a label, a header or a heading. */
export function phrases(): string[] {
  const holders = descendants(document).filter(
    (el) => hasOwnWords(el) && !el.matches("script, style, option, textarea"),
  );
  const seen = new Set<string>();
  const all = holders.flatMap((el) => {
    const words = el.textContent ?? "";
    if (
      words.length > 400 ||
      el.closest("details:not([open]) > :not(summary)") ||
      !/\p{L}/u.test(words) ||
      seen.has(words) ||
      seen.size > 3000 ||
      !isShown(el)
    )
      return [];
    seen.add(words);
    const own = [...el.childNodes].map((node) => (node.nodeType === Node.TEXT_NODE ? (node.nodeValue ?? "") : ""));
    return [line(el), ...own].map((part) => part.split(/:(\s|$)/)[0] ?? "");
  });
  return short(all);
}

function short(texts: string[]): string[] {
  return [...new Set(texts.map((text) => text.replace(/\s+/g, " ").trim()))].filter(
    (text) => text && text.length <= 80,
  );
}
