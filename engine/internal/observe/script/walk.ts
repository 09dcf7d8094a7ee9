import { children, classOf, hasOwnWords, is, isElement, referenced } from "./dom";
import { isBadge, line } from "./text";

interface Section {
  /** Its name, and that without its badge. */
  names: string[];
  /** A heading's level; 0 for a named container. */
  level: number;
}

export const headings = "h1, h2, h3, h4, h5, h6, [role=heading]";

/** What a visit returns to leave out all that the element holds. */
export const skipInside = Symbol();

/** Visits each rendered element in order, with the names of the sections around it, innermost first. */
export function walk(
  visit: (el: HTMLElement, sections: () => string[]) => unknown,
  root = document.documentElement,
): void {
  const descend = (el: HTMLElement, outer: Section[]): void => {
    // A field that is not rendered may still be drawn by its label, or by a widget beside it.
    if (getComputedStyle(el).display === "none" && !el.matches("[type=checkbox], [type=radio], [type=file], select"))
      return;
    const title = containerName(el);
    const around = title ? [{ names: [title], level: 0 }, ...outer] : outer;
    const next = visit(el, () =>
      (is(el, "table") || el.matches("[role=grid], [role=table]") ? around : outer).flatMap((s) => s.names),
    );
    if (next === skipInside) return;
    let current = around;
    for (const child of children(el)) {
      if (!isElement(child)) continue;
      descend(child, current);
      const heading = headingOf(child);
      // A heading ends the sections that headings of its own rank or lower began.
      if (heading) current = [heading, ...current.filter((s) => s.level < heading.level)];
    }
  };
  descend(root, []);
}

function containerName(el: HTMLElement): string {
  if (el.childElementCount === 0 || el.matches("a, button, select, svg")) return "";
  if (is(el, "fieldset") || is(el, "table") || is(el, "details") || is(el, "figure")) {
    const title = el.querySelector(":scope > :is(legend, caption, summary, figcaption)");
    if (title) return line(title);
  }
  const caption = el.matches("[role=table], [role=grid]") && el.querySelector(":scope > [role=caption]");
  if (caption) return line(caption);
  if (el.hasAttribute("aria-labelledby")) return line(referenced(el, "aria-labelledby"));
  return el.getAttribute("aria-label") ?? panelTitle(el);
}

const isAction = (part: HTMLElement): boolean => part.matches("button, [role=button], .button, .btn");

const isLinkOrAction = (part: HTMLElement): boolean => isAction(part) || part.matches("a[href]");

/** The words of a panel's title bar, where that is bold and is no heading. */
function panelTitle(el: HTMLElement): string {
  const bar = el.firstElementChild as HTMLElement | null;
  if (!bar?.nextElementSibling || !/(header|heading|title)(\s|$)/i.test(classOf(bar))) return "";
  if (
    (bar.textContent ?? "").length > 200 ||
    bar.matches(`${headings}, a, label, th, td, tr`) ||
    bar.querySelector(`${headings}, a[href]`)
  )
    return "";
  const title = line(bar, { skip: isAction });
  const bold = (part: HTMLElement): boolean => Number(getComputedStyle(part).fontWeight) >= 600;
  return title.length <= 60 && line(bar, { skip: (part) => isAction(part) || bold(part) }) === "" ? title : "";
}

/** The heading that el is, or that it is only a wrapper of. */
function headingOf(el: HTMLElement): Section | null {
  const heading = el.matches(headings) ? el : el.querySelector<HTMLElement>(headings);
  if (!heading?.checkVisibility()) return null;
  // Buttons and counts beside a title are not part of it.
  const name = line(heading, { skip: isAction });
  if (heading !== el) {
    if (el.matches("section, article, aside, nav, main, form, fieldset, dialog, table, li")) return null;
    const isHeader = is(el, "header") || /head|title/i.test(el.getAttribute("class") ?? "");
    const rest = (el.textContent ?? "").replace(/\s+/g, " ").trim().length - name.length;
    if (!isHeader && rest > 0 && (rest > 100 || line(el, { skip: isAction }) !== name)) return null;
  }
  const level = Number(heading.getAttribute("aria-level") ?? heading.localName.slice(1)) || 2;
  const bare = /\d/.test(name)
    ? line(heading, { skip: (part) => isAction(part) || (part !== heading && isBadge(part)) })
    : name;
  // A link beside a title's own words is an action too, although nothing but its look may say so.
  const own = hasOwnWords(heading) && heading.querySelector("a[href]") && line(heading, { skip: isLinkOrAction });
  const leads = own && name.startsWith(own) && heading.querySelector("a[href]")?.parentElement !== heading;
  return name ? { names: [...new Set([name, bare || name, leads ? own : name])], level } : null;
}
