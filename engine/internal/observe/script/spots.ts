// Where an example stands, and what around it could anchor an extractor. The engine tries each.
import { siblings } from "./beside";
import { kindOf } from "./cards";
import { children, closest, contains, is, isElement, lineage } from "./dom";
import { headerOf } from "./tables";
import { isShown, letters, line, shownValue } from "./text";
import { headings, walk } from "./walk";
import type { Pair } from "./wants";

export function spots(example: string, root: HTMLElement): Pair[] {
  const pairs: Pair[] = [];
  const wanted = letters(example);
  const has = (node: Node): boolean => letters(node.textContent ?? "").includes(wanted);
  let place = 0;
  walk((el, sections) => {
    const holds = shownValue(el);
    const own = children(el).some((node) => !isElement(node) && has(node));
    const spread = (): boolean => el.childElementCount < 6 && has(el) && ![...el.children].some(has);
    if (!(holds === null ? own || spread() : letters(holds).includes(wanted)) || !isShown(el) || ++place > 50) return;
    const row = closest(el, "tr, [role=row]");
    // A cell of a list is found by its row's key.
    if (row && contains(root, row) && headerOf(el, row).column && (row.parentElement?.childElementCount ?? 0) > 2)
      return;
    const around = lineage(el, 5).filter((at) => contains(root, at));
    const add = (relation: string, label: string): unknown =>
      label && pairs.push({ label, value: holds ?? line(el), relation, sections: sections(), place });
    for (const label of labelsNear(
      el,
      around.filter((at) => at !== root),
    ))
      add("label", label);
    const block = around.find((at) => at.matches("a, button") || getComputedStyle(at).display !== "inline") ?? el;
    for (const words of new Set([line(block), ...around.slice(1, 3).map((at) => line(at))]))
      if (words.length <= 300) add("text", words);
    if (around.some((at) => at.matches(headings))) add("heading", "heading");
    if (root === document.documentElement) return;
    const kinds = around.filter((at) => at !== root).map((at) => kindOf(at));
    for (let depth = 1; depth <= Math.min(3, kinds.length); depth++)
      add("css", kinds.slice(0, depth).reverse().join(" > "));
  }, root);
  return pairs;
}

function labelsNear(el: HTMLElement, around: HTMLElement[]): string[] {
  const labels = [el.ariaLabel ?? "", ...[...((el as HTMLInputElement).labels ?? [])].map((label) => line(label))];
  labels.push(
    ...children(el).map((node) =>
      isElement(node) ? line(node) : (/([^:\n]{1,60}):\s/.exec(node.nodeValue ?? "")?.[1] ?? ""),
    ),
  );
  for (const at of around) {
    const { before, after } = siblings(at);
    const worded = (nodes: Node[]): string[] => nodes.map((node) => line(node)).filter((words) => letters(words));
    labels.push(worded(before.slice(-6)).at(-1) ?? "", worded(after.slice(0, 6))[0] ?? "");
    if (is(at, "td") && at.parentElement) labels.push(headerOf(el, at.parentElement).column);
  }
  return [...new Set(labels.map((label) => label.trim().replace(/\s*:$/, "")))].filter((label) => label.length <= 60);
}
