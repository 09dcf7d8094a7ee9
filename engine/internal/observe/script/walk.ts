import { children, is, isElement, referenced } from "./dom";
import { line } from "./text";

interface Section {
  name: string;
  /** A heading's level; 0 for a named container. */
  level: number;
}

export const headings = "h1, h2, h3, h4, h5, h6, [role=heading]";

/** Visits each rendered element in order, with the names of the sections around it, innermost first. */
export function walk(visit: (el: HTMLElement, sections: () => string[]) => void): void {
  const descend = (el: HTMLElement, outer: Section[]): void => {
    // A field that is not rendered may still be drawn by its label, or by a widget beside it.
    if (getComputedStyle(el).display === "none" && !el.matches("[type=checkbox], [type=radio], [type=file], select"))
      return;
    const title = containerName(el);
    const around = title ? [{ name: title, level: 0 }, ...outer] : outer;
    visit(el, () => (is(el, "table") || el.matches("[role=grid], [role=table]") ? around : outer).map((s) => s.name));
    let current = around;
    for (const child of children(el)) {
      if (!isElement(child)) continue;
      descend(child, current);
      const heading = headingOf(child);
      // A heading ends the sections that headings of its own rank or lower began.
      if (heading) current = [heading, ...current.filter((s) => s.level < heading.level)];
    }
  };
  descend(document.documentElement, []);
}

function containerName(el: HTMLElement): string {
  if (el.childElementCount === 0 || el.matches("a, button, select, svg")) return "";
  if (is(el, "fieldset") || is(el, "table") || is(el, "details") || is(el, "figure")) {
    const title = el.querySelector(":scope > :is(legend, caption, summary, figcaption)");
    if (title) return line(title);
  }
  if (el.hasAttribute("aria-labelledby")) return line(referenced(el, "aria-labelledby"));
  return el.getAttribute("aria-label") ?? "";
}

/** The heading that el is, or that it is only a wrapper of. */
function headingOf(el: HTMLElement): Section | null {
  const heading = el.matches(headings) ? el : el.querySelector<HTMLElement>(headings);
  if (!heading?.checkVisibility()) return null;
  // Buttons and counts beside a title are not part of it.
  const name = line(heading, { skip: (part) => part.matches("button, [role=button], .button, .btn") });
  if (heading !== el) {
    if (el.matches("section, article, aside, nav, main, form, fieldset, dialog, table, li")) return null;
    const isHeader = is(el, "header") || /head|title/i.test(el.getAttribute("class") ?? "");
    const rest = (el.textContent ?? "").replace(/\s+/g, " ").trim().length - name.length;
    if (!isHeader && rest > 0) return null;
  }
  const level = Number(heading.getAttribute("aria-level") ?? heading.localName.slice(1)) || 2;
  return name ? { name, level } : null;
}
