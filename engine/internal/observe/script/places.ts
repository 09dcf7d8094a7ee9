// The places on a page, in a card or in a cell that may hold a wanted value.
import { children, closest, is, isElement, lineage } from "./dom";
import { labelled } from "./labelled";
import { spots } from "./spots";
import { isShown, letters, line, presented, text } from "./text";
import { headings, skipInside, walk } from "./walk";
import type { Pair, Want } from "./wants";

export function places(want: Want, root = document.documentElement): Pair[] {
  const attributes = (nodes: Node[]): string[] | undefined =>
    want.attribute ? attributesIn(nodes, want.attribute) : undefined;
  const pairOf = (el: HTMLElement, sections: string[], label = ""): Pair => ({
    label,
    value: presented([el]),
    relation: want.by,
    sections,
    attributes: attributes([el]),
  });
  const pairs: Pair[] = [];
  const each = (visit: (el: HTMLElement, sections: () => string[]) => unknown): Pair[] => {
    walk(visit, root);
    return pairs;
  };
  switch (want.by) {
    case "label":
      return labelled(want.hint, want.text, root).map(({ nodes, ...pair }) => ({
        ...pair,
        attributes: attributes(nodes ?? []),
      }));
    case "spots":
      return spots(want.text, root);
    case "link":
      return each((el, sections) => {
        if (!el.matches("a[href]")) return;
        const name = [line(el), el.ariaLabel, el.title].find((words) => words && letters(words) === letters(want.text));
        if (name && isShown(el)) pairs.push(pairOf(el, sections(), name));
      });
    case "heading":
      return each(
        (el, sections) =>
          pairs.length === 0 && el.matches(headings) && isShown(el) && pairs.push(pairOf(el, sections())),
      );
    case "css":
      each((el, sections) => el.matches(want.text) && isShown(el) && pairs.push(pairOf(el, sections())) && skipInside);
      // An attribute may be that of a meta tag or a hidden field.
      return pairs.length === 0 && want.attribute && !/^(href|datetime)$/.test(want.attribute)
        ? [...root.querySelectorAll<HTMLElement>(want.text)].map((el) => pairOf(el, []))
        : pairs;
    case "text":
      return each((el, sections) => {
        const mentions = (node: Node): boolean =>
          !isElement(node) && (node.nodeValue ?? "").normalize("NFKC").toLowerCase().includes(want.hint);
        if (children(el).some(mentions) && isShown(el))
          pairs.push({ label: "", value: "", relation: "text", sections: sections(), around: blocksAround(el, root) });
      });
  }
  return [pairOf(root, [])];
}

/** A sentence may be spread over elements. A tab or a link is a text of its own, although it is in a line with others. */
function blocksAround(el: HTMLElement, root: HTMLElement): string[] {
  const all = lineage(el, 8);
  const inside = all.includes(root) ? all.slice(0, all.indexOf(root) + 1) : all;
  const blocks = inside.filter(
    (at) => at === root || at.matches("a, button") || getComputedStyle(at).display !== "inline",
  );
  return [
    ...new Set(
      blocks
        .filter((at, level) => level === 0 || (at.textContent ?? "").length < 1000)
        .slice(0, 4)
        .map((at) => text(at)),
    ),
  ].slice(0, 2);
}

function attributesIn(nodes: Node[], name: string): string[] {
  const selector = `[${CSS.escape(name)}]`;
  const holders = nodes
    .filter(isElement)
    .flatMap((el) =>
      el.matches(selector)
        ? [el]
        : [...el.querySelectorAll<HTMLElement>(selector)].filter((part) => part.checkVisibility()),
    );
  const link = name === "href" && holders.length === 0 && nodes[0] ? closest(nodes[0], "a[href]") : null;
  const values = (link ? [link] : holders).map((el) => {
    const value = name === "value" && is(el, "input") ? el.value : (el.getAttribute(name) ?? "");
    if (is(el, "input") && el.type === "password") return "";
    return /^(href|src)$/.test(name) && URL.canParse(value, el.baseURI) ? new URL(value, el.baseURI).href : value;
  });
  return [...new Set(values)];
}
