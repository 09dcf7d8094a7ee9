import { beside, type Found, foundIn, isPlace, siblings, signature } from "./beside";
import { children, closest, contains, is, isElement, parent, referenced } from "./dom";
import { letters as allLetters, isBold, isShown, line, presented, shownValue } from "./text";
import { walk } from "./walk";
import { type Datum, marksOf } from "./wants";

export interface Labelled extends Found {
  label: string;
  sections: string[];
}

/** Lists the texts that hold hint and have the letters of sought, each with the value that the page's structure gives it. */
export function labelled(hint: string, sought: string, root: HTMLElement): Labelled[] {
  const pairs: Labelled[] = [];
  const seen = new Set<Node>();
  const wanted = letters(sought);
  const mentions = (s: string): boolean => s.normalize("NFKC").toLowerCase().includes(hint);
  const visit = (el: HTMLElement, sections: () => string[]): void => {
    const add = (label: string, found: Found | null): void => {
      if (found && (found.nodes ?? []).every((node) => contains(root, node)))
        pairs.push({ label, ...found, sections: sections() });
    };
    if (mentions(el.getAttribute("aria-label") ?? "") && shownValue(el) !== null) {
      add(el.getAttribute("aria-label") ?? "", { value: shownValue(el), relation: "field" });
    }
    for (const node of children(el)) {
      if (node.nodeType !== Node.TEXT_NODE || !mentions(node.nodeValue ?? "") || !shown(el)) continue;
      const inline = /^([^:]{1,80}):\s+(\S.*)$/s.exec(line(node));
      if (inline)
        add(inline[1] ?? "", {
          value: (presented([node, ...restOfLine(node)]) ?? "").replace(/^[^:]*:\s+/, ""),
          relation: "inline",
          nodes: restOfLine(node),
        });
      // A label may be spread over elements, so those around the text are tried too.
      let at: Node | null = node;
      for (let level = 0; at && level < 3; level++, at = parent(at)) {
        const found = letters(line(at));
        if (!wanted.includes(found)) break;
        if (found !== wanted) continue;
        const whole = outermost(at);
        if (!seen.has(whole)) add(line(whole), valueFor(at, whole));
        seen.add(whole);
      }
    }
  };
  walk(visit, root);
  return pairs;
}

/** Every short text that has a value by it. Many of them are no labels. */
export function survey(): Datum[] {
  const all: Datum[] = [];
  const seen = new Set<Node>();
  walk((el, sections) => {
    for (const node of children(el)) {
      const words = node.nodeType === Node.TEXT_NODE ? (node.nodeValue ?? "").trim() : "";
      if (all.length >= 400 || words.length > 80 || !/\p{L}/u.test(words) || !shown(el)) continue;
      const whole = outermost(node);
      const found = seen.has(whole) ? null : valueFor(node, whole);
      seen.add(whole);
      if (!found?.value || found.value.length > 400) continue;
      const nodes = found.nodes ?? [];
      // In a flat grid, a value would otherwise be the label of what follows it.
      if (found.relation === "after") for (const part of nodes) seen.add(part);
      // What holds both and nothing else names them too.
      const pair = parent(whole);
      const isPair = pair && children(pair).every((part) => part === whole || nodes.includes(part) || !line(part));
      const inner = nodes.flatMap((part) => (isElement(part) && part.childElementCount === 1 ? children(part) : []));
      // A block that is only taken for a label may be the value, with the next label after it.
      const term = isElement(whole) && whole.matches("dt, th, label") ? whole : null;
      const marks = marksOf([term, ...nodes, ...inner, isPair ? pair : null]);
      all.push({ label: line(whole), relation: found.relation, text: found.value, marks, sections: sections() });
    }
  });
  return all;
}

function letters(words: string): string {
  return allLetters(words.replace(/\((required|optional)\)/gi, ""));
}

function shown(el: HTMLElement): boolean {
  return isShown(el) && !el.matches("script, style, option, textarea");
}

/** The largest node that says no more than node does, and has no empty place for a value. */
function outermost(node: Node): Node {
  for (let at = node; ; ) {
    const outer = parent(at);
    if (!outer || is(outer, "body") || children(outer).some((other) => other !== at && line(other))) return at;
    if (isElement(at) && (at.matches("dt, th, td") || siblings(at).after.some(isPlace))) return at;
    at = outer;
  }
}

function valueFor(inner: Node, label: Node): Found | null {
  for (let at: Node | null = inner; at; at = at === label ? null : parent(at)) {
    if (is(at, "label") && at.control)
      return { value: shownValue(at.control) ?? presented([at.control]), relation: "field" };
    if (isElement(at) && at.id) {
      const named: HTMLElement | null = at.ownerDocument.querySelector<HTMLElement>(
        `[aria-labelledby~="${CSS.escape(at.id)}"]`,
      );
      if (
        named &&
        !named.contains(at) &&
        referenced(named, "aria-labelledby").length === 1 &&
        !at.matches("[role=tab]")
      ) {
        return foundIn([named], "field");
      }
    }
  }
  if (is(label, "dt")) return definition(label);
  if (is(label, "th") || is(label, "td")) return cell(label);
  // A link or button names where it leads, not what stands beside it.
  const control = closest(inner, "a[href], button, [role=tab], [role=menuitem]");
  if (control && (control === label || label.contains(control))) return null;
  const rest = restOfLine(label);
  if (line(rest) && inSentence(label)) return null;
  if (line(rest)) return { value: presented(rest)?.replace(/^:\s*/, "") ?? null, relation: "inline", nodes: rest };
  const lineEnd = siblings(label).after[rest.length];
  if (line(label).endsWith(":") && lineEnd && is(lineEnd, "br") && labelFollows(lineEnd))
    return { value: "", relation: "inline" };
  return beside(label);
}

function definition(term: HTMLElement): Found | null {
  const parts: Node[] = [];
  for (let next = term.nextElementSibling; next && !is(next, "dt"); next = next.nextElementSibling) parts.push(next);
  if (parts.length > 0) return foundIn(parts, "definition");
  // A tile may put the figure above its term.
  const above = term.parentElement?.childElementCount === 2 ? term.previousElementSibling : null;
  return above ? foundIn([above], "definition") : null;
}

function cell(label: HTMLTableCellElement): Found | null {
  const row = label.parentElement as HTMLTableRowElement;
  const cells = [...row.cells];
  const second = row.rowIndex === 0 ? row.nextElementSibling : null;
  const boldHeader =
    second && cells.length > 1 && cells.every(isBold) && ![...second.children].some((c) => isBold(c as HTMLElement));
  if (row.parentElement?.localName === "thead" || cells.every((c) => is(c, "th")) || boldHeader) {
    const [, only, more] = row.closest("table")?.rows ?? [];
    const below = !more && only !== row && only?.cells.length === cells.length && only.cells[label.cellIndex];
    return below ? foundIn([below], "column") : null;
  }
  const next = cells.slice(label.cellIndex + 1).find((c) => line(c) !== ":");
  return next && !is(next, "th") ? foundIn([next], "cell") : null;
}

function flowsInline(node: Node): boolean {
  return !isElement(node) || (!is(node, "br") && /^(inline|none)/.test(getComputedStyle(node).display));
}

/** Whether a bare word, with no colon, has other words before it on its line. */
function inSentence(label: Node): boolean {
  const previous = siblings(label).before.findLast((node) => !flowsInline(node) || line(node));
  return !isElement(label) && !line(label).endsWith(":") && previous !== undefined && flowsInline(previous);
}

/** Whether the line after a break starts with a label of its own, or is not there. */
function labelFollows(lineBreak: Node): boolean {
  const next = siblings(lineBreak).after.find((node) => line(node));
  return !next || /^[^:]{1,80}:(\s|$)/.test(line(next));
}

/** What follows a label on its line, up to the next label of the same look. */
function restOfLine(label: Node): Node[] {
  const rest: Node[] = [];
  if (!flowsInline(label)) return rest;
  for (const node of siblings(label).after) {
    const twin = isElement(label) && signature(node) === signature(label);
    if (!flowsInline(node) || (twin && (line(rest) !== "" || line(node).endsWith(":")))) break;
    if (!isElement(node) || !node.matches("button")) rest.push(node);
  }
  return rest;
}
