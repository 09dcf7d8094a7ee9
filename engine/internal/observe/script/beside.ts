// Values that only their position ties to a label: tiles, cards and grids.
import { children, isElement, parent } from "./dom";
import { line, presented, text } from "./text";
import { headings } from "./walk";

export interface Found {
  value: string | null;
  relation: string;
  /** Where the value is, if in nodes of its own. */
  nodes?: Node[];
}

export function foundIn(nodes: Node[], relation: string): Found {
  return { value: presented(nodes), relation, nodes };
}

/** Whether a node without words is where a value goes, and not an icon or a rule. */
export function isPlace(node: Node): boolean {
  if (!isElement(node) || !node.checkVisibility() || node.matches("svg, img, i, br, hr, button, a")) return false;
  return !/icon|divider|separator|spacer/i.test(node.getAttribute("class") ?? "") && presented([node]) !== null;
}

export function siblings(node: Node): { before: Node[]; after: Node[] } {
  const outer = parent(node);
  const all = outer ? children(outer) : [];
  const index = all.indexOf(node);
  return { before: all.slice(0, index), after: all.slice(index + 1) };
}

export function signature(node: Node | undefined): string {
  return node && isElement(node) ? `${node.localName}.${node.getAttribute("class") ?? ""}` : "";
}

function fontSize(node: Node): number {
  const el = isElement(node) ? node : parent(node);
  return el ? Number.parseFloat(getComputedStyle(el).fontSize) : 0;
}

function isHeading(node: Node): boolean {
  return isElement(node) && (node.matches(headings) || !!node.querySelector(headings));
}

function alike(a: Node | undefined, b: Node): boolean {
  return signature(a) !== "" && signature(a) === signature(b);
}

function boxOf(node: Node): DOMRect {
  const range = document.createRange();
  range.selectNode(node);
  return isElement(node) ? node.getBoundingClientRect() : range.getBoundingClientRect();
}

function overlap(a: Node, b: Node): { across: boolean; down: boolean } {
  const [x, y] = [boxOf(a), boxOf(b)];
  return { across: x.left < y.right && y.left < x.right, down: x.top < y.bottom && y.top < x.bottom };
}

/** Whether the label is a caption under its figure, and not a title over it. */
function figureComesFirst(label: Node, earlier: Node[], later: Node[]): boolean {
  const previous = earlier.at(-1);
  const next = later.find((node) => line(node));
  if (!previous || line(label).endsWith(":")) return false;
  if (!next) return earlier.length === 1 || alike(earlier.at(-2), label);
  if (alike(earlier[0], label)) return false;
  const larger = !isHeading(previous) && fontSize(previous) > Math.max(fontSize(label), fontSize(next));
  return larger || alike(later.at(-1), label);
}

/** The large figure under a card's title row, where what stands beside the title is only a badge. */
function figureUnder(label: Node, badge: Node): Node | undefined {
  const row = parent(label);
  const figure = row && overlap(label, badge).down ? siblings(row).after.find((node) => line(node)) : undefined;
  const isFigure = figure && /^\D{0,4}\d[\d.,\s]*\D{0,4}$/.test(line(figure));
  return isFigure && fontSize(figure) > 1.3 * Math.max(fontSize(label), fontSize(badge)) ? figure : undefined;
}

/** The block after a label, or the one before it where a tile shows its figure first. */
export function beside(label: Node): Found | null {
  const { before, after } = siblings(label);
  const earlier = before.filter((node) => line(node));
  const later = after.filter((node) => line(node) || isPlace(node));
  const figureFirst = figureComesFirst(label, earlier, later);
  let value = figureFirst ? earlier.at(-1) : later[0];
  // At the end of a row of labels, the next block starts the next row; the value is the one below.
  if (value && !figureFirst && line(value) && !overlap(label, value).across && !overlap(label, value).down) {
    value = earlier.some((node) => overlap(label, node).down)
      ? later.find((node) => overlap(label, node).across)
      : value;
  }
  // A neighbour with the label's own look and several lines is the next tile, not this one's value.
  if (!value || (alike(value, label) && (text(value).includes("\n") || line(value).endsWith(":")))) return null;
  if (figureFirst) return foundIn([value], "before");
  return foundIn([figureUnder(label, value) ?? value], isHeading(label) ? "heading" : "after");
}
