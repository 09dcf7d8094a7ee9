// Labels that only their place ties to a control.
import { closest, descendants, hasOwnWords, isElement, lineage, parent, toViewport, visible } from "./dom";
import { headerOf } from "./tables";
import { line } from "./text";

const fields = "input:not([type=hidden]), select, textarea, [role=combobox], [role=slider], [contenteditable=true]";
const buttons = "button, [role=button], [role=toolbar]";

function within(el: HTMLElement, selector: string): HTMLElement[] {
  return [el, ...el.querySelectorAll<HTMLElement>(selector)].filter((part) => part.matches(selector) && visible(part));
}

function boxOf(node: Node): { left: number; right: number; top: number; bottom: number } {
  const range = node.ownerDocument?.createRange();
  // A label's block may be far wider than its words.
  if (isElement(node) && hasOwnWords(node) && !node.matches(fields)) range?.selectNodeContents(node);
  else range?.selectNode(node);
  const { x, y, width, height } = toViewport(node, range?.getBoundingClientRect() ?? new DOMRect());
  return { left: x, right: x + width, top: y, bottom: y + height };
}

/** How far a text is from a field that it stands before or over, or infinity. */
function distance(text: Node, field: Node): number {
  const [a, b] = [boxOf(text), boxOf(field)];
  if (a.top < b.bottom - 2 && b.top < a.bottom - 2 && a.left < b.left) return Math.max(0, b.left - a.right) / 8;
  if (a.left < b.right && b.left - 24 < a.right && a.top < b.top) return Math.max(0, b.top - a.bottom);
  return Number.POSITIVE_INFINITY;
}

/** The text before a control, or after it, that no other field can claim. */
export function textBeside(el: HTMLElement, after: boolean, levels = 7): string {
  const step = (node: Node): Node | null => (after ? node.nextSibling : node.previousSibling);
  const own = within(el, fields).length;
  for (const at of lineage(el, levels)) {
    // A block that holds other fields is named by its heading, which is not this one's label.
    if (at !== el && (within(at, fields).length > Math.max(1, own) || at.matches("form, fieldset, tr"))) break;
    for (let node = step(at); node; node = step(node)) {
      if (isElement(node) && within(node, fields).length > 0) return "";
      const words = line(node, { skip: (part) => part.matches(buttons) });
      // In a grid with a row of labels over a row of fields, the text before a field is another's.
      if (words) return words.length <= 80 && (after || Number.isFinite(distance(node, el))) ? words : "";
    }
  }
  return "";
}

/** The words on either side of an icon button, in its line and with no other control between. */
export function textsAround(el: HTMLElement): string[] {
  return (["previousSibling", "nextSibling"] as const).map((way) => {
    for (let node = el[way]; node; node = node[way]) {
      if (isElement(node) && within(node, `${fields}, ${buttons}, a[href]`).length > 0) break;
      const [a, b] = [boxOf(node), boxOf(el)];
      if (line(node)) return a.top < b.bottom && b.top < a.bottom && line(node).length <= 80 ? line(node) : "";
    }
    return "";
  });
}

/** The header of a field's column, or the cell over it. */
export function textOver(el: HTMLElement): string {
  const [cell, row] = [closest(el, "td, [role=cell], [role=gridcell]"), closest(el, "tr, [role=row]")];
  if (!cell || !row) return "";
  const above = row.previousElementSibling?.children[[...row.children].indexOf(cell)] as HTMLElement | undefined;
  const labels = above && !row.previousElementSibling?.querySelector(fields) && within(row, fields).length > 1;
  return headerOf(el, row).column || (labels ? line(above) : "");
}

/** The nearest text to the left of a field or over it, where the page's structure says nothing. */
export function textNear(el: HTMLElement): string {
  const block = lineage(parent(el), 4).findLast((at) => !at.matches("html") && at.querySelectorAll("*").length < 300);
  const parts = block ? descendants(block).filter(visible) : [];
  const nearest = (of: HTMLElement[], far: (part: HTMLElement) => number): HTMLElement | undefined =>
    of
      .map((part) => ({ part, far: far(part) }))
      .filter(({ far }) => far <= 30)
      .sort((a, b) => a.far - b.far)[0]?.part;
  const texts = parts.filter(
    (part) => hasOwnWords(part) && !part.contains(el) && !closest(part, `${buttons}, a[href]`),
  );
  const label = nearest(texts, (part) => distance(part, el));
  const rivals = parts.filter((part) => part.matches(fields));
  const claims = label && (nearest(rivals, (part) => distance(label, part)) ?? el) === el;
  return claims && !(label as HTMLLabelElement).control && line(label).length <= 80 ? line(label) : "";
}

/** The question that a group of radio buttons answers: the text before the first of them. */
export function groupName(radio: HTMLInputElement): string {
  const root = radio.form ?? (radio.getRootNode() as Document);
  const first = root.querySelector<HTMLInputElement>(`[type=radio][name="${CSS.escape(radio.name)}"]`);
  for (const at of lineage(first, 4)) {
    for (let node = at.previousSibling; node; node = node.previousSibling) {
      if (isElement(node) && within(node, fields).length > 0) return "";
      const words = (node as HTMLLabelElement).control ? "" : line(node);
      if (words) return words.length <= 80 ? words : "";
    }
  }
  return "";
}
