import { children, is, isElement, lineage } from "./dom";

const wordless = new Set(["head", "script", "style", "noscript", "template", "select", "textarea", "datalist"]);
const unseenInDrawings = new Set(["title", "desc", "defs", "metadata"]);

export interface TextOptions {
  /** Elements to leave out, with all they hold. */
  skip?: (el: HTMLElement) => boolean;
  /** Also read what is not shown. */
  hidden?: boolean;
  /** Keep the figures of different elements on lines of their own. */
  apart?: boolean;
  /** For an element, a function that rewrites its text, which is empty if it has none to show. */
  wrap?: (el: HTMLElement) => ((inner: string) => string) | undefined;
}

/** What a person can read in the nodes: a line for each block, and nothing that was typed into a field. */
export function text(nodes: Node | Node[], options: TextOptions = {}): string {
  const parts: string[] = [];
  const read = (node: Node, style: CSSStyleDeclaration | null, clip: DOMRect | null): void => {
    const [rewrite, from] = [options.wrap && isElement(node) && options.wrap(node), parts.length];
    readPlain(node, style, clip);
    if (rewrite) parts.push(rewrite(parts.splice(from).join("")));
  };
  const readPlain = (node: Node, style: CSSStyleDeclaration | null, clip: DOMRect | null): void => {
    if (node.nodeType === Node.TEXT_NODE) {
      if (style && style.visibility !== "visible" && !options.hidden) return;
      let data = node.nodeValue ?? "";
      // Raised digits are cents or a footnote. Plain ones would join the number before them.
      if (style?.verticalAlign === "super" || node.parentElement?.closest("sup"))
        data = data.replace(/\d/g, (digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(digit)] ?? "");
      // "24" and "120" in two elements are not 24 120.
      if (
        options.apart &&
        /^\s*\d{3}(?!\d)/.test(data) &&
        /\d\s*$/.test(parts.slice(-6).join("")) &&
        /\s/.test(`${parts.slice(-6).join("").slice(-1)}${data[0]}`)
      )
        parts.push("\n");
      parts.push(style && style.whiteSpaceCollapse !== "collapse" ? data : data.replace(/\s+/g, " "));
      return;
    }
    if (!isElement(node) || wordless.has(node.localName) || options.skip?.(node)) return;
    if (unseenInDrawings.has(node.localName)) return;
    const own = getComputedStyle(node);
    if (!options.hidden && concealed(node, own)) return;
    if (clip && own.display !== "inline" && own.display !== "contents" && own.position !== "fixed") {
      const { left, right, width } = node.getBoundingClientRect();
      if (width > 0 && (left >= clip.right - 1 || right <= clip.left + 1)) return;
    }
    // What a block cuts off at its sides, such as a carousel's other slides, cannot be scrolled to.
    if (own.overflowX !== "visible" || own.position === "fixed" || is(node, "iframe"))
      clip =
        !options.hidden &&
        /hidden|clip/.test(own.overflowX) &&
        !is(node, "iframe") &&
        !node.querySelector("table, [role=row]")
          ? node.getBoundingClientRect()
          : null;
    const gap = is(node, "br") ? "\n" : separator(own);
    parts.push(gap);
    for (const child of children(node)) read(child, own, clip);
    parts.push(gap);
  };
  for (const node of Array.isArray(nodes) ? nodes : [nodes]) read(node, null, null);
  return parts
    .join("")
    .replace(/[^\S\n]+/g, " ")
    .replace(/ ?\n\s*/g, "\n")
    .trim();
}

export function line(nodes: Node | Node[], options: TextOptions = {}): string {
  return text(nodes, options).replaceAll("\n", " ");
}

/** Whether el is hidden outright, faded out, or put off the page or squeezed away as text for screen readers is. */
export function concealed(el: HTMLElement, style: CSSStyleDeclaration): boolean {
  if (style.display === "none" || style.opacity === "0" || style.contentVisibility === "hidden") return true;
  if (style.position === "fixed" && style.transform !== "none") {
    const { left, right, top, bottom } = el.getBoundingClientRect();
    const view = el.ownerDocument.defaultView;
    if (view && (right <= 0 || bottom <= 0 || left >= view.innerWidth || top >= view.innerHeight)) return true;
  }
  if (/absolute|fixed/.test(style.position) && Math.min(parseFloat(style.top), parseFloat(style.left)) <= -500) {
    const { right, bottom } = el.getBoundingClientRect();
    if (parseFloat(style.left) <= -500 ? right <= 0 : bottom <= 0) return true;
  }
  if (style.overflowY === "visible" || style.display === "inline" || style.display === "contents") return false;
  return !is(el, "html") && !is(el, "body") && (el.offsetHeight <= 1 || el.offsetWidth <= 1);
}

function separator(style: CSSStyleDeclaration): string {
  if (style.display === "contents") return "";
  const margin = Number.parseFloat(style.marginLeft) + Number.parseFloat(style.marginRight);
  if (style.display === "inline") return margin > 2 ? " " : "";
  return style.display.startsWith("inline") || style.display === "table-cell" ? " " : "\n";
}

export function pageText(hidden: boolean): string {
  return text(document.documentElement, { hidden, skip: (el) => el.isContentEditable });
}

/** The letters and digits of a text, by which the script finds what the engine then compares properly. */
export function letters(words: string): string {
  return words
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
}

/** Whether neither el nor anything around it is concealed. */
export function isShown(el: HTMLElement): boolean {
  return (
    getComputedStyle(el).visibility === "visible" && !lineage(el).some((at) => concealed(at, getComputedStyle(at)))
  );
}

/** What a field shows, or null if el is not a field. A password is never read. */
export function shownValue(el: HTMLElement): string | null {
  if (is(el, "select")) return [...el.selectedOptions].map((option) => option.label).join("\n");
  if (is(el, "textarea")) return el.value;
  if (!is(el, "input") || el.type === "password" || el.type === "hidden") return null;
  return el.type === "checkbox" || el.type === "radio" ? String(el.checked) : el.value;
}

/** The value that the nodes present: their text, less what is struck out, or else their one field or named icon. */
export function presented(nodes: Node[]): string | null {
  const struck = (el: HTMLElement): boolean => getComputedStyle(el).textDecorationLine.includes("line-through");
  const words = text(nodes, { skip: struck, apart: true }) || text(nodes);
  if (words) return words;
  const within = (selector: string): HTMLElement[] =>
    nodes
      .filter(isElement)
      .flatMap((el) => (el.matches(selector) ? [el] : [...el.querySelectorAll<HTMLElement>(selector)]))
      .filter((el) => el.checkVisibility());
  const [field, second] = within("input, select, textarea");
  if (field) return second ? null : shownValue(field);
  const [box] = within("[aria-checked=true], [aria-checked=false]");
  if (box) return box.getAttribute("aria-checked");
  const [picture] = within("img, svg, canvas, i[class]");
  return picture ? iconName(picture) || null : "";
}

export function iconName(el: Element): string {
  const named = el.getAttribute("aria-label") ?? el.getAttribute("alt") ?? el.getAttribute("title");
  return (named ?? el.querySelector("title")?.textContent ?? "").trim();
}

/** Whether el is a count that is set off as one, and so no part of the name beside it. */
export function isBadge(el: HTMLElement): boolean {
  if (!/^\s*\d[\d.,]*[k+]?\s*$/.test(el.textContent ?? "")) return false;
  return (
    /badge|count|label|pill|chip/i.test(el.getAttribute("class") ?? "") ||
    getComputedStyle(el).backgroundColor !== "rgba(0, 0, 0, 0)"
  );
}

/** Whether all of el's text is bold. */
export function isBold(el: HTMLElement): boolean {
  const bold = (part: HTMLElement): boolean => Number(getComputedStyle(part).fontWeight) >= 600;
  return line(el) !== "" && line(el, { skip: bold }) === "";
}
