// What around a list speaks of more rows than it shows.
import { listed } from "./controls";
import { contains, lineage, visible } from "./dom";
import { type Shown, shown } from "./shown";
import { tableSelector } from "./tables";
import { line } from "./text";
import { isDisabled } from "./ticket";

/** Whether no other list is as near to el as this one. */
function isNear({ root, rows }: Shown, el: HTMLElement): boolean {
  if (contains(root, el)) return true;
  const common = lineage(el).find((at) => contains(at, root));
  const follows = (a: Node, b: Node): boolean =>
    (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING) !== 0;
  const others = [...(common?.querySelectorAll<HTMLElement>(tableSelector) ?? [])].filter(
    (other) =>
      !contains(other, root) &&
      !contains(root, other) &&
      visible(other) &&
      other.querySelector("td, [role=cell], [role=gridcell]") &&
      !other.matches(rows),
  );
  // A pager belongs to the list before it, unless a smaller block holds it with another.
  const around = lineage(el).slice(0, common ? lineage(el).indexOf(common) : 0);
  return (
    !!common &&
    !others.some((other) =>
      contains(other, el)
        ? false
        : around.some((at) => contains(at, other)) ||
          follows(root, other) === follows(other, el) ||
          (follows(el, root) && follows(other, el)),
    )
  );
}

/** Those of the listed controls that belong to the list. */
export function nearList(index: number, refs: number[]): number[] {
  const list = shown[index];
  return refs.filter((ref) => list && listed.has(ref) && isNear(list, listed.get(ref)?.el as HTMLElement));
}

const pagerName =
  /^((go to )?next( page| \d+( \w+)?| results| rows)?|older( \w+)?|(load|show|view|see) (\d+ )?(more|all)( \(?\d+\)?)?( \w+)?|weiter|nächste( seite)?|(mehr|alle) (laden|anzeigen)|suivant|siguiente|volgende|[›»>→])$/;
const pagination = "[class*=pagin i], [class*=paging i], [class*=pager i], [aria-label*=pagin i]";

function leadsOn(el: HTMLElement, pages: number): boolean {
  const said = [el.textContent, el.ariaLabel, el.title, (el as HTMLInputElement).value].map((words) =>
    String(words ?? "")
      .toLowerCase()
      .replace(/\s+/g, " ")
      .trim()
      .replace(/^(\p{L}.*?)[\s›»>→.…]*$/u, "$1"),
  );
  if (el.matches("[rel=next]") || said.some((words) => pagerName.test(words) || words === `page ${pages + 1}`))
    return true;
  const paged = /page|[?&]p=/i.test(el.getAttribute("href") ?? "") || el.closest(pagination) !== null;
  return said[0] === String(pages + 1) && paged && !el.closest("[aria-current=page], .active, .current");
}

/** A control or a text that speaks of rows beyond so many pages of the list, or "". With an index of -1, of any list. */
export function pagerOf(index: number, pages: number): string {
  const list = shown[index];
  const scope = (list?.root.getRootNode() as Document | undefined) ?? document;
  for (const el of scope.querySelectorAll<HTMLElement>("a, button, [role=button], input[type=submit]")) {
    if (!leadsOn(el, pages)) continue;
    const row = el.closest(list?.rows ?? "tr, [role=row]");
    // Each row may have a "Show more" or an arrow of its own.
    const inRow = row && (!list || contains(list.root, row)) && line(row) !== line(el) && !el.closest("tfoot");
    const elsewhere =
      el.closest("[class*=carousel], [class*=calendar], [class*=datepicker]") ||
      (list ? !isNear(list, el) : !el.closest(pagination));
    if (
      !inRow &&
      !elsewhere &&
      visible(el) &&
      !isDisabled(el) &&
      !el.matches("a:not([href], [onclick], [tabindex], [role])")
    )
      return line(el) || el.ariaLabel || el.title || "a link to the next page";
  }
  const place =
    list &&
    textsBeside(list)
      .map((words) => /\bpage (\d+) of (\d+)\b/i.exec(words))
      .find(Boolean);
  return place && Number(place[1]) < Number(place[2]) ? place[0] : "";
}

function textsBeside(list: Shown): string[] {
  return lineage(list.root, 5)
    .slice(1)
    .flatMap((at) => [...at.children] as HTMLElement[])
    .filter((part) => !contains(part, list.root) && (part.textContent ?? "").length <= 1000 && isNear(list, part))
    .map((part) => line(part));
}

/** The N of a text such as "1–25 of N" that belongs to the list, if the list has that many rows on show; else 0. */
export function statedTotal(index: number, count: number): number {
  const list = shown[index];
  const range = new RegExp(
    `(?:^|[^\\d.,])1 ?(?:[-–—]|to|bis|à) ?${count} (?:of|von|sur|de|van) (\\d+(?:[.,]\\d{3})*)(?![.,]?\\d|[k+])`,
    "i",
  );
  const total =
    list &&
    textsBeside(list)
      .map((words) => range.exec(words)?.[1])
      .find(Boolean);
  return total ? Number(total.replace(/\D/g, "")) : 0;
}
