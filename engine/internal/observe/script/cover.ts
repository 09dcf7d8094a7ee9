import { type Box, children, is, toViewport } from "./dom";

/** Where the page shows any of the texts, so that a picture can be painted over there. */
export function boxesOf(texts: string[]): Box[] {
  const wanted = texts.map((t) => t.toLowerCase());
  const shows = (s: string): boolean => wanted.some((t) => s.toLowerCase().includes(t));
  const boxes: Box[] = [];
  // Returns the text under node that is not covered yet, so that a text split over elements is found in their parent.
  const visit = (node: Node): string => {
    if (is(node, "script") || is(node, "style")) return "";
    const isField = is(node, "input") || is(node, "textarea");
    const own = isField ? node.value : (node.nodeValue ?? children(node).map(visit).join(""));
    if (node.nodeType === Node.COMMENT_NODE) return "";
    if (!shows(own)) return isField ? "" : own;
    const range = node.ownerDocument?.createRange();
    range?.selectNode(node);
    const shape = node.parentElement?.closest("select") ?? range;
    for (const rect of shape?.getClientRects() ?? []) boxes.push(toViewport(node, rect));
    return "";
  };
  if (document.documentElement) visit(document.documentElement);
  return boxes;
}
